#include "binary/symbol/cache-upkeep.h"

#include <errno.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "binary/symbol/buildid-cache.h"

/* Opens a binary that the user names, and gives the path that the cache knows it by. */
static struct error *open_binary(const char *path, struct elf_file **file)
{
	autofree char *absolute = realpath(path, NULL);

	*file = absolute ? elf_file__open_module(absolute) : NULL;
	if (*file)
		return NULL;
	return errno == ENOEXEC || errno == EINVAL ? error__new("%s is not an ELF file", path) :
						     error__system(errno, "cannot read %s", path);
}

static struct error *copy_in(const char *root, const struct elf_file *file,
			     const struct build_id *id, const char *kind)
{
	/* A compressed module lies in memory. Any other file can share its blocks. */
	autoclose int fd = file->image ? -1 : file_open_regular(file->path, NULL);

	return fd >= 0 ? buildid_cache__add_file(root, file->path, id, kind, fd) :
			 buildid_cache__add_bytes(root, file->path, id, kind, file->bytes,
						  file->size);
}

static struct error *store(const char *root, const char *path, bool replace)
{
	struct error *error = NULL;
	autoelf struct elf_file *file = NULL;
	struct build_id id;
	const char *kind;

	TRY(open_binary(path, &file));
	id = elf_file__id(file);
	kind = !file->has_code && elf_file__richness(file) ? CACHE_DEBUG : CACHE_ELF;
	if (replace || buildid_cache__wants(root, &id, kind, file)) {
		error = copy_in(root, file, &id, kind);
		log_debug("Adding %s %s: %s", build_id__text(&id).hex, path, error ? "FAIL" : "Ok");
	}
	return error;
}

struct error *cache_upkeep__add(const char *root, const char *path)
{
	return store(root, path, false);
}

struct error *cache_upkeep__update(const char *root, const char *path)
{
	return store(root, path, true);
}

static struct error *remove_entry(const char *root, const struct build_id *id, const char *path)
{
	struct error *error = buildid_cache__remove(root, id);

	log_debug("Removing %s %s: %s", build_id__text(id).hex, path, error ? "FAIL" : "Ok");
	if (!error || error->code != ENOENT)
		return error;
	error__free(error);
	return error__new("%s is not in the cache", path);
}

struct error *cache_upkeep__remove(const char *root, const char *path)
{
	autoelf struct elf_file *file = NULL;
	struct build_id id;

	TRY(open_binary(path, &file));
	id = elf_file__id(file);
	return remove_entry(root, &id, path);
}

/* The file itself may be gone. */
static char *absolute_path(const char *path)
{
	autofree char *folder = path_dirname(path);
	autofree char *real_folder = realpath(folder, NULL);
	char *real = realpath(path, NULL);

	if (real)
		return real;
	if (!real_folder || path[0] == '[')
		return xstrdup(path);
	return xasprintf("%s/%s", real_folder[1] ? real_folder : "", path_basename(path));
}

struct error *cache_upkeep__purge(const char *root, const char *path)
{
	__cleanup(cache_entries__free) cache_entries entries = { 0 };
	autofree char *absolute = path ? absolute_path(path) : NULL;
	bool found = !path;

	TRY(buildid_cache__list(root, &entries));
	vec_for_each(entry, &entries) {
		if (absolute && !str_equal(entry->path, absolute))
			continue;
		TRY(remove_entry(root, &entry->id, entry->path));
		found = true;
	}
	buildid_cache__remove_unfinished(root, ABANDONED_AFTER_SECONDS);
	return found ? NULL : error__new("%s is not in the cache", path);
}
