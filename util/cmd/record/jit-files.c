#include "cmd/record/jit-files.h"

#include <sys/resource.h>

#include "base/mapping.h"
#include "base/process.h"
#include "binary/symbol/buildid-cache.h"
#include "binary/symbol/file-id.h"

/* A file's date is coarse, and the clock may have been set. */
#define DATE_SLACK_NS NSEC_PER_SEC

/* The maps of further processes are looked for in our own /tmp at the end. */
static bool may_hold_more(const struct jit_files *files)
{
	struct rlimit descriptors;

	return getrlimit(RLIMIT_NOFILE, &descriptors) == 0 &&
	       files->nr_held < descriptors.rlim_cur / 4;
}

void jit_files__watch(struct jit_files *files, s32 pid)
{
	struct jit_process process = { pid, pid, 0, -1, -1, false };

	if (hashmap__get(&files->process_by_pid, (u32)pid, 0) != NO_ID)
		return;
	process.started = process__start_time(pid);
	if (may_hold_more(files)) {
		process.inner_pid = process__inner_pid(pid);
		process.private_tmp = process__open_private_tmp(pid);
		process.map = jit_map__open(process.private_tmp, process.inner_pid);
		if (process.map < 0)
			process.map = jit_map__open_unlinked(pid, process.inner_pid);
		files->nr_held += (process.private_tmp >= 0) + (process.map >= 0);
	}
	hashmap__put(&files->process_by_pid, (u32)pid, 0, (u32)files->processes.len);
	vec_push(&files->processes, process);
}

void jit_files__leave_map(struct jit_files *files, s32 pid)
{
	u32 index = hashmap__get(&files->process_by_pid, (u32)pid, 0);
	struct jit_process *process = index == NO_ID ? NULL : &files->processes.items[index];

	if (!process)
		return;
	process->has_recorded_names = true;
	files->nr_held -= (process->private_tmp >= 0) + (process->map >= 0);
	close_descriptor(&process->private_tmp);
	close_descriptor(&process->map);
	process->private_tmp = process->map = -1;
}

void jit_files__hold_dump(struct jit_files *files, const struct mmap_record *mmap, int fd)
{
	if (!may_hold_more(files)) {
		close(fd);
		return;
	}
	if (!files->dumps.len)
		event_clock__compare(CLOCK_MONOTONIC, &files->first_reading);
	files->nr_held++;
	vec_push(&files->dumps,
		 { xstrdup(mmap->path),
		   file_id__listed_name(mmap->path, mmap->inode, mmap->inode_generation), fd });
}

static void list(struct feature_set *features, const char *name, struct build_id id)
{
	record__add_build_id(features__extend(features, FEATURE_BUILD_ID), 0,
			     &(struct build_id_record){ -1, PERF_RECORD_MISC_USER, id, name });
}

/* Returns the id of what the file holds by now; none if it is empty. */
static struct build_id copy_so_far(struct cache_copies *copies, const char *path, const char *kind,
				   int fd)
{
	__cleanup(mapping__close) struct mapping contents = { 0 };
	struct build_id id = { 0 };

	error__free(mapping__open(&contents, fd));
	if (contents.bytes) {
		id = file_id__of(contents.bytes, contents.size);
		cache_copies__add_bytes(copies, path, &id, kind, contents.bytes, contents.size);
	}
	return id;
}

static void store_map(const struct jit_process *process, struct cache_copies *copies,
		      struct feature_set *features)
{
	autofree char *path = xasprintf("/tmp/perf-%d.map", process->pid);
	autoclose int latest = jit_map__open(process->private_tmp, process->inner_pid);
	int fd = latest >= 0 ? latest : process->map;
	struct build_id id = file_id__lost();
	struct stat status;

	if (process->has_recorded_names || fd < 0 || fstat(fd, &status))
		return;
	if (timespec_ns(status.st_mtim) + DATE_SLACK_NS >= process->started)
		id = copy_so_far(copies, path, CACHE_JIT_MAP, fd);
	if (id.size)
		list(features, path, id);
}

void jit_files__store(struct jit_files *files, struct cache_copies *copies,
		      struct feature_set *features)
{
	struct clock_pair last_reading;
	STRBUF(readings);

	if (!copies->root)
		return;
	if (files->dumps.len && event_clock__compare(CLOCK_MONOTONIC, &last_reading))
		clock_pairs__format(files->first_reading.event_time ? files->first_reading :
								      last_reading,
				    last_reading, &readings);
	vec_for_each(process, &files->processes)
		store_map(process, copies, features);
	vec_for_each(dump, &files->dumps) {
		struct build_id id = copy_so_far(copies, dump->path, CACHE_JITDUMP, dump->fd);

		if (!id.size)
			continue;
		list(features, dump->listed_name, id);
		if (readings.len)
			cache_copies__add_bytes(copies, dump->path, &id, CACHE_JIT_CLOCK,
						readings.data, readings.len);
	}
}

void jit_files__free(struct jit_files *files)
{
	vec_for_each(process, &files->processes) {
		close_descriptor(&process->private_tmp);
		close_descriptor(&process->map);
	}
	vec_for_each(dump, &files->dumps) {
		close(dump->fd);
		free(dump->path);
		free(dump->listed_name);
	}
	vec_free(&files->processes);
	vec_free(&files->dumps);
	hashmap__free(&files->process_by_pid);
}
