#include "format/data/piece-folder.h"

#include <errno.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/recording-magic.h"
#include "base/text.h"

bool path_is_threads_folder(const char *path)
{
	autofree char *header = xasprintf("%s/data", path);

	return file_is_recording(header);
}

bool path_is_piece_folder(const char *path)
{
	autofree char *header = xasprintf("%s/data", path);
	struct stat status;

	/* A damaged header must be an error of its own. */
	return stat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
	       (stat(header, &status) || !S_ISREG(status.st_mode));
}

bool path_is_agent_folder(const char *path)
{
	autofree char *mark = xasprintf("%s/" PIECE_FOLDER_MARK, path);

	return access(mark, F_OK) == 0;
}

/* The name alone is enough, so that a damaged one is not left out in silence. */
bool folder_entry_is_recording(const char *path)
{
	struct stat status;

	if (str_ends_with(path, ".old")) {
		autofree char *newer = xstrndup(path, strlen(path) - strlen(".old"));

		if (access(newer, F_OK) == 0)
			return false;
	}
	if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
		return path_is_threads_folder(path);
	return str_ends_with(path, ".data") || str_ends_with(path, "sysprof.bin") ||
	       file_is_recording(path) ||
	       (str_starts_with(path_basename(path), "perf.data.") && access(path, R_OK));
}

struct error *piece_folder__list(const char *folder, str_vec *paths)
{
	__cleanup(str_vec__free) str_vec names = { 0 };
	int code = directory_list(folder, &names);
	size_t before = paths->len;

	if (code)
		return error__system(code, "cannot read the folder %s", folder);
	vec_for_each(name, &names) {
		autofree char *path =
			xasprintf("%s%s%s", folder, str_ends_with(folder, "/") ? "" : "/", *name);

		if (**name != '.' && folder_entry_is_recording(path))
			vec_push(paths, steal(path));
	}
	return paths->len > before ? NULL :
				     error__new("%s is a folder that holds no recording", folder);
}

char *piece__own_cache(const char *path)
{
	autofree char *folder = path_dirname(path);

	return path_is_agent_folder(folder) ? xasprintf("%s/" PIECE_FOLDER_CACHE, folder) : NULL;
}

bool piece__is_being_written(const char *path)
{
	autoclose int fd = file_open_regular(path, NULL);

	return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
}

struct error *piece_folder__list_finished(const char *path, str_vec *paths)
{
	__cleanup(str_vec__free) str_vec pieces = { 0 };
	size_t before = paths->len;

	if (!path_is_piece_folder(path)) {
		vec_push(paths, xstrdup(path));
		return NULL;
	}
	TRY(piece_folder__list(path, &pieces));
	vec_for_each(piece, &pieces) {
		if (!piece__is_being_written(*piece))
			vec_push(paths, steal(*piece));
	}
	return paths->len > before ? NULL : error__new("%s has no finished piece yet", path);
}
