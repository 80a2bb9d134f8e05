#include "cmd/probe/name-match.h"

#include <fnmatch.h>

#include "base/file.h"
#include "base/text.h"
#include "binary/symbol/demangle.h"
#include "cmd/probe/spec.h"

/* What follows the last "::" outside template arguments and parameters. */
static const char *unqualified(const char *name)
{
	const char *last = name;
	int depth = 0;

	for (const char *at = name; *at && !str_starts_with(last, "operator"); at++) {
		depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
		if (!depth && at[0] == ':' && at[1] == ':')
			last = at + 2;
	}
	return last;
}

void name_pattern__init(struct name_pattern *pattern, const char *text)
{
	const char *last = unqualified(text);

	*pattern = (struct name_pattern){ .text = text,
					  .is_glob = strpbrk(text, "*?["),
					  .has_parameters = strchr(text, '(') };
	/* The mangling abbreviates operators and the names of the standard library. */
	if (!pattern->is_glob && !str_starts_with(last, "operator") && !strstr(text, "std::"))
		memcpy(pattern->stem, last,
		       MIN(identifier_length(last), sizeof(pattern->stem) - 1));
}

static bool equal_but_for_spaces(const char *name, const char *typed)
{
	for (;; name++, typed++) {
		name = text_skip_space(name);
		typed = text_skip_space(typed);
		if (*name != *typed || !*name)
			return *name == *typed;
	}
}

static enum name_fit fit_of_readable(const struct name_pattern *pattern, const char *mangled,
				     bool with_parameters)
{
	STRBUF(readable);
	char *name, *tag;

	demangle_name(mangled, with_parameters, &readable);
	name = readable.data;
	if (!name)
		return FIT_NONE;
	if (equal_but_for_spaces(name, pattern->text))
		return FIT_EXACT;
	/* Nobody writes "f[abi:cxx11]" in a program. */
	while ((tag = strstr(name, "[abi:")) && strchr(tag, ']'))
		memmove(tag, strchr(tag, ']') + 1, strlen(strchr(tag, ']')));
	if (with_parameters && str_ends_with(name, ") const"))
		name[strlen(name) - strlen(" const")] = '\0';
	if (equal_but_for_spaces(name, pattern->text))
		return FIT_EXACT;
	if (equal_but_for_spaces(unqualified(name), pattern->text))
		return FIT_UNQUALIFIED;
	return pattern->is_glob && fnmatch(pattern->text, name, 0) == 0 ? FIT_GLOB : FIT_NONE;
}

bool is_function_fragment(const char *name)
{
	return strstr(name, ".cold") || strstr(name, ".part.");
}

size_t original_name_length(const char *name)
{
	static const char *const marks[] = { ".isra.",	 ".constprop.", ".lto_priv.", ".llvm.",
					     ".__uniq.", ".part.",	".cold" };

	for (const char *dot = name; (dot = strchr(dot, '.')); dot++) {
		for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
			if (str_starts_with(dot, marks[i]))
				return (size_t)(dot - name);
		}
	}
	return strlen(name);
}

enum name_fit name_pattern__fit(const struct name_pattern *pattern, const char *name)
{
	autofree char *original = NULL;
	enum name_fit fit;

	if (str_equal(name, pattern->text))
		return FIT_EXACT;
	if (!strstr(name, pattern->stem) || is_function_fragment(name))
		return FIT_NONE;
	name = original = xstrndup(name, original_name_length(name));
	fit = fit_of_readable(pattern, name, false);
	if (pattern->has_parameters)
		fit = MAX(fit, fit_of_readable(pattern, name, true));
	if (!fit && str_starts_with(pattern->text, "_") && fnmatch(pattern->text, name, 0) == 0)
		return pattern->is_glob ? FIT_GLOB : FIT_EXACT;
	return fit;
}

bool source_path_fits(const char *path, const char *typed)
{
	autofree char *real_path = NULL, *real_typed = NULL;

	if (!path || !str_equal(path_basename(path), path_basename(typed)))
		return false;
	while (str_starts_with(typed, "./"))
		typed += 2;
	if (str_equal(path, typed) ||
	    (str_ends_with(path, typed) && path[strlen(path) - strlen(typed) - 1] == '/'))
		return true;
	real_path = realpath(path, NULL);
	real_typed = realpath(typed, NULL);
	return real_path && real_typed && str_equal(real_path, real_typed);
}
