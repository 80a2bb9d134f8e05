/* The search for the binary that ran and for its debug file. */
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <zlib.h>

#include "base/cursor.h"
#include "base/file.h"
#include "base/text.h"
#include "symbol/buildid-cache.h"
#include "symbol/elf-file.h"
#include "symbol/loaders.h"

#define DEBUG_ROOT "/usr/lib/debug"

char *dso__rooted_path(const struct dso *dso, const char *path)
{
	const char *symfs = dso->options->symfs;

	return xasprintf("%s%s%s", symfs ? symfs : "", symfs && path[0] != '/' ? "/" : "", path);
}

static bool has_generation(const char *path, u64 generation)
{
	autoclose int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	long current = 0;

	return !generation || fd < 0 || ioctl(fd, FS_IOC_GETVERSION, &current) ||
	       (u32)current == (u32)generation;
}

/* Without a build id, all that is known is the inode and that the file existed by then. */
static bool changed_since_recording(const struct dso *dso, const struct elf_file *file)
{
	const struct symbol_options *options = dso->options;
	const struct timespec *modified = &file->status.st_mtim;

	if (options->symfs || !options->is_from_this_host)
		return false;
	if (options->recorded_at_ns &&
	    (u64)modified->tv_sec * NSEC_PER_SEC + (u64)modified->tv_nsec > options->recorded_at_ns)
		return true;
	return dso->inode && file->status.st_ino == dso->inode &&
	       !has_generation(file->path, dso->inode_generation);
}

/* Takes ownership of @path. */
static struct elf_file *open_matching(char *path, const struct build_id *id)
{
	struct elf_file *file = elf_file__open(path);

	free(path);
	if (file && build_id__equal(&file->build_id, id))
		return file;
	elf_file__close(file);
	return NULL;
}

static struct elf_file *open_cached(const struct dso *dso, const struct build_id *id,
				    const char *kind)
{
	const char *root = dso->options->cache_root;

	return root && id->size ? open_matching(buildid_cache__path(root, id, kind), id) : NULL;
}

static struct error *missing_binary(const struct dso *dso, const char *path, const char *why)
{
	struct error *error;

	if (!dso->build_id.size) {
		error = error__new("%s %s, so its samples are shown as addresses", path, why);
		return error__remedy(
			error, "record again, or give --symfs a tree that holds the recorded file");
	}
	error = error__new("%s %s, so the samples of build id %s are shown as addresses", path, why,
			   build_id__text(&dso->build_id).hex);
	return error__remedy(error, "give --symfs a tree that holds that build");
}

static struct elf_file *open_original(struct dso *dso)
{
	autofree char *path = dso__rooted_path(dso, dso->path);
	struct elf_file *file = elf_file__open(path);

	if (!file) {
		/* Data files and shared memory are mapped too, and have no symbols to miss. */
		if (dso->build_id.size || errno == ENOENT || errno == EACCES)
			dso->problem = missing_binary(
				dso, path, errno == ENOENT ? "is missing" : "cannot be read");
		return NULL;
	}
	if (dso->build_id.size ? build_id__equal(&file->build_id, &dso->build_id) :
				 !changed_since_recording(dso, file))
		return file;
	dso->problem = missing_binary(dso, path, "has changed since the recording");
	elf_file__close(file);
	return NULL;
}

static struct elf_file *open_running_vdso(const struct dso *dso)
{
	size_t size;
	const void *image = running_vdso(&size);
	struct elf_file *file;

	/* A 32-bit program, whose addresses are low, has another vdso than ours. */
	if (!image || (!dso->build_id.size &&
		       (!dso->options->is_from_this_kernel || dso->load_address <= UINT32_MAX)))
		return NULL;
	file = elf_file__from_memory(memcpy(xmalloc(size), image, size), size, dso->path);
	if (!file || !dso->build_id.size || build_id__equal(&file->build_id, &dso->build_id))
		return file;
	elf_file__close(file);
	return NULL;
}

static bool has_checksum(const struct elf_file *file, u32 checksum)
{
	size_t size = 0;
	const char *bytes = elf_rawfile(file->elf, &size);

	return bytes && crc32_z(0, (const Bytef *)bytes, size) == checksum;
}

static int richness(const struct elf_file *file)
{
	return file ? (file->symtab != NULL) * 2 + file->has_debug_info : 0;
}

static bool needs_richer_file(const struct dso *dso)
{
	return MAX(richness(dso->binary), richness(dso->debug)) < 3;
}

static void offer_debug_file(struct dso *dso, struct elf_file *file)
{
	if (file && richness(file) > richness(dso->debug) &&
	    (richness(file) & ~richness(dso->binary))) {
		elf_file__close(dso->debug);
		dso->debug = file;
	} else {
		elf_file__close(file);
	}
}

/* Takes ownership of @path, which lies below --symfs. The checksum counts only without a build id.
 */
static void try_debug_path(struct dso *dso, char *path, const struct build_id *id, u32 checksum)
{
	struct elf_file *file =
		needs_richer_file(dso) ? open_matching(dso__rooted_path(dso, path), id) : NULL;

	free(path);
	if (file && !id->size && !has_checksum(file, checksum))
		elf_file__close(file);
	else
		offer_debug_file(dso, file);
}

static void follow_debuglink(struct dso *dso, const struct build_id *id)
{
	const Elf_Data *link =
		dso->binary ? elf_file__section_bytes(dso->binary, ".gnu_debuglink", NULL) : NULL;
	autofree char *folder = path_dirname(dso->path);
	struct cursor cursor;
	const char *name;
	u32 checksum;

	if (!link)
		return;
	cursor = cursor__over(link->d_buf, link->d_size, false);
	name = cursor__cstring(&cursor);
	cursor__take(&cursor, -(strlen(name) + 1) % 4);
	checksum = cursor__u32(&cursor);
	if (cursor.failed)
		return;
	try_debug_path(dso, xasprintf("%s/%s", folder, name), id, checksum);
	try_debug_path(dso, xasprintf("%s/.debug/%s", folder, name), id, checksum);
	try_debug_path(dso, xasprintf(DEBUG_ROOT "%s/%s", folder, name), id, checksum);
}

static void find_debug_file(struct dso *dso)
{
	const struct build_id *id = dso->binary ? &dso->binary->build_id : &dso->build_id;
	struct build_id_text text = build_id__text(id);

	if (id->size && needs_richer_file(dso)) {
		offer_debug_file(dso, open_cached(dso, id, CACHE_DEBUG));
		try_debug_path(
			dso,
			xasprintf(DEBUG_ROOT "/.build-id/%.2s/%s.debug", text.hex, text.hex + 2),
			id, 0);
		try_debug_path(dso, xasprintf(DEBUG_ROOT "%s.debug", dso->path), id, 0);
		try_debug_path(dso, xasprintf(DEBUG_ROOT "%s", dso->path), id, 0);
	}
	follow_debuglink(dso, id);
}

void dso__find_files(struct dso *dso)
{
	dso->binary =
		open_cached(dso, &dso->build_id, dso->kind == DSO_VDSO ? CACHE_VDSO : CACHE_ELF);
	dso->origin = dso->binary ? 'B' : 'd';
	if (!dso->binary)
		dso->binary = dso->kind == DSO_VDSO ? open_running_vdso(dso) : open_original(dso);
	find_debug_file(dso);
	if (dso->debug) {
		dso->origin = 'D';
		error__free(steal(dso->problem));
	} else if (!dso->binary) {
		dso->origin = '!';
	}
}
