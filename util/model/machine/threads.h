/* The threads of a recording as they are at the current record. All zeroes is an empty table. */
#pragma once

#include "format/abi/record.h"
#include "model/machine/comms.h"
#include "model/machine/programs.h"
#include "model/machine/space.h"

struct process {
	struct address_space *space;
	u32 references;
	program_id program;
	enum language language; /* of the runtime that it loaded last */
};

enum presence {
	PRESENCE_UNKNOWN,
	PRESENCE_ON_CPU,
	PRESENCE_OFF_CPU
};

struct thread {
	s32 pid, tid;
	comm_id comm;
	/* Until it is named, it has a comm of its own, ":TID", which its first name replaces. */
	bool is_named;
	enum presence presence;
	u64 exit_number; /* 0 while it lives */
	struct process *process;
	/* The latest that was handed to other threads, and for how long it serves. */
	const struct thread_snapshot *snapshot;
	u64 snapshot_stamp;
};

/* Threads on several CPUs take turns in a recording. */
#define RECENT_THREADS 64

struct thread_table {
	VEC(struct thread *) slots;
	struct hashmap slot_by_tid;
	struct thread *recent[RECENT_THREADS]; /* by tid */
	int_vec exited_tids;		       /* a ring of the latest */
	u64 nr_exits;
	u32 nr_on_cpu;
	struct comm_table comms;
	struct program_table programs;
};

struct thread *threads__get_slowly(struct thread_table *table, s32 pid, s32 tid)
	__attribute__((returns_nonnull));

/* Finds or makes a thread. The pointer lasts until the next FORK or EXIT record. */
static inline struct thread *threads__get(struct thread_table *table, s32 pid, s32 tid)
{
	struct thread *recent = table->recent[(u32)tid % RECENT_THREADS];

	return likely(recent && recent->tid == tid && recent->pid == pid) ?
		       recent :
		       threads__get_slowly(table, pid, tid);
}

/* NULL if it is not known. */
struct thread *threads__find(const struct thread_table *table, s32 tid);
void threads__rename(struct thread_table *table, struct thread *thread, const char *name);
/* Without @inherits_maps the child starts with an empty address space. */
void threads__fork(struct thread_table *table, const struct task_record *task, bool inherits_maps);
void threads__exec(struct thread_table *table, struct thread *thread);
void threads__set_on_cpu(struct thread_table *table, struct thread *thread, bool is_on_cpu);
void threads__exit(struct thread_table *table, s32 tid);
void threads__forget_all(struct thread_table *table);
/* Keeps only the names that threads have now, under new ids. Returns the old table, to be freed. */
struct comm_table threads__renew_comms(struct thread_table *table);
void threads__free(struct thread_table *table);
