#include "binary/symbol/v8-names.h"

#include <ctype.h>

#include "base/file.h"
#include "base/text.h"

#define SHARED_TAG "JS:"
#define PACKAGES "/node_modules/"

/* What follows the tag, which depends on V8's version and on how the function was compiled. */
static const char *after_tag(const char *name)
{
	static const char *const tags[] = { SHARED_TAG, "LazyCompile:", "Function:",
					    "Script:",	"Eval:",	"InterpretedFunction:" };

	for (size_t i = 0; i < ARRAY_SIZE(tags); i++) {
		if (str_starts_with(name, tags[i]))
			return name + strlen(tags[i]);
	}
	return NULL;
}

/* Interpreted, baseline, Maglev or TurboFan. The last two may be for a loop, or for one context. */
static const char *after_tier(const char *text)
{
	const char *tier = text + (text[0] == 'o' && (text[1] == '+' || text[1] == '*'));

	if (*tier == '+' || *tier == '*')
		return tier + 1 + (tier[1] == '\'');
	return text + (*text == '~' || *text == '^');
}

/* WebAssembly has its tier at the end. */
static size_t length_without_compiler(const char *text)
{
	bool has_compiler = str_ends_with(text, "-liftoff") || str_ends_with(text, "-turbofan");

	return has_compiler ? (size_t)(strrchr(text, '-') - text) : strlen(text);
}

bool v8_name__add_without_tier(const char *name, struct strbuf *out)
{
	const char *function = after_tag(name);

	/* A C++ or Rust name may start with "Function::". */
	if (!function || *function == ':')
		return false;
	function = after_tier(function);
	strbuf__add_str(out, SHARED_TAG);
	strbuf__add(out, function, length_without_compiler(function));
	return true;
}

/* Cuts off ":LINE" and ":COLUMN". Returns whether there was either. */
static bool cut_position(char *name)
{
	int count = 0;

	for (char *colon; count < 2 && (colon = strrchr(name, ':')); count++) {
		if (!isdigit((u8)colon[1]) || colon[1 + strspn(colon + 1, "0123456789")])
			break;
		*colon = '\0';
	}
	return count > 0;
}

/* The space before the script. A function's name may have spaces too, and so may a path. */
static char *find_script(char *name)
{
	return strstr(name, " file://") ?: strstr(name, " /") ?: strrchr(name, ' ');
}

char *v8_name__script(const char *name)
{
	autofree char *copy = xstrdup(name);
	const char *script = cut_position(copy) ? find_script(copy) : NULL;

	return script ? xstrdup(script + 1) : NULL;
}

/*
 * The program's own functions go by their names alone, so that old.js pairs with new.js. Those of
 * node and of packages keep their files, and so do functions without a name, but for a script's
 * body.
 */
char *v8_name__stable(const char *name)
{
	autofree char *function = str_starts_with(name, SHARED_TAG) ? xstrdup(name) : NULL;
	char *script = function && cut_position(function) ? find_script(function) : NULL;
	const char *in_package = NULL;

	if (!script)
		return steal(function);
	*script++ = '\0';
	for (const char *at = script; (at = strstr(at, PACKAGES)); at++)
		in_package = at + strlen(PACKAGES);
	if (in_package || str_starts_with(script, "node:"))
		return xasprintf("%s %s", function, in_package ?: script);
	if (*after_tier(function + strlen(SHARED_TAG)))
		return steal(function);
	if (str_is_among(name + (script - function) + strlen(script), ":1:1 :1"))
		return xasprintf("%s(top level)", function);
	return xasprintf("%s %s", function, path_basename(script));
}
