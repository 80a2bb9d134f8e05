#include "model/runtime/python/names.h"

#include <fnmatch.h>

#include "base/file.h"
#include "base/text.h"

/* Python keeps a path's bytes that are not UTF-8 as these. */
#define ESCAPED_BYTES 0xdc00

static void add_character(u32 character, struct strbuf *out)
{
	static const u8 leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	unsigned int further = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);

	if (character >> 8 == ESCAPED_BYTES >> 8) {
		strbuf__add_char(out, (char)character);
		return;
	}
	strbuf__add_char(out, (char)(leads[further] | character >> (6 * further)));
	while (further--)
		strbuf__add_char(out, (char)(0x80 | (character >> (6 * further) & 0x3f)));
}

void python_string__add(struct python_string string, const void *characters, struct strbuf *out)
{
	size_t width = MIN(MAX(string.width, 1U), sizeof(u32));

	for (size_t at = 0; at + width <= string.size; at += width) {
		u32 character = 0;

		memcpy(&character, (const u8 *)characters + at, width);
		add_character(character ? character : '?', out);
	}
}

/* What follows the innermost folder that modules are imported from; or NULL. */
static const char *after_library_folder(const char *path)
{
	static const char *const folders[] = { "site-packages/*", "dist-packages/*",
					       "lib/python3.[0-9]*/*", "lib64/python3.[0-9]*/*" };
	const char *found = NULL;

	for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
		for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
			if (fnmatch(folders[i], slash + 1, 0) == 0)
				found = strchr(strchr(slash + 1, '/') + (slash[1] == 'l'), '/') + 1;
		}
	}
	return found;
}

static char *module_name(const char *relative_path)
{
	char *module = xstrdup(relative_path);
	size_t length = strlen(module);

	if (str_ends_with(module, "/__init__.py"))
		module[length - strlen("/__init__.py")] = '\0';
	else if (str_ends_with(module, ".py"))
		module[length - strlen(".py")] = '\0';
	for (char *slash = module; (slash = strchr(slash, '/'));)
		*slash = '.';
	return module;
}

/* Every package has an __init__.py, so that keeps its folder. */
static const char *own_file_name(const char *path)
{
	const char *name = path_basename(path);
	const char *before = name > path ? memrchr(path, '/', (size_t)(name - path - 1)) : NULL;

	if (!str_equal(name, "__init__.py"))
		return name;
	return before ? before + 1 : path;
}

char *python_function_name(const char *name, const char *path)
{
	const char *frozen = str_after(path, "<frozen "), *in_library = after_library_folder(path);
	autofree char *module = in_library ? module_name(in_library) : NULL;

	if (frozen)
		return xasprintf("%.*s.%s", (int)strcspn(frozen, ">"), frozen, name);
	if (module)
		return xasprintf("%s.%s", module, name);
	return xasprintf("%s:%s", own_file_name(path), name);
}
