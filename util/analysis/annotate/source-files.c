#include "analysis/annotate/source-files.h"

#include <errno.h>
#include <glob.h>

#include "base/file.h"
#include "base/text-file.h"
#include "base/text.h"
#include "binary/symbol/elf-file.h"

#define LARGEST_SOURCE (64L << 20)
/* Those of Maven, Gradle and sbt, for a project and for its modules. */
#define SOURCE_ROOTS "{,*/,*/*/}src{/*/{java,kotlin,scala,groovy},}"

static const char *strip_folders(const char *path, u32 count)
{
	for (; count; count--) {
		const char *slash = strchr(path + strspn(path, "/"), '/');

		if (!slash)
			break;
		path = slash;
	}
	return path + strspn(path, "/");
}

static char *local_path(const char *path, const struct annotate_options *options,
			const struct symbol_options *symbols)
{
	if (options->prefix)
		return xasprintf("%s/%s", options->prefix,
				 strip_folders(path, options->prefix_strip));
	if (symbols->symfs) {
		autofree char *rooted =
			xasprintf("%s/%s", symbols->symfs,
				  symbols->is_symfs_flat ? path_basename(path) : path);

		if (access(rooted, F_OK) == 0)
			return steal(rooted);
	}
	return xstrdup(path);
}

static struct error *read_lines(struct source_file *file, const char *path)
{
	struct stat status;
	autoclose int fd = file_open_regular(path, &status);

	if (fd < 0)
		return error__system(errno, "cannot read the source file %s", path);
	if (status.st_size > LARGEST_SOURCE)
		return error__new("the source file %s is larger than the limit of %ld MiB", path,
				  LARGEST_SOURCE >> 20);
	TRY(text_read_file(path, &file->text));
	file->modified_at = timespec_ns(status.st_mtim);
	for (char *rest = file->text.data, *line = rest; rest && text_next_line(&rest); line = rest)
		vec_push(&file->lines, line);
	return NULL;
}

/* Distributions make the folder relative too, and libdw has then already put it in front. */
static char *whole_path(const char *path, const char *folder)
{
	const char *rest = folder ? str_after(path, folder) : NULL;

	if (path[0] == '/' || !folder || (rest && *rest == '/'))
		return xstrdup(path);
	return xasprintf("%s/%s", folder, path);
}

u32 source_files__find(struct source_files *sources, const char *path, const char *folder,
		       const struct annotate_options *options, const struct symbol_options *symbols)
{
	autofree char *whole = whole_path(path, folder);
	u32 index = intern__add_str(&sources->paths, whole);

	if (index == sources->files.len) {
		struct source_file file = { .path = intern__bytes(&sources->paths, index) };
		autofree char *local = local_path(whole, options, symbols);

		file.problem = read_lines(&file, local);
		vec_push(&sources->files, file);
	}
	return index;
}

char *source_root_of(const char *path)
{
	__cleanup(globfree) glob_t roots = { 0 };

	if (path[0] == '/' || access(path, F_OK) == 0 ||
	    glob(SOURCE_ROOTS, GLOB_BRACE, NULL, &roots))
		return NULL;
	for (size_t i = 0; i < roots.gl_pathc; i++) {
		autofree char *whole = whole_path(path, roots.gl_pathv[i]);

		if (access(whole, F_OK) == 0)
			return xstrdup(roots.gl_pathv[i]);
	}
	return NULL;
}

void source_files__free(struct source_files *sources)
{
	vec_for_each(file, &sources->files) {
		error__free(file->problem);
		strbuf__free(&file->text);
		vec_free(&file->lines);
	}
	vec_free(&sources->files);
	intern__free(&sources->paths);
}
