#include "cmd/transfer/libarchive.h"

#include <errno.h>

struct error *libarchive__load(struct libarchive *library)
{
	const struct library_function functions[] = { LIBARCHIVE_FUNCTIONS(LIBRARY_FUNCTION) };

	return optional_library__load("libarchive.so.13", "libarchive13", functions,
				      ARRAY_SIZE(functions));
}

struct error *libarchive__error(const struct libarchive *library, struct archive *archive)
{
	const char *text = library->archive_error_string(archive);
	int code = library->archive_errno(archive);

	/* Its text leaves out the system's cause. These two codes stand for causes of its own. */
	if (text && code > 0 && code != EILSEQ && code != EINVAL)
		return error__system(code, "%s", text);
	return error__new("%s", text ? text : "the archive is damaged or cut off");
}
