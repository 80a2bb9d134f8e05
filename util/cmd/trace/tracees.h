/* The traced threads that are alive, and their processes. All zeroes has none. */
#pragma once

#include "cmd/trace/descriptors.h"

struct traced_process {
	u32 nr_threads;
	bool is_32_bit; /* by its mappings, for samples without registers */
	struct descriptors descriptors;
};

enum call_state {
	CALL_NONE,
	CALL_HIDDEN, /* it is followed, but neither printed nor counted */
	CALL_ENTERED,
	CALL_ANNOUNCED, /* its entry has been printed */
};

struct tracee {
	s32 pid, tid;
	s32 cpu;    /* of its latest entry or exit */
	char *comm; /* safe to print */
	struct traced_process *process;

	enum call_state state;
	struct call call;
	u64 epoch;			   /* the follower's, when the call was entered */
	const struct syscall *early_texts; /* the call whose strings came before its entry */
	u32 summary_id;			   /* NO_ID until it is in the summary */
};

struct tracees {
	VEC(struct tracee *) all; /* in no order */
	struct hashmap by_tid;
	bool are_running; /* so /proc knows them */
};

static inline struct tracee *tracees__find(const struct tracees *tracees, s32 tid)
{
	u32 index = hashmap__get(&tracees->by_tid, (u32)tid, 0);

	return index == NO_ID ? NULL : tracees->all.items[index];
}

/*
 * Adds a thread whose id is not in use. It takes its name from its @parent, or if that is NULL and
 * it runs, from /proc. A new process starts with no descriptors known.
 */
struct tracee *tracees__add(struct tracees *tracees, s32 pid, s32 tid, const struct tracee *parent);
/* For a thread that takes over the unused id of its process by an exec. */
void tracees__make_leader(struct tracees *tracees, struct tracee *tracee);
void tracees__remove(struct tracees *tracees, struct tracee *tracee);
void tracees__free(struct tracees *tracees);

void tracee__rename(struct tracee *tracee, const char *name);
