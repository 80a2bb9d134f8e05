#include "cmd/script/language.h"

#include <errno.h>
#include <strings.h>

#include "base/file.h"
#include "base/text.h"

static bool is_called(const char *text, size_t length, const char *name, const char *extension)
{
	return (length == strlen(name) && strncasecmp(text, name, length) == 0) ||
	       (length == strlen(extension) && strncasecmp(text, extension, length) == 0);
}

static bool is_python(const char *text, size_t length)
{
	return is_called(text, length, "python", "py");
}

static struct error *refuse_perl(const char *text, size_t length)
{
	return is_called(text, length, "perl", "pl") ?
		       error__remedy(error__new("scripts in Perl are not supported"),
				     "write it in Python, or read 'perf script --json'") :
		       NULL;
}

static struct error *check_extension(const char *path, const char *remedy)
{
	const char *dot = strrchr(path_basename(path), '.'), *extension = dot ? dot + 1 : "";

	TRY(refuse_perl(extension, strlen(extension)));
	if (is_python(extension, strlen(extension)))
		return NULL;
	return error__remedy(error__new("'%s' does not end in .py", path), "%s", remedy);
}

struct error *option_script_file(void *target, const char *argument)
{
	size_t prefix = strcspn(argument, ":");
	const char **path = target;

	if (*path)
		return error__new("only one script can be run");
	if (argument[prefix] && is_python(argument, prefix)) {
		*path = argument + prefix + 1;
		return NULL;
	}
	*path = argument;
	TRY(refuse_perl(argument, prefix));
	if (str_equal(argument, LIST_OF_LANGUAGES))
		return NULL;
	return check_extension(argument,
			       "name a recording with -i, and any other script as python:FILE");
}

struct error *option_starter_file(void *target, const char *argument)
{
	const char **path = target;

	TRY(refuse_perl(argument, strlen(argument)));
	*path = is_python(argument, strlen(argument)) ? "perf-script.py" : argument;
	return check_extension(*path, "give 'python' or FILE.py");
}

struct error *script_file__find(const char *typed, char **path)
{
	const char *root = env_value("PERF_EXEC_PATH");
	int code = access(typed, R_OK) ? errno : 0;

	*path = code == ENOENT && root ? xasprintf("%s/scripts/python/%s", root, typed) :
					 xstrdup(typed);
	return code && access(*path, R_OK) ?
		       error__system(code, "cannot open the script %s", typed) :
		       NULL;
}
