#include "cmd/record/recorded-binaries.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "binary/symbol/buildid-cache.h"
#include "binary/symbol/elf-symbols.h"
#include "binary/symbol/event-clock.h"
#include "binary/symbol/file-id.h"
#include "binary/symbol/jitdump.h"
#include "binary/symbol/loaded-image.h"
#include "binary/symbol/vdso.h"
#include "cmd/record/mapped-files.h"
#include "model/machine/mappings.h"

#define KERNEL_NAME "[kernel.kallsyms]"

/* Returns false if it was listed before. */
static bool list_id(struct recorded_binaries *binaries, u8 cpumode, const char *name,
		    const struct build_id *id)
{
	autofree char *key = xasprintf("%s %s", build_id__text(id).hex, name);
	size_t before = intern__count(&binaries->listed);

	if (!id->size || intern__add_str(&binaries->listed, key) < before)
		return false;
	intern__add_str(&binaries->listed_paths, name);
	record__add_build_id(features__extend(binaries->features, FEATURE_BUILD_ID), 0,
			     &(struct build_id_record){ -1, cpumode, *id, name });
	return true;
}

static void list_by_inode(struct recorded_binaries *binaries, const struct mmap_record *mmap,
			  struct build_id id)
{
	autofree char *name = file_id__listed_name(mmap->path, mmap->inode, mmap->inode_generation);

	list_id(binaries, PERF_RECORD_MISC_USER, name, &id);
}

/* When a record with this @time was made, at the latest, on CLOCK_REALTIME; or 0. */
static u64 date_of(const struct recorded_binaries *binaries, u64 time)
{
	struct clock_pair now;

	if (binaries->chosen_clock) {
		now.event_time = clock_now_ns(*binaries->chosen_clock);
		now.other_time = clock_now_ns(CLOCK_REALTIME);
	} else if (!event_clock__compare(CLOCK_REALTIME, &now)) {
		return 0;
	}
	return clock_pair__latest_at(now, time);
}

/* Whether it may have been written over in the time between being mapped and being opened by us. */
static bool may_be_overwritten(const struct recorded_binaries *binaries,
			       const struct mmap_record *mmap, u64 time, int fd,
			       const struct stat *status)
{
	autofree char *program = xasprintf("/proc/%d/exe", mmap->pid);
	u64 changed = timespec_ns(status->st_ctim), mapped;
	struct statx born;

	if (changed <= binaries->started || !status->st_nlink)
		return false;
	/* The kernel lets nobody write to a program that runs. */
	if (path_names_file(program, status))
		return false;
	/*
	 * A file's times lag the clock by up to a tick, so a change within one goes unseen. A time
	 * yet to come is by a file server's clock, and cannot be held against the mapping's.
	 */
	mapped = time ? date_of(binaries, time) : 0;
	if (mapped && changed <= clock_now_ns(CLOCK_REALTIME))
		return mapped < changed;
	/* One that was built during the recording has been written for that reason. */
	return statx(fd, "", AT_EMPTY_PATH, STATX_BTIME, &born) || !(born.stx_mask & STATX_BTIME) ||
	       timespec_ns((struct timespec){ born.stx_btime.tv_sec, born.stx_btime.tv_nsec }) <
		       binaries->started;
}

/* Lists a file that the record gives only the inode of. */
static void identify_by_inode(struct recorded_binaries *binaries, const struct mmap_record *mmap,
			      u64 time, struct seen_binary *seen)
{
	struct stat status;
	autoclose int fd = open_mapped_file(mmap, &status);
	autoelf struct elf_file *file = fd < 0 ? NULL : elf_file__from_fd(fd, mmap->path);

	if (file && may_be_overwritten(binaries, mmap, time, fd, &status)) {
		list_by_inode(binaries, mmap, file_id__lost());
	} else if (file) {
		/* A reader takes the first id that is listed for a path. */
		bool is_first = intern__find(&binaries->listed_paths, mmap->path,
					     strlen(mmap->path)) == NO_ID;

		*seen = (struct seen_binary){ file->build_id, elf_file__id(file),
					      timespec_ns(status.st_ctim) };
		if ((list_id(binaries, PERF_RECORD_MISC_USER, mmap->path, &file->build_id) &&
		     !is_first) ||
		    !file->build_id.size)
			list_by_inode(binaries, mmap, seen->id);
	}
}

/*
 * The same inode can come to hold another program, and its records then cannot be told apart. Only
 * the contents tell: "cp -p" keeps a file's date, and "go build" renews that of an unchanged one.
 */
static void check_unchanged(struct recorded_binaries *binaries, const struct mmap_record *mmap,
			    u64 time, struct seen_binary *seen)
{
	struct stat status;
	autoclose int fd = seen->changed_at ? open_mapped_file(mmap, &status) : -1;
	autoelf struct elf_file *file = NULL;

	if (fd < 0 || status.st_ino != mmap->inode ||
	    timespec_ns(status.st_ctim) == seen->changed_at)
		return;
	seen->changed_at = timespec_ns(status.st_ctim);
	file = elf_file__from_fd(fd, mmap->path);
	if (!file || !elf_file__has_id(file, &seen->id) ||
	    may_be_overwritten(binaries, mmap, time, fd, &status))
		list_by_inode(binaries, mmap, file_id__lost());
}

/* A twin of a binary taken before is listed, and cached, under the hash of its contents. */
static struct build_id id_among_twins(struct recorded_binaries *binaries,
				      const struct mmap_record *mmap, int fd)
{
	autoelf struct elf_file *file = elf_file__from_fd(fd, mmap->path);
	u64 key = hash_bytes(mmap->build_id.bytes, sizeof(mmap->build_id.bytes));
	u32 first = hashmap__get(&binaries->fingerprint_by_id, key, 0);
	u32 own = elf_symbols__fingerprint(file);
	struct build_id id = mmap->build_id;

	if (own && first == NO_ID) {
		hashmap__put(&binaries->fingerprint_by_id, key, 0, own);
	} else if (own && own != first) {
		autofree char *name = file_id__twin_name(mmap->path, &mmap->build_id);

		id = elf_file__file_id(file);
		list_id(binaries, PERF_RECORD_MISC_USER, name, &id);
	}
	return id;
}

static void copy_mapped_file(struct recorded_binaries *binaries, const struct mmap_record *mmap,
			     struct build_id id)
{
	struct mapped_file file = { mmap->path, mmap->build_id, mmap->inode,
				    mmap->inode_generation };
	struct stat status;
	STRBUF(key);
	int fd;

	strbuf__add(&key, id.bytes, sizeof(id.bytes));
	strbuf__add_str(&key, mmap->path);
	if (!id.size || (!binaries->copies.root && !binaries->held) ||
	    intern__find(&binaries->taken, key.data, key.len) != NO_ID)
		return;
	fd = open_mapped_file(mmap, &status);
	if (fd < 0)
		return;
	intern__add(&binaries->taken, key.data, key.len);
	if (mmap->build_id.size)
		id = id_among_twins(binaries, mmap, fd);
	if (binaries->held)
		held_files__add(binaries->held, file, fd);
	if (binaries->copies.root && loaded_image__has_status(&status) &&
	    buildid_cache__has(binaries->copies.root, &id, CACHE_ELF) &&
	    cache_copies__need(&binaries->copies, mmap->path, &id, 0))
		close(fd);
	else
		cache_copies__add_binary(&binaries->copies, mmap->path, &id, fd);
}

static void note_vdso(struct recorded_binaries *binaries, const char *name)
{
	autoelf struct elf_file *file = vdso__open_running(name);

	if (file && list_id(binaries, PERF_RECORD_MISC_USER, name, &file->build_id))
		cache_copies__add_bytes(&binaries->copies, name, &file->build_id, CACHE_VDSO,
					file->bytes, file->size);
}

static void note_in_kernel(struct recorded_binaries *binaries, const struct mmap_record *mmap)
{
	bool is_image = str_starts_with(mmap->path, KERNEL_NAME);

	/* Where the kernel's address is hidden, so are those of its symbols. */
	if (list_id(binaries, PERF_RECORD_MISC_KERNEL, is_image ? KERNEL_NAME : mmap->path,
		    &mmap->build_id) &&
	    is_image && mmap->start)
		cache_copies__add_kallsyms(&binaries->copies, KERNEL_NAME, &mmap->build_id);
}

static void note_jitdump(struct recorded_binaries *binaries, const struct mmap_record *mmap)
{
	struct stat status;
	int fd = binaries->copies.root ? open_mapped_file(mmap, &status) : -1;

	if (fd >= 0)
		jit_files__hold_dump(&binaries->jit, mmap, fd);
}

static const char *vdso_name(const struct mmap_record *mmap)
{
	if (!str_equal(mmap->path, VDSO_NAME))
		return NULL;
	return sizeof(void *) == sizeof(u64) && mmap->start <= UINT32_MAX ? VDSO32_NAME : VDSO_NAME;
}

static struct seen_binary note_new(struct recorded_binaries *binaries,
				   const struct mmap_record *mmap, u64 time)
{
	struct seen_binary seen = { mmap->build_id, mmap->build_id, 0 };

	if (vdso_name(mmap))
		note_vdso(binaries, vdso_name(mmap));
	else if (jitdump__is_path(mmap->path))
		note_jitdump(binaries, mmap);
	else if (mmap->build_id.size)
		list_id(binaries, PERF_RECORD_MISC_USER, mmap->path, &mmap->build_id);
	else if (mmap->path[0] == '/' && mmap->inode)
		identify_by_inode(binaries, mmap, time, &seen);
	return seen;
}

/* Lists it, and returns the id that the cache would keep it under; or none. */
static struct build_id list_mapping(struct recorded_binaries *binaries, u8 cpumode,
				    struct mmap_record *mmap, u64 time)
{
	const struct seen_binary *seen;
	STRBUF(key);
	u32 index;

	if (cpumode == PERF_RECORD_MISC_KERNEL) {
		note_in_kernel(binaries, mmap);
		return (struct build_id){ 0 };
	}
	if (mmap__is_anonymous(mmap)) {
		if (binaries->copies.root)
			jit_files__watch(&binaries->jit, mmap->pid);
		return (struct build_id){ 0 };
	}
	strbuf__add(&key, &mmap->build_id, sizeof(mmap->build_id));
	strbuf__add_u64(&key, mmap->inode);
	strbuf__add_u64(&key, mmap->inode_generation);
	strbuf__add_str(&key, vdso_name(mmap) ? vdso_name(mmap) : mmap->path);
	index = intern__add(&binaries->keys, key.data, key.len);
	if (index == binaries->seen.len)
		vec_push(&binaries->seen, note_new(binaries, mmap, time));
	else
		check_unchanged(binaries, mmap, time, &binaries->seen.items[index]);
	seen = &binaries->seen.items[index];
	mmap->build_id = seen->build_id;
	return seen->id;
}

/* A file that was gone at one mapping is tried again at the next. */
void recorded_binaries__note(struct recorded_binaries *binaries, u8 cpumode,
			     struct mmap_record *mmap, u64 time)
{
	struct build_id id = list_mapping(binaries, cpumode, mmap, time);

	copy_mapped_file(binaries, mmap, id);
}

void recorded_binaries__note_idle(struct recorded_binaries *binaries, u8 cpumode,
				  struct mmap_record *mmap)
{
	struct idle_mapping idle = { .id = list_mapping(binaries, cpumode, mmap, 0) };
	u32 path;

	if (!idle.id.size || !binaries->copies.root)
		return;
	path = intern__add_str(&binaries->idle_paths, mmap->path);
	idle.mmap = *mmap;
	idle.mmap.path = intern__bytes(&binaries->idle_paths, path);
	idle.next = hashmap__get(&binaries->first_idle_by_pid, (u32)mmap->pid, 0);
	hashmap__put(&binaries->first_idle_by_pid, (u32)mmap->pid, 0, (u32)binaries->idle.len);
	vec_push(&binaries->idle, idle);
}

void recorded_binaries__note_active(struct recorded_binaries *binaries, s32 pid)
{
	u32 index = hashmap__get(&binaries->first_idle_by_pid, (u32)pid, 0);

	if (likely(index == NO_ID))
		return;
	hashmap__remove(&binaries->first_idle_by_pid, (u32)pid, 0);
	for (; index != NO_ID; index = binaries->idle.items[index].next)
		copy_mapped_file(binaries, &binaries->idle.items[index].mmap,
				 binaries->idle.items[index].id);
}

void recorded_binaries__init(struct recorded_binaries *binaries, struct feature_set *features,
			     bool use_cache, struct steward *steward)
{
	*binaries = (struct recorded_binaries){ .features = features,
						.started = clock_now_ns(CLOCK_REALTIME) };
	cache_copies__init(&binaries->copies, use_cache, steward);
}

void recorded_binaries__finish(struct recorded_binaries *binaries)
{
	jit_files__store(&binaries->jit, &binaries->copies, binaries->features);
	cache_copies__finish(&binaries->copies);
}

void recorded_binaries__free(struct recorded_binaries *binaries)
{
	cache_copies__free(&binaries->copies);
	jit_files__free(&binaries->jit);
	anonymous_code__free(&binaries->anonymous);
	held_files__free(steal(binaries->held));
	intern__free(&binaries->keys);
	intern__free(&binaries->taken);
	hashmap__free(&binaries->fingerprint_by_id);
	intern__free(&binaries->listed);
	intern__free(&binaries->listed_paths);
	intern__free(&binaries->idle_paths);
	vec_free(&binaries->seen);
	vec_free(&binaries->idle);
	hashmap__free(&binaries->first_idle_by_pid);
}
