#include "symbol/buildid-cache.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>

#include "base/file.h"
#include "base/text.h"
#include "symbol/elf-file.h"

#define FOLDER_MODE 0755
#define COPY_STEP (1UL << 30)

struct new_entry {
	char *folder; /* relative to the root */
	char *temporary_path;
	int fd;
};

char *buildid_cache__default_root(void)
{
	const char *chosen = getenv("PERF_BUILDID_DIR");
	const char *home = getenv("HOME");

	if (chosen && *chosen)
		return xstrdup(chosen);
	return home && *home ? xasprintf("%s/.debug", home) : NULL;
}

static char *link_path(const char *root, const struct build_id *id)
{
	struct build_id_text text = build_id__text(id);

	return xasprintf("%s/.build-id/%.2s/%s", root, text.hex, text.hex + 2);
}

char *buildid_cache__path(const char *root, const struct build_id *id, const char *kind)
{
	autofree char *link = link_path(root, id);
	struct stat status;

	/* Before perf 4.8 the link led to the file itself. */
	if (!str_equal(kind, CACHE_DEBUG) && stat(link, &status) == 0 && S_ISREG(status.st_mode))
		return steal(link);
	return xasprintf("%s/%s", link, kind);
}

bool buildid_cache__has(const char *root, const struct build_id *id, const char *kind)
{
	autofree char *path = buildid_cache__path(root, id, kind);
	struct elf_file *copy;
	struct stat status;
	bool matches;

	if (stat(path, &status) || !status.st_size || status.st_nlink > 1)
		return false;
	if (str_equal(kind, CACHE_KALLSYMS))
		return true;
	copy = elf_file__open(path);
	matches = copy && build_id__equal(&copy->build_id, id);
	elf_file__close(copy);
	return matches;
}

static void new_entry__free(struct new_entry *entry)
{
	if (entry->fd >= 0) {
		close(entry->fd);
		unlink(entry->temporary_path);
	}
	free(entry->folder);
	free(entry->temporary_path);
}

/* The path may come from a recording, so no part of it may lead out of the cache. */
static char *folder_for(const char *path, const struct build_id *id)
{
	__cleanup(str_vec__free) str_vec parts = { 0 };
	struct strbuf folder = { 0 };

	text_split(path, "/", &parts);
	vec_for_each(part, &parts)
		strbuf__addf(&folder, "%s/", str_equal(*part, "..") ? "__" : *part);
	strbuf__add_str(&folder, build_id__text(id).hex);
	return strbuf__detach(&folder);
}

static int new_entry__open(struct new_entry *entry, const char *root, const char *path,
			   const struct build_id *id)
{
	autofree char *folder = NULL;
	int code;

	entry->folder = folder_for(path, id);
	folder = xasprintf("%s/%s", root, entry->folder);
	code = directory_create(folder, FOLDER_MODE);
	if (code)
		return code;
	entry->temporary_path = xasprintf("%s/.new-XXXXXX", folder);
	entry->fd = mkostemp(entry->temporary_path, O_CLOEXEC);
	return entry->fd < 0 ? errno : 0;
}

static int new_entry__publish(struct new_entry *entry, const char *root, const struct build_id *id,
			      const char *kind)
{
	autofree char *final_path = xasprintf("%s/%s/%s", root, entry->folder, kind);
	autofree char *target = xasprintf("../../%s", entry->folder);
	autofree char *link = link_path(root, id);
	autofree char *link_folder = path_dirname(link);
	autofree char *new_link = xasprintf("%s.%d", link, gettid());
	int code = directory_create(link_folder, FOLDER_MODE);

	if (code)
		return code;
	if (rename(entry->temporary_path, final_path) || close(steal_fd(&entry->fd)))
		return errno;
	unlink(new_link);
	return symlink(target, new_link) || rename(new_link, link) ? errno : 0;
}

static int copy_contents(int from, int to)
{
	off_t offset = 0;
	ssize_t copied;

	/* The first shares the blocks where the file system can; the second works across file
	 * systems. */
	do {
		copied = copy_file_range(from, &offset, to, NULL, COPY_STEP, 0);
		if (copied < 0)
			copied = sendfile(to, from, &offset, COPY_STEP);
	} while (copied > 0 || (copied < 0 && errno == EINTR));
	return copied < 0 ? errno : 0;
}

static struct error *not_cached(int code, const char *root, const char *path)
{
	return code ? error__system(code, "cannot copy %s into %s", path, root) : NULL;
}

struct error *buildid_cache__add_elf(const char *root, const char *path, const struct build_id *id,
				     const char *kind, int fd)
{
	__cleanup(new_entry__free) struct new_entry entry = { .fd = -1 };
	struct elf_file *copy;
	struct stat status;
	bool matches;

	TRY(not_cached(new_entry__open(&entry, root, path, id), root, path));
	TRY(not_cached(copy_contents(fd, entry.fd), root, path));
	copy = elf_file__from_fd(entry.fd, path);
	matches = copy && build_id__equal(&copy->build_id, id);
	elf_file__close(copy);
	if (!matches)
		return error__new("%s changed before it could be copied into %s", path, root);
	/* Others may read the copy only if they could read the original. */
	if (fstat(fd, &status) == 0 && status.st_mode & S_IROTH)
		fchmod(entry.fd, status.st_mode & 0755);
	return not_cached(new_entry__publish(&entry, root, id, kind), root, path);
}

struct error *buildid_cache__add_bytes(const char *root, const char *path,
				       const struct build_id *id, const char *kind,
				       const void *bytes, size_t size)
{
	__cleanup(new_entry__free) struct new_entry entry = { .fd = -1 };

	TRY(not_cached(new_entry__open(&entry, root, path, id), root, path));
	TRY(not_cached(write_all(entry.fd, bytes, size), root, path));
	return not_cached(new_entry__publish(&entry, root, id, kind), root, path);
}
