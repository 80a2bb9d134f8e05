#include "symbol/buildid-cache.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/sendfile.h>

#include "base/file.h"
#include "base/mapping.h"
#include "base/text.h"
#include "symbol/file-id.h"

#define LINK_FOLDER ".build-id"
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

struct error *buildid_cache__require_root(char **root)
{
	*root = buildid_cache__default_root();
	return *root ? NULL :
		       error__remedy(error__new("there is no build-id cache"),
				     "set HOME or PERF_BUILDID_DIR");
}

static char *link_path(const char *root, const struct build_id *id)
{
	struct build_id_text text = build_id__text(id);

	return xasprintf("%s/" LINK_FOLDER "/%.2s/%s", root, text.hex, text.hex + 2);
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

static bool is_elf_kind(const char *kind)
{
	return str_equal(kind, CACHE_ELF) || str_equal(kind, CACHE_DEBUG) ||
	       str_equal(kind, CACHE_VDSO);
}

static bool is_jit_kind(const char *kind)
{
	return str_equal(kind, CACHE_JIT_MAP) || str_equal(kind, CACHE_JITDUMP);
}

bool buildid_cache__is_kind(const char *name)
{
	return is_elf_kind(name) || is_jit_kind(name) || str_equal(name, CACHE_KALLSYMS) ||
	       str_equal(name, CACHE_JIT_CLOCK);
}

/* Returns the ELF_HAS_* bits of an ELF file, 0 for another kind, or -1 if it lacks this id. */
static int examine(int fd, const struct build_id *id, const char *kind)
{
	__cleanup(mapping__close) struct mapping contents = { 0 };
	struct build_id actual;
	struct stat status;

	if (is_elf_kind(kind)) {
		struct elf_file *file = elf_file__keep_if_id(elf_file__from_fd(fd, kind), id);
		int richness = file ? elf_file__richness(file) : -1;

		elf_file__close(file);
		return richness;
	}
	if (fstat(fd, &status) || !status.st_size)
		return -1;
	if (!is_jit_kind(kind))
		return 0;
	error__free(mapping__open(&contents, fd, (size_t)status.st_size));
	actual = file_id__of(contents.bytes, contents.size);
	return build_id__equal(&actual, id) ? 0 : -1;
}

/* A build id leaves out the symbol table, so a rebuild that only renames a function keeps it. */
static bool is_rebuilt_differently(int fd, const struct stat *copy_status,
				   const struct elf_file *file)
{
	__cleanup(mapping__close) struct mapping copy = { 0 };
	const struct timespec *built = &file->status.st_mtim, *copied = &copy_status->st_mtim;
	size_t size = 0;
	const char *bytes = elf_rawfile(file->elf, &size);

	if (!bytes || (built->tv_sec != copied->tv_sec ? built->tv_sec < copied->tv_sec :
							 built->tv_nsec <= copied->tv_nsec))
		return false;
	error__free(mapping__open(&copy, fd, (size_t)copy_status->st_size));
	if (copy.size != size || memcmp(copy.bytes, bytes, size) != 0)
		return true;
	futimens(fd, NULL); /* so that they are not compared again */
	return false;
}

bool buildid_cache__wants(const char *root, const struct build_id *id, const char *kind,
			  const struct elf_file *file)
{
	autofree char *path = buildid_cache__path(root, id, kind);
	struct stat status;
	autoclose int fd = file_open_regular(path, &status);
	int held;

	if (fd < 0 || status.st_nlink > 1)
		return true;
	held = examine(fd, id, kind);
	if (file && held == elf_file__richness(file))
		return is_rebuilt_differently(fd, &status, file);
	return held < elf_file__richness(file);
}

bool buildid_cache__has(const char *root, const struct build_id *id, const char *kind)
{
	return !buildid_cache__wants(root, id, kind, NULL);
}

bool buildid_cache__has_any(const char *root, const struct build_id *id)
{
	static const char *const kinds[] = { CACHE_ELF,	     CACHE_DEBUG,   CACHE_VDSO,
					     CACHE_KALLSYMS, CACHE_JIT_MAP, CACHE_JITDUMP };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		autofree char *path = buildid_cache__path(root, id, kinds[i]);
		struct stat status;
		autoclose int fd = file_open_regular(path, &status);

		if (fd >= 0 && examine(fd, id, kinds[i]) >= 0)
			return true;
	}
	return false;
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

void buildid_cache__folder(const char *path, const struct build_id *id, struct strbuf *folder)
{
	__cleanup(str_vec__free) str_vec parts = { 0 };

	text_split(path, "/", &parts);
	vec_for_each(part, &parts) {
		bool leads_elsewhere = str_equal(*part, "..") || str_equal(*part, LINK_FOLDER);

		if (!str_equal(*part, "."))
			strbuf__addf(folder, "%s/", leads_elsewhere ? "__" : *part);
	}
	strbuf__add_str(folder, build_id__text(id).hex);
}

/* The path of the original, as an entry's link gives it; to be freed. NULL if there is none. */
static char *original_path(const char *root, const struct build_id *id)
{
	autofree char *link = link_path(root, id);
	char target[PATH_MAX] = "";
	const char *folder;
	char *slash;

	if (readlink(link, target, sizeof(target) - 1) < 0)
		return NULL;
	folder = str_after(target, "../../");
	slash = strrchr(target, '/');
	if (!folder || slash <= folder)
		return NULL;
	*slash = '\0';
	return xasprintf("%s%s", folder[0] == '[' ? "" : "/", folder);
}

/* An id has one link, so its files share one folder, whatever paths they came from. */
static char *folder_for(const char *root, const char *path, const struct build_id *id)
{
	autofree char *link = link_path(root, id);
	autofree char *earlier = original_path(root, id);
	struct strbuf folder = { 0 };
	struct stat status;

	if (earlier && stat(link, &status) == 0) {
		path = earlier;
		if (S_ISREG(status.st_mode))
			error__free(buildid_cache__remove(root, id));
	}
	buildid_cache__folder(path, id, &folder);
	return strbuf__detach(&folder);
}

static int new_entry__open(struct new_entry *entry, const char *root, const char *path,
			   const struct build_id *id)
{
	autofree char *folder = NULL;
	int code;

	entry->folder = folder_for(root, path, id);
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

static struct error *verify_and_publish(struct new_entry *entry, const char *root, const char *path,
					const struct build_id *id, const char *kind)
{
	if (examine(entry->fd, id, kind) < 0)
		return error__new("%s is not copied into %s: it does not have the build id %s",
				  path, root, build_id__text(id).hex);
	return not_cached(new_entry__publish(entry, root, id, kind), root, path);
}

struct error *buildid_cache__add_file(const char *root, const char *path, const struct build_id *id,
				      const char *kind, int fd)
{
	__cleanup(new_entry__free) struct new_entry entry = { .fd = -1 };
	struct stat status;

	TRY(not_cached(new_entry__open(&entry, root, path, id), root, path));
	TRY(not_cached(copy_contents(fd, entry.fd), root, path));
	/* Others may read the copy only if they could read the original. */
	if (fstat(fd, &status) == 0 && status.st_mode & S_IROTH)
		fchmod(entry.fd, status.st_mode & 0755);
	return verify_and_publish(&entry, root, path, id, kind);
}

struct error *buildid_cache__add_bytes(const char *root, const char *path,
				       const struct build_id *id, const char *kind,
				       const void *bytes, size_t size)
{
	__cleanup(new_entry__free) struct new_entry entry = { .fd = -1 };

	TRY(not_cached(new_entry__open(&entry, root, path, id), root, path));
	TRY(not_cached(write_all(entry.fd, bytes, size), root, path));
	return verify_and_publish(&entry, root, path, id, kind);
}

static int compare_entries(const void *a, const void *b)
{
	return memcmp(((const struct cache_entry *)a)->id.bytes,
		      ((const struct cache_entry *)b)->id.bytes, BUILD_ID_MOST_BYTES);
}

struct error *buildid_cache__list(const char *root, cache_entries *entries)
{
	autofree char *links = xasprintf("%s/" LINK_FOLDER, root);
	__cleanup(str_vec__free) str_vec prefixes = { 0 };
	int code = directory_list(links, &prefixes);

	if (code && code != ENOENT)
		return error__system(code, "cannot read %s", links);
	vec_for_each(prefix, &prefixes) {
		autofree char *folder = xasprintf("%s/%s", links, *prefix);
		__cleanup(str_vec__free) str_vec names = { 0 };

		directory_list(folder, &names);
		vec_for_each(name, &names) {
			autofree char *hex = xasprintf("%s%s", *prefix, *name);
			struct cache_entry entry;

			entry.path = build_id__parse(hex, &entry.id) ?
					     original_path(root, &entry.id) :
					     NULL;
			if (entry.path)
				vec_push(entries, entry);
		}
	}
	vec_sort(entries, compare_entries);
	return NULL;
}

void cache_entries__free(cache_entries *entries)
{
	vec_for_each(entry, entries)
		free(entry->path);
	vec_free(entries);
}

static void remove_empty_parents(char *path, const char *root)
{
	for (char *slash; (slash = strrchr(path + strlen(root) + 1, '/'));) {
		*slash = '\0';
		if (rmdir(path))
			return;
	}
}

/* The folder's name is made anew, so that a link that leads out of the cache removes nothing. */
struct error *buildid_cache__remove(const char *root, const struct build_id *id)
{
	autofree char *link = link_path(root, id);
	autofree char *path = original_path(root, id);
	__cleanup(str_vec__free) str_vec names = { 0 };
	STRBUF(folder);

	strbuf__addf(&folder, "%s/", root);
	buildid_cache__folder(path ? path : "", id, &folder);
	directory_list(folder.data, &names);
	vec_for_each(name, &names) {
		autofree char *file = xasprintf("%s/%s", folder.data, *name);

		unlink(file);
	}
	if (remove(folder.data) && errno != ENOENT)
		return error__system(errno, "cannot remove %s", folder.data);
	if (unlink(link))
		return error__system(errno, "cannot remove %s", link);
	remove_empty_parents(folder.data, root);
	remove_empty_parents(link, root);
	return NULL;
}
