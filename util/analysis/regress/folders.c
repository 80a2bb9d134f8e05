#include "analysis/regress/folders.h"

#include <ctype.h>

#include "base/file.h"
#include "base/text.h"
#include "format/data/piece-folder.h"

#define DEEPEST 32

typedef bool file_test(const char *path);

static char *path_below(const char *folder, const char *name)
{
	return xasprintf("%s%s%s", folder, str_ends_with(folder, "/") ? "" : "/", name);
}

/* Appends the paths of what the folder holds. */
static struct error *list_folder(const char *folder, str_vec *paths)
{
	__cleanup(str_vec__free) str_vec names = { 0 };
	int code = directory_list(folder, &names);

	if (code)
		return error__system(code, "cannot read the folder %s", folder);
	vec_for_each(name, &names) {
		if (**name != '.')
			vec_push(paths, path_below(folder, *name));
	}
	return NULL;
}

/* A link to a folder, such as "latest", would count a run twice. */
static bool is_subfolder(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static struct error *find_below(const char *folder, file_test *is_wanted, int depth, str_vec *found)
{
	__cleanup(str_vec__free) str_vec paths = { 0 };

	if (depth > DEEPEST)
		return error__new("%s is more than %d folders deep", folder, DEEPEST);
	TRY(list_folder(folder, &paths));
	vec_for_each(path, &paths) {
		if (is_wanted(*path))
			vec_push(found, xstrdup(*path));
		else if (is_subfolder(*path))
			TRY(find_below(*path, is_wanted, depth + 1, found));
	}
	return NULL;
}

static bool is_one_recording(const char *path)
{
	return folder_entry_is_recording(path) ||
	       (is_subfolder(path) && path_is_agent_folder(path));
}

static bool has_below(const char *folder, const char *side, const str_vec *files)
{
	autofree char *prefix = path_below(folder, side);

	vec_for_each(file, files) {
		if (str_starts_with(*file, prefix))
			return true;
	}
	return false;
}

struct error *find_recordings(const char *path, str_vec *recordings)
{
	struct stat status;

	if (stat(path, &status) || !S_ISDIR(status.st_mode) || path_is_threads_folder(path) ||
	    path_is_agent_folder(path)) {
		vec_push(recordings, xstrdup(path));
		return NULL;
	}
	TRY(find_below(path, is_one_recording, 0, recordings));
	if (has_below(path, "old/", recordings) && has_below(path, "new/", recordings))
		return error__remedy(error__new("%s holds both an old and a new side", path),
				     "name its subfolders old and new as the two sides");
	return recordings->len ? NULL : error__new("there is no recording in %s", path);
}

static bool is_run_file(const char *path)
{
	return str_equal(path_basename(path), RECORDING_NAME) ||
	       str_equal(path_basename(path), COUNTERS_NAME);
}

/* Whether each file is in a numbered folder, or in one for the old or the new code. */
static bool is_collection(const char *folder, const str_vec *files)
{
	size_t length = strlen(folder) + !str_ends_with(folder, "/");

	vec_for_each(file, files) {
		const char *below = *file + length, *slash = strchr(below, '/');

		if (!slash || !(isdigit((u8)slash[-1]) || str_starts_with(below, "old/") ||
				str_starts_with(below, "new/")))
			return false;
	}
	return true;
}

static struct error *find_runs_in_subfolders(const char *folder, run_files_list *runs);

static struct error *add_runs(const char *folder, run_files_list *runs)
{
	__cleanup(str_vec__free) str_vec files = { 0 };
	const char *recording = NULL, *counters = NULL;

	TRY(find_below(folder, is_run_file, 0, &files));
	vec_for_each(file, &files) {
		const char **slot = str_ends_with(*file, RECORDING_NAME) ? &recording : &counters;

		if (*slot && is_collection(folder, &files))
			return find_runs_in_subfolders(folder, runs);
		if (*slot)
			return error__remedy(
				error__new("the run %s has two files called %s: %s and %s", folder,
					   path_basename(*file), *slot, *file),
				"remove one, or give each run a numbered folder");
		*slot = *file;
	}
	if (files.len)
		vec_push(runs, { xstrdup(folder), recording ? xstrdup(recording) : NULL,
				 counters ? xstrdup(counters) : NULL });
	return NULL;
}

static struct error *find_runs_in_subfolders(const char *folder, run_files_list *runs)
{
	__cleanup(str_vec__free) str_vec paths = { 0 };

	TRY(list_folder(folder, &paths));
	vec_for_each(path, &paths) {
		if (is_subfolder(*path))
			TRY(add_runs(*path, runs));
	}
	return NULL;
}

struct error *find_runs(const char *path, run_files_list *runs)
{
	TRY(add_runs(path, runs));
	if (!runs->len)
		return error__new("there is no " RECORDING_NAME " or " COUNTERS_NAME " in %s",
				  path);
	return NULL;
}

void run_files_list__free(run_files_list *runs)
{
	vec_for_each(run, runs) {
		free(run->folder);
		free(run->recording);
		free(run->counters);
	}
	vec_free(runs);
}

struct error *find_all_recordings(const str_vec *paths, str_vec *recordings)
{
	vec_for_each(path, paths) {
		__cleanup(str_vec__free) str_vec found = { 0 };

		TRY(find_recordings(*path, &found));
		vec_for_each(recording, &found)
			vec_push(recordings, steal(*recording));
	}
	return NULL;
}
