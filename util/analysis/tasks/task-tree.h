/* Every thread of a recording under the one that started it, also those that have exited. */
#pragma once

#include "model/session/session.h"

/* What a record said of a mapping, where the machine keeps only what names addresses. */
struct task_mapping {
	struct map map;
	const char *path;     /* safe to print */
	const char *identity; /* its inode, or the build id that the record has in its place */
	u32 protection, flags;
};

/* Other tasks are given by their index, or NO_ID. */
struct task {
	s32 pid, tid;
	comm_id comm; /* its last */
	u32 parent, first_child, next_sibling;
	u32 process; /* an index of the tree's spaces */
	bool has_fork, has_exited;
};

struct task_tree {
	VEC(struct task) tasks;		    /* the first is the idle task, and the first root */
	VEC(struct address_space *) spaces; /* of task_mappings, as each process ended */

	/* Private. */
	struct tool tool;
	bool with_mappings;
	struct hashmap task_by_tid;
	u64 latest_version;
	struct arena storage;
};

/* Runs the session. Free the tree even on failure. */
struct error *task_tree__collect(struct task_tree *tree, struct session *session,
				 bool with_mappings) __must_check;
void task_tree__free(struct task_tree *tree);

static inline const struct task_mapping *span__task_mapping(const struct span *span)
{
	return container_of(span->map, struct task_mapping, map);
}
