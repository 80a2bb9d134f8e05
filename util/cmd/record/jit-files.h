/*
 * The perf-PID.map and jitdump files of recorded processes. They are held from the time that they
 * are known, and copied into the cache at the end, when they are longest. All zeroes is none.
 */
#pragma once

#include "binary/symbol/event-clock.h"
#include "cmd/record/cache-copies.h"
#include "format/data/features.h"

struct jit_process {
	s32 pid, inner_pid;
	u64 started;	 /* on CLOCK_REALTIME, or 0 */
	int private_tmp; /* or -1 */
	int map;	 /* or -1 */
	bool has_recorded_names;
};

struct held_jitdump {
	char *path, *listed_name;
	int fd;
};

struct jit_files {
	VEC(struct jit_process) processes;
	struct hashmap process_by_pid;
	VEC(struct held_jitdump) dumps;
	size_t nr_held;
	struct clock_pair first_reading;
};

/* For a process that has anonymous code. */
void jit_files__watch(struct jit_files *files, s32 pid);
/* For one whose names are among the records, so that its map needs no copy. */
void jit_files__leave_map(struct jit_files *files, s32 pid);
/* Takes ownership of @fd. */
void jit_files__hold_dump(struct jit_files *files, const struct mmap_record *mmap, int fd);
/* Copies them, and lists them among the build ids. */
void jit_files__store(struct jit_files *files, struct cache_copies *copies,
		      struct feature_set *features);
void jit_files__free(struct jit_files *files);
