/* The traced threads that are alive, and their processes. All zeroes has none. */
#pragma once

#include "trace/descriptors.h"

struct process {
	u32 nr_threads;
	struct descriptors descriptors;
};

enum call_state {
	CALL_NONE,
	CALL_HIDDEN, /* it is followed, but neither printed nor counted */
	CALL_ENTERED,
	CALL_ANNOUNCED, /* its entry has been printed */
};

struct task {
	s32 pid, tid;
	char *comm; /* safe to print */
	struct process *process;

	enum call_state state;
	struct call call;
	u64 epoch;			   /* the follower's, when the call was entered */
	const struct syscall *early_texts; /* the call whose strings came before its entry */
	u32 summary_id;			   /* NO_ID until it is in the summary */
};

struct tasks {
	VEC(struct task *) all; /* in no order */
	struct hashmap by_tid;
};

static inline struct task *tasks__find(const struct tasks *tasks, s32 tid)
{
	u32 index = hashmap__get(&tasks->by_tid, (u32)tid, 0);

	return index == NO_ID ? NULL : tasks->all.items[index];
}

/*
 * Adds a thread whose id is not in use. It takes its name from its @parent, or if that is NULL from
 * /proc. A new process starts with no descriptors known.
 */
struct task *tasks__add(struct tasks *tasks, s32 pid, s32 tid, const struct task *parent);
/* For a thread that takes over the unused id of its process by an exec. */
void tasks__make_leader(struct tasks *tasks, struct task *task);
void tasks__remove(struct tasks *tasks, struct task *task);
void tasks__free(struct tasks *tasks);

void task__rename(struct task *task, const char *name);
