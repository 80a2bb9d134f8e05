/* Tells a program's own code, moved onto huge pages, from a JIT's. All zeroes knows no process. */
#pragma once

#include "base/hashmap.h"
#include "capture/process-maps.h"

struct file_code {
	u64 start, end;
	u32 next; /* of the same process, or NO_ID */
	bool is_unloaded;
};

struct anonymous_code {
	VEC(struct file_code) code;
	struct hashmap first_code_by_pid;
	struct process_maps maps; /* of the process that is being listed, once they are needed */
	s32 listed_pid;
	u64 listed_start;
};

/* For each mapping of code that the kernel reports. Returns MAPPING_IS_* flags to add, or 0. */
u32 anonymous_code__judge(struct anonymous_code *state, const struct mmap_record *mmap);
/* For each that /proc lists: turns moved code back into its file, until the next call. */
void anonymous_code__restore(struct anonymous_code *state, struct mmap_record *mmap);
void anonymous_code__free(struct anonymous_code *state);
