/*
 * Who the scheduler's events are about. Unlike the machine's threads, a task is kept after its
 * death, a reused id makes a new one, and each CPU has an idle task of its own.
 */
#pragma once

#include "analysis/sched/tracepoints.h"
#include "model/machine/threads.h"

typedef u32 task_id;
/* Of a text that is safe to print. */
typedef u32 label_id;

struct task {
	s32 tid, pid;
	s32 parent; /* -1 if unknown */
	bool was_mentioned;
	bool has_exited;
	/* These follow its renames. */
	label_id name;
	label_id label;	       /* "name[tid]", or "name[tid/pid]" */
	label_id kernel_label; /* "name[tid]", by the name in the tracepoint */

	/* Private: what the labels were made from. */
	comm_id comm;
	char kernel_name[TASK_NAME_SIZE];
};

/* All zeroes but @threads is an empty table. */
struct task_table {
	const struct thread_table *threads;
	VEC(struct task) all; /* by task_id */
	struct hashmap living;
	struct intern_table labels;
	/* Other records have a PID namespace's ids, which say nothing of the tracepoints'. */
	bool ids_differ;
};

/* Finds or makes the task, and brings its name up to date. @name may be NULL. */
task_id tasks__mention(struct task_table *tasks, s32 tid, const char name[TASK_NAME_SIZE], u32 cpu);
/* Takes FORK and EXIT records. */
void tasks__apply(struct task_table *tasks, const struct record_header *record);
/* After its last switch: from now on its id stands for another task. */
void tasks__bury(struct task_table *tasks, task_id id);
void tasks__free(struct task_table *tasks);

/* The pointer lasts until the next task is made. */
static inline struct task *tasks__at(const struct task_table *tasks, task_id id)
{
	return &tasks->all.items[id];
}

static inline const char *tasks__text(const struct task_table *tasks, label_id label)
{
	return intern__bytes(&tasks->labels, label);
}

static inline bool task__is_idle(const struct task *task)
{
	return task->tid == 0;
}
