#include "record/binaries.h"

#include "base/file.h"
#include "base/text.h"
#include "symbol/buildid-cache.h"
#include "symbol/elf-file.h"

#define KERNEL_NAME "[kernel.kallsyms]"
#define VDSO_NAME "[vdso]"

struct copy_job {
	struct job job;
	const char *cache_root;
	char *path;
	struct build_id id;
	const char *kind;
	int fd; /* of a CACHE_ELF */
	struct error *error;
};

static struct error *copy_kallsyms(const struct copy_job *copy)
{
	STRBUF(list);

	TRY(file_read("/proc/kallsyms", &list));
	return buildid_cache__add_bytes(copy->cache_root, copy->path, &copy->id, copy->kind,
					list.data, list.len);
}

static void run_copy(struct job *job)
{
	struct copy_job *copy = container_of(job, struct copy_job, job);
	autoclose int fd = steal_fd(&copy->fd);
	const void *vdso;
	size_t size;

	if (fd >= 0) {
		copy->error = buildid_cache__add_elf(copy->cache_root, copy->path, &copy->id,
						     copy->kind, fd);
	} else if (str_equal(copy->kind, CACHE_VDSO)) {
		vdso = running_vdso(&size);
		copy->error = buildid_cache__add_bytes(copy->cache_root, copy->path, &copy->id,
						       copy->kind, vdso, size);
	} else {
		copy->error = copy_kallsyms(copy);
	}
}

static bool needs_copy(const struct binaries *binaries, const struct build_id *id, const char *kind)
{
	return binaries->cache_root && id->size &&
	       !buildid_cache__has(binaries->cache_root, id, kind);
}

/* Takes ownership of @fd. */
static void start_copy(struct binaries *binaries, const char *path, const struct build_id *id,
		       const char *kind, int fd)
{
	struct copy_job *copy = xmalloc(sizeof(*copy));

	*copy = (struct copy_job){
		{ .run = run_copy }, binaries->cache_root, xstrdup(path), *id, kind, fd, NULL
	};
	vec_push(&binaries->jobs, copy);
	pool__submit(binaries->pool, &copy->job);
}

/* Returns false if it was listed before. */
static bool list_build_id(struct binaries *binaries, u8 cpumode, const char *path,
			  const struct build_id *id)
{
	autofree char *key = xasprintf("%s %s", build_id__text(id).hex, path);
	size_t before = intern__count(&binaries->listed);

	if (!id->size || intern__add_str(&binaries->listed, key) < before)
		return false;
	record__add_build_id(features__extend(binaries->features, FEATURE_BUILD_ID), 0,
			     &(struct build_id_record){ -1, cpumode, *id, path });
	return true;
}

/* Returns the descriptor if it is the file that was mapped, and sets the build id from it. */
static int open_if_mapped(const char *path, struct mmap_record *mmap)
{
	struct stat status;
	autoclose int fd = file_open_regular(path, &status);
	struct elf_file *file = fd < 0 ? NULL : elf_file__from_fd(fd, path);
	bool matches =
		file && (mmap->build_id.size ? build_id__equal(&file->build_id, &mmap->build_id) :
					       status.st_ino == mmap->inode);

	if (matches)
		mmap->build_id = file->build_id;
	elf_file__close(file);
	return matches ? steal_fd(&fd) : -1;
}

/* The process may have another root than ours, and the file may have been deleted or replaced. */
static int open_mapped_file(struct mmap_record *mmap)
{
	char *candidates[] = {
		xstrdup(mmap->path),
		xasprintf("/proc/%d/root%s", mmap->pid, mmap->path),
		xasprintf("/proc/%d/map_files/%llx-%llx", mmap->pid, mmap->start,
			  mmap->start + mmap->length),
		xasprintf("/proc/%d/exe", mmap->pid),
	};
	int fd = -1;

	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++) {
		if (fd < 0)
			fd = open_if_mapped(candidates[i], mmap);
		free(candidates[i]);
	}
	return fd;
}

static void note_file(struct binaries *binaries, u8 cpumode, struct mmap_record *mmap)
{
	autoclose int fd = mmap->build_id.size ? -1 : open_mapped_file(mmap);

	if (!list_build_id(binaries, cpumode, mmap->path, &mmap->build_id) ||
	    cpumode == PERF_RECORD_MISC_KERNEL || !needs_copy(binaries, &mmap->build_id, CACHE_ELF))
		return;
	if (fd < 0)
		fd = open_mapped_file(mmap);
	if (fd >= 0)
		start_copy(binaries, mmap->path, &mmap->build_id, CACHE_ELF, steal_fd(&fd));
}

static void note_vdso(struct binaries *binaries)
{
	size_t size;
	const void *image = running_vdso(&size);
	struct elf_file *file =
		image ? elf_file__from_memory(memcpy(xmalloc(size), image, size), size, VDSO_NAME) :
			NULL;

	if (file && list_build_id(binaries, PERF_RECORD_MISC_USER, VDSO_NAME, &file->build_id) &&
	    needs_copy(binaries, &file->build_id, CACHE_VDSO))
		start_copy(binaries, VDSO_NAME, &file->build_id, CACHE_VDSO, -1);
	elf_file__close(file);
}

static void note_kernel(struct binaries *binaries, const struct mmap_record *mmap)
{
	/* Where the kernel's address is hidden, so are those of its symbols. */
	if (list_build_id(binaries, PERF_RECORD_MISC_KERNEL, KERNEL_NAME, &mmap->build_id) &&
	    mmap->start && needs_copy(binaries, &mmap->build_id, CACHE_KALLSYMS))
		start_copy(binaries, KERNEL_NAME, &mmap->build_id, CACHE_KALLSYMS, -1);
}

void binaries__note(struct binaries *binaries, u8 cpumode, struct mmap_record *mmap)
{
	STRBUF(key);
	u32 index;

	strbuf__add(&key, &mmap->build_id, sizeof(mmap->build_id));
	strbuf__add_u64(&key, mmap->inode);
	strbuf__add_u64(&key, mmap->inode_generation);
	strbuf__add_str(&key, mmap->path);
	index = intern__add(&binaries->seen, key.data, key.len);
	if (index == binaries->ids.len) {
		if (str_starts_with(mmap->path, KERNEL_NAME))
			note_kernel(binaries, mmap);
		else if (str_equal(mmap->path, VDSO_NAME))
			note_vdso(binaries);
		else if (mmap->build_id.size || (mmap->path[0] == '/' && mmap->inode))
			note_file(binaries, cpumode, mmap);
		vec_push(&binaries->ids, mmap->build_id);
	}
	mmap->build_id = binaries->ids.items[index];
}

void binaries__init(struct binaries *binaries, struct feature_set *features, bool use_cache)
{
	*binaries =
		(struct binaries){ .features = features,
				   .cache_root = use_cache ? buildid_cache__default_root() : NULL,
				   .pool = pool__new(1) };
}

void binaries__finish(struct binaries *binaries)
{
	struct error *first = NULL;

	vec_for_each(copy, &binaries->jobs) {
		pool__wait(binaries->pool, &(*copy)->job);
		first = error__first(first, steal((*copy)->error));
	}
	if (first)
		error__warn(error__remedy(first, "the recording is whole, but needs the original "
						 "binaries; -N turns the cache off"));
}

void binaries__free(struct binaries *binaries)
{
	pool__free(steal(binaries->pool));
	vec_for_each(copy, &binaries->jobs) {
		close_descriptor(&(*copy)->fd);
		error__free((*copy)->error);
		free((*copy)->path);
		free(*copy);
	}
	vec_free(&binaries->jobs);
	intern__free(&binaries->seen);
	intern__free(&binaries->listed);
	vec_free(&binaries->ids);
	free(steal(binaries->cache_root));
}
