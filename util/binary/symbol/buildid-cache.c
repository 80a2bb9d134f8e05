#include "binary/symbol/buildid-cache.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/statvfs.h>

#include "base/file.h"
#include "base/log.h"
#include "base/mapping.h"
#include "base/text.h"
#include "base/thread.h"
#include "binary/symbol/cache-seal.h"
#include "binary/symbol/file-id.h"

#define UNFINISHED_PREFIX ".new-"
/* The cache leaves a tenth of the disk free, or this if it is less. */
#define MOST_RESERVED (512ULL << 20)
#define OTHERS_ACCESS (S_IRWXG | S_IRWXO)
#define ELF_KINDS CACHE_ELF " " CACHE_DEBUG " " CACHE_VDSO
#define JIT_KINDS CACHE_JIT_MAP " " CACHE_JITDUMP
#define OTHER_KINDS CACHE_KALLSYMS " " CACHE_JIT_CLOCK " " CACHE_DWARF_PACKAGE

struct new_entry {
	char *temporary_path;
	int fd;
};

char *buildid_cache__default_root(void)
{
	const char *chosen = env_value("PERF_BUILDID_DIR");
	const char *home = env_value("HOME");

	if (chosen)
		return xstrdup(chosen);
	return home ? xasprintf("%s/.debug", home) : NULL;
}

struct error *buildid_cache__require_root(char **root)
{
	*root = buildid_cache__default_root();
	return *root ? NULL :
		       error__remedy(error__new("there is no build-id cache"),
				     "set HOME or PERF_BUILDID_DIR");
}

char *buildid_cache__link(const char *root, const struct build_id *id)
{
	struct build_id_text text = build_id__text(id);

	return xasprintf("%s/" CACHE_LINK_FOLDER "/%.2s/%s", root, text.hex, text.hex + 2);
}

static char *file_path(const char *root, const struct build_id *id, const char *kind)
{
	autofree char *link = buildid_cache__link(root, id);
	struct stat status;

	/* Before perf 4.8 the link led to the file itself. */
	if (!str_equal(kind, CACHE_DEBUG) && stat(link, &status) == 0 && S_ISREG(status.st_mode))
		return steal(link);
	return xasprintf("%s/%s", link, kind);
}

bool buildid_cache__is_kind(const char *name)
{
	return str_is_among(name, ELF_KINDS " " JIT_KINDS " " OTHER_KINDS);
}

/* The one damage that shows without a checksum, and what a full disk or a power cut leaves. */
static bool is_cut_off(int fd, u64 size, const char *kind)
{
	Elf64_Ehdr header;
	char last;

	if (str_equal(kind, CACHE_KALLSYMS))
		return !size || (pread(fd, &last, 1, (off_t)size - 1) == 1 && last != '\n');
	return str_is_among(kind, ELF_KINDS) &&
	       pread(fd, &header, sizeof(header), 0) == sizeof(header) &&
	       header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_ehsize == sizeof(header) &&
	       header.e_shoff + (u64)header.e_shnum * header.e_shentsize > size;
}

/* A file of the cache. @fd is negative if there is none. */
struct copy {
	char *path;
	int fd;
	struct stat status;
	enum seal_state seal;
};

static struct copy copy__open(const char *root, const struct build_id *id, const char *kind)
{
	struct copy copy = { .path = file_path(root, id, kind), .seal = SEAL_MISSING };

	copy.fd = file_open_regular(copy.path, &copy.status);
	if (copy.fd < 0)
		return copy;
	copy.seal = cache_seal__check(copy.fd);
	if (copy.seal != SEAL_INTACT && is_cut_off(copy.fd, (u64)copy.status.st_size, kind))
		copy.seal = SEAL_BROKEN;
	return copy;
}

static void copy__close(struct copy *copy)
{
	close_descriptor(&copy->fd);
	free(copy->path);
}

char *buildid_cache__path(const char *root, const struct build_id *id, const char *kind)
{
	__cleanup(copy__close) struct copy copy = copy__open(root, id, kind);

	if (copy.seal != SEAL_BROKEN)
		return steal(copy.path);
	log_warning("the cached copy %s is damaged, and is not used; recording that build again "
		    "replaces it",
		    copy.path);
	return xstrdup("");
}

/* Returns the ELF_HAS_* bits of an ELF file, 0 for another kind, or -1 if it lacks this id. */
static int examine(int fd, const struct build_id *id, const char *kind)
{
	__cleanup(mapping__close) struct mapping contents = { 0 };
	struct build_id actual;

	if (str_is_among(kind, ELF_KINDS)) {
		autoelf struct elf_file *file = elf_file__from_fd(fd, kind);

		return file && elf_file__has_id(file, id) ? elf_file__richness(file) : -1;
	}
	error__free(mapping__open(&contents, fd));
	if (!contents.size || !str_is_among(kind, JIT_KINDS))
		return contents.size ? 0 : -1;
	actual = file_id__of(contents.bytes, contents.size);
	return build_id__equal(&actual, id) ? 0 : -1;
}

/* Like examine(). A hard link is not a copy of the cache's own. */
static int copy__richness(const struct copy *copy, const struct build_id *id, const char *kind)
{
	if (copy->fd < 0 || copy->seal == SEAL_BROKEN || copy->status.st_nlink > 1)
		return -1;
	return examine(copy->fd, id, kind);
}

/* A build id leaves out the symbol table, so a rebuild that only renames a function keeps it. */
static bool copy__equals(const struct copy *copy, const struct elf_file *file)
{
	__cleanup(mapping__close) struct mapping contents = { 0 };

	if (cache_seal__is_copy_of(copy->fd, &file->status))
		return true;
	error__free(mapping__open(&contents, copy->fd));
	if (contents.size != file->size || memcmp(contents.bytes, file->bytes, file->size) != 0)
		return false;
	cache_seal__apply(copy->fd, &file->status);
	return true;
}

bool buildid_cache__wants(const char *root, const struct build_id *id, const char *kind,
			  const struct elf_file *file)
{
	__cleanup(copy__close) struct copy copy = copy__open(root, id, kind);
	int held = copy__richness(&copy, id, kind), offered = elf_file__richness(file);

	if (held < offered || (file && held == offered && !copy__equals(&copy, file)))
		return true;
	cache_seal__touch(copy.fd);
	return false;
}

bool buildid_cache__renew(const char *root, const struct build_id *id, const char *kind)
{
	__cleanup(copy__close) struct copy copy = copy__open(root, id, kind);

	if (copy.seal == SEAL_MISSING || copy__richness(&copy, id, kind) < 0)
		return false;
	cache_seal__touch(copy.fd);
	return true;
}

bool buildid_cache__has(const char *root, const struct build_id *id, const char *kind)
{
	__cleanup(copy__close) struct copy copy = copy__open(root, id, kind);

	return copy__richness(&copy, id, kind) >= 0;
}

bool buildid_cache__has_any(const char *root, const struct build_id *id)
{
	static const char *const kinds[] = { CACHE_ELF,	     CACHE_DEBUG,   CACHE_VDSO,
					     CACHE_KALLSYMS, CACHE_JIT_MAP, CACHE_JITDUMP };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		__cleanup(copy__close) struct copy copy = copy__open(root, id, kinds[i]);

		if (copy.fd >= 0 && copy.seal != SEAL_BROKEN && examine(copy.fd, id, kinds[i]) >= 0)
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
	free(entry->temporary_path);
}

void buildid_cache__folder(const char *path, const struct build_id *id, struct strbuf *folder)
{
	__cleanup(str_vec__free) str_vec parts = { 0 };

	text_split(path, "/", &parts);
	vec_for_each(part, &parts) {
		bool leads_elsewhere =
			str_equal(*part, "..") || str_equal(*part, CACHE_LINK_FOLDER);

		if (!str_equal(*part, "."))
			strbuf__addf(folder, "%s/", leads_elsewhere ? "__" : *part);
	}
	strbuf__add_str(folder, build_id__text(id).hex);
}

/* The path of the original, as an entry's link gives it; to be freed. NULL if there is none. */
static char *original_path(const char *root, const struct build_id *id)
{
	autofree char *link = buildid_cache__link(root, id);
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
	autofree char *link = buildid_cache__link(root, id);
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

/* All unfinished files lie in one folder, where those that a kill leaves behind can be found. */
static int new_entry__open(struct new_entry *entry, const char *root)
{
	autofree char *folder = xasprintf("%s/" CACHE_LINK_FOLDER, root);
	int code = directory_create(folder, CACHE_FOLDER_MODE);

	if (code)
		return code;
	entry->temporary_path = xasprintf("%s/" UNFINISHED_PREFIX "XXXXXX", folder);
	entry->fd = mkostemp(entry->temporary_path, O_CLOEXEC);
	return entry->fd < 0 ? errno : 0;
}

static int new_entry__publish(struct new_entry *entry, const char *root, const char *path,
			      const struct build_id *id, const char *kind)
{
	autofree char *relative_folder = folder_for(root, path, id);
	autofree char *folder = xasprintf("%s/%s", root, relative_folder);
	autofree char *final_path = xasprintf("%s/%s", folder, kind);
	autofree char *target = xasprintf("../../%s", relative_folder);
	autofree char *link = buildid_cache__link(root, id);
	autofree char *link_folder = path_dirname(link);
	autofree char *new_link = xasprintf("%s.%d", link, thread_own_tid());
	int code = directory_create(folder, CACHE_FOLDER_MODE) ?:
			   directory_create(link_folder, CACHE_FOLDER_MODE);

	if (code)
		return code;
	if (rename(entry->temporary_path, final_path) || close(steal_fd(&entry->fd)))
		return errno;
	unlink(new_link);
	return symlink(target, new_link) || rename(new_link, link) ? errno : 0;
}

static struct error *not_cached(int code, const char *root, const char *path)
{
	return code ? error__system(code, "cannot copy %s into %s", path, root) : NULL;
}

/* The recording, and whatever else runs here, needs the last of the disk more than the cache. */
static struct error *check_room(const struct new_entry *entry, const char *root, const char *path,
				u64 size)
{
	struct statvfs disk;
	u64 available;

	if (fstatvfs(entry->fd, &disk) || !disk.f_blocks)
		return NULL;
	available = (u64)disk.f_bavail * disk.f_frsize;
	if (available >= size + MIN((u64)disk.f_blocks * disk.f_frsize / 10, MOST_RESERVED))
		return NULL;
	return error__system(
		ENOSPC,
		"cannot copy %s into %s: its disk is nearly full, and the last %.1f MiB "
		"stay free (see 'perf buildid-cache --prune')",
		path, root, (double)available / (1 << 20));
}

static struct error *verify_and_publish(struct new_entry *entry, const char *root, const char *path,
					const struct build_id *id, const char *kind)
{
	if (examine(entry->fd, id, kind) < 0)
		return error__new("%s is not copied into %s: it does not have the build id %s",
				  path, root, build_id__text(id).hex);
	return not_cached(new_entry__publish(entry, root, path, id, kind), root, path);
}

struct error *buildid_cache__add_file(const char *root, const char *path, const struct build_id *id,
				      const char *kind, int fd)
{
	__cleanup(new_entry__free) struct new_entry entry = { .fd = -1 };
	struct stat status;

	TRY(not_cached(fstat(fd, &status) ? errno : new_entry__open(&entry, root), root, path));
	/* A reflink takes no room. */
	if (ioctl(entry.fd, FICLONE, fd)) {
		TRY(check_room(&entry, root, path, (u64)status.st_size));
		TRY(not_cached(file_copy(fd, entry.fd), root, path));
	}
	/* As upstream's hard link is, so that the build that was recorded can be run again. */
	if (str_equal(kind, CACHE_ELF) && status.st_mode & S_IXUSR)
		fchmod(entry.fd, S_IRWXU);
	cache_seal__apply(entry.fd, &status);
	return verify_and_publish(&entry, root, path, id, kind);
}

struct error *buildid_cache__add_bytes(const char *root, const char *path,
				       const struct build_id *id, const char *kind,
				       const void *bytes, size_t size)
{
	__cleanup(new_entry__free) struct new_entry entry = { .fd = -1 };

	TRY(not_cached(new_entry__open(&entry, root), root, path));
	TRY(check_room(&entry, root, path, size));
	TRY(not_cached(write_all(entry.fd, bytes, size), root, path));
	cache_seal__apply(entry.fd, NULL);
	return verify_and_publish(&entry, root, path, id, kind);
}

void buildid_cache__remove_unfinished(const char *root, int seconds)
{
	autofree char *folder = xasprintf("%s/" CACHE_LINK_FOLDER, root);
	__cleanup(str_vec__free) str_vec names = { 0 };

	directory_list(folder, &names);
	vec_for_each(name, &names) {
		autofree char *path = xasprintf("%s/%s", folder, *name);
		struct stat status;

		if (str_starts_with(*name, UNFINISHED_PREFIX) && lstat(path, &status) == 0 &&
		    status.st_mtime <= time(NULL) - seconds)
			unlink(path);
	}
}

static int compare_entries(const void *a, const void *b)
{
	return memcmp(((const struct cache_entry *)a)->id.bytes,
		      ((const struct cache_entry *)b)->id.bytes, BUILD_ID_MOST_BYTES);
}

struct error *buildid_cache__list(const char *root, cache_entries *entries)
{
	autofree char *links = xasprintf("%s/" CACHE_LINK_FOLDER, root);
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
			struct cache_entry entry = { 0 };

			if (build_id__parse(hex, &entry.id))
				entry.path = original_path(root, &entry.id);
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

static void close_to_others(const char *path)
{
	struct stat status;

	if (lstat(path, &status) == 0 && !S_ISLNK(status.st_mode) && status.st_uid == geteuid() &&
	    status.st_mode & OTHERS_ACCESS)
		chmod(path, status.st_mode & ALLPERMS & ~OTHERS_ACCESS);
}

void buildid_cache__make_private(const char *root)
{
	__cleanup(cache_entries__free) cache_entries entries = { 0 };
	__cleanup(str_vec__free) str_vec names = { 0 }, own_names = { 0 };
	autofree char *real_root = realpath(root, NULL);
	bool holds_only_the_cache = true;
	struct stat status;

	if (!real_root || stat(real_root, &status) || !(status.st_mode & OTHERS_ACCESS))
		return;
	error__free(buildid_cache__list(real_root, &entries));
	vec_push(&own_names, xstrdup(CACHE_LINK_FOLDER));
	vec_for_each(entry, &entries) {
		autofree char *folder = NULL;
		STRBUF(relative);

		buildid_cache__folder(entry->path, &entry->id, &relative);
		folder = xasprintf("%s/%s", real_root, relative.data);
		close_to_others(folder);
		*strchrnul(relative.data, '/') = '\0';
		if (!str_vec__contains(&own_names, relative.data))
			vec_push(&own_names, xstrdup(relative.data));
	}
	directory_list(real_root, &names);
	vec_for_each(name, &names)
		holds_only_the_cache &= str_vec__contains(&own_names, *name);
	/* A folder with other uses, such as /tmp, keeps its mode. */
	if (str_equal(path_basename(real_root), ".debug") ||
	    (holds_only_the_cache && !(status.st_mode & S_ISVTX)))
		close_to_others(real_root);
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
	autofree char *link = buildid_cache__link(root, id);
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
