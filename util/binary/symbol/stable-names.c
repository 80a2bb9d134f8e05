#include "binary/symbol/stable-names.h"

#include <ctype.h>

#include "base/text.h"
#include "binary/symbol/dso-store.h"
#include "binary/symbol/jitdump.h"
#include "binary/symbol/overloads.h"
#include "binary/symbol/v8-names.h"

#define DIGITS "0123456789"
#define HASH_LENGTH 16

static bool is_hash(const char *text)
{
	return strspn(text, DIGITS "abcdef") == HASH_LENGTH;
}

/* Returns what follows a suffix such as ".isra.0", or NULL if @text does not start with one. */
static const char *skip_clone_suffix(const char *text)
{
	/* The others need their number, or Go's maps.clone would be one. */
	const size_t unnumbered = 3;
	static const char *const kinds[] = {
		".cold",     ".localalias", ".abi0",   ".isra",	  ".constprop",	  ".part",
		".lto_priv", ".llvm",	    ".__uniq", ".__part", ".specialized", ".clone"
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		const char *rest = str_after(text, kinds[i]);

		if (rest && rest[0] == '.' && isxdigit((u8)rest[1]) && !islower((u8)rest[1]))
			rest += 1 + strspn(rest + 1, DIGITS "ABCDEF");
		else if (i >= unnumbered)
			continue;
		if (rest && (!*rest || *rest == '.'))
			return rest;
	}
	return NULL;
}

static bool is_only_suffixes(const char *text)
{
	while (text && *text)
		text = skip_clone_suffix(text);
	return text != NULL;
}

static void cut_at(char *name, const char *marker)
{
	char *found = strstr(name, marker);

	if (found && found != name)
		*found = '\0';
}

/* A Python program's own functions go by their names alone, so that old.py pairs with new.py. */
static const char *without_python_file(const char *name)
{
	const char *end = strstr(name, ".py:");

	return end && strcspn(name, ":/") == (size_t)(end - name) + strlen(".py") &&
			       end[strlen(".py:")] != ':' ?
		       end + strlen(".py:") :
		       name;
}

char *stable_function_name(const char *name)
{
	char *stable = v8_name__stable(name);
	const size_t hash_size = strlen("::h") + HASH_LENGTH;
	size_t length;

	if (stable)
		return stable;
	stable = xstrdup(without_python_file(name));
	cut_at(stable, " [clone .");
	cut_at(stable, " (.llvm.");
	for (char *dot = stable; *dot && (dot = strchr(dot + 1, '.'));) {
		if (is_only_suffixes(dot))
			*dot = '\0';
	}
	length = strlen(stable);
	if (length > hash_size && str_starts_with(stable + length - hash_size, "::h") &&
	    is_hash(stable + length - HASH_LENGTH))
		stable[length - hash_size] = '\0';
	return stable;
}

/* The length of a version such as "-2.31" or a hash at the start of @text; or 0. */
static size_t version_length(const char *text, bool is_library)
{
	size_t length = 0;

	if (*text == '-' && is_hash(text + 1))
		return 1 + HASH_LENGTH;
	while (is_library && (text[length] == '-' || text[length] == '.') &&
	       isdigit((u8)text[length + 1]))
		length += 1 + strspn(text + length + 1, DIGITS);
	return !text[length] || text[length] == '.' ? length : 0;
}

static bool is_library_name(const char *name)
{
	return str_ends_with(name, ".so") || strstr(name, ".so.");
}

char *stable_binary_name(const char *name)
{
	bool is_library = is_library_name(name);
	STRBUF(stable);

	if (str_starts_with(name, "[JIT]") || jitdump__is_function_path(name))
		return xstrdup("[JIT]");
	while (*name && !str_equal(name, " (deleted)")) {
		size_t skipped = stable.len ? version_length(name, is_library) : 0;

		if (skipped)
			name += skipped;
		else
			strbuf__add_char(&stable, *name++);
	}
	return strbuf__detach(&stable);
}

char *symbol__stable_name(const struct symbol *symbol)
{
	return stable_function_name(symbol__lasting_name(symbol));
}

/* Versions of a library that ran side by side are different code, so one alone gets the name. */
static bool has_earlier_namesake(const struct dso *dso, const char *stable)
{
	vec_for_each(other, &container_of(dso->commons, struct dso_store, commons)->dsos) {
		const char *name = (*other)->short_name;

		if (strncmp(name, stable, strcspn(stable, ".-")) == 0 &&
		    strverscmp(name, dso->short_name) < 0) {
			autofree char *other_stable = stable_binary_name(name);

			if (str_equal(other_stable, stable))
				return true;
		}
	}
	return false;
}

const char *dso__stable_name(struct dso *dso)
{
	if (!dso->stable_name) {
		autofree char *stable = stable_binary_name(dso->short_name);
		bool is_taken = is_library_name(stable) && has_earlier_namesake(dso, stable);

		dso->stable_name =
			arena__strdup(&dso->own_names, is_taken ? dso->short_name : stable);
	}
	return dso->stable_name;
}
