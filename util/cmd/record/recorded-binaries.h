/*
 * The binaries that a recording names: lists their build ids for its header, and copies each into
 * the build-id cache. A file is opened when it is first seen mapped, and copied on a thread of its
 * own.
 */
#pragma once

#include "binary/symbol/held-files.h"
#include "cmd/record/anonymous-code.h"
#include "cmd/record/jit-files.h"

struct seen_binary {
	struct build_id build_id;
	struct build_id id; /* that the cache keeps it under */
	u64 changed_at;	    /* of a file that the kernel gave no build id for; else 0 */
};

/* A mapping whose file is copied only if its process turns out to run. */
struct idle_mapping {
	struct mmap_record mmap;
	struct build_id id;
	u32 next; /* of the same process, or NO_ID */
};

struct recorded_binaries {
	struct feature_set *features;
	u64 started;		       /* on CLOCK_REALTIME */
	const clockid_t *chosen_clock; /* of the events, unless they have the kernel's default */
	struct intern_table keys;      /* paths with their build id or inode */
	VEC(struct seen_binary) seen;  /* in step with keys */
	struct intern_table listed;    /* paths with their build id */
	struct intern_table listed_paths;
	struct intern_table taken;	  /* ids with their path, once the file was opened */
	struct hashmap fingerprint_by_id; /* of the symbols of the first file with a build id */
	VEC(struct idle_mapping) idle;
	struct intern_table idle_paths;
	struct hashmap first_idle_by_pid;
	struct cache_copies copies;
	struct jit_files jit;
	struct anonymous_code anonymous;
	struct held_files *held; /* owned; set it if a thread unwinds */
};

void recorded_binaries__init(struct recorded_binaries *binaries, struct feature_set *features,
			     bool use_cache, struct steward *steward);
/*
 * Notes mapped code, and fills in its build id if the record lacks one and it is found. @time is
 * the record's, or 0.
 */
void recorded_binaries__note(struct recorded_binaries *binaries, u8 cpumode,
			     struct mmap_record *mmap, u64 time);
/* Likewise for one of all the machine's mappings: it is copied only once its process is active. */
void recorded_binaries__note_idle(struct recorded_binaries *binaries, u8 cpumode,
				  struct mmap_record *mmap);
/* Says that a process was sampled, or forked a child that has its mappings. */
void recorded_binaries__note_active(struct recorded_binaries *binaries, s32 pid);
/* Adds the files of JITs to the features, waits for the copies, and warns if one failed. */
void recorded_binaries__finish(struct recorded_binaries *binaries);
void recorded_binaries__free(struct recorded_binaries *binaries);
