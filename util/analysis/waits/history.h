/* What each thread of a recording did, wait by wait. */
#pragma once

#include "analysis/waits/places.h"
#include "model/session/session.h"

enum wait_kind {
	WAIT_UNKNOWN,
	WAIT_LOCK,
	WAIT_TIMER,
	WAIT_DISK,
	WAIT_NETWORK,
	WAIT_FILE,
	WAIT_PIPE,
	WAIT_SOCKET,
	WAIT_THREAD_END,
	WAIT_CHILD,
	WAIT_CALL, /* any other, known by its system call */
	WAIT_CPU,
};

/* Many waits share one. Texts are those of the places, and may be empty. */
struct wait_reason {
	u32 kind;
	u32 place;
	u32 call, object; /* texts */
	u32 process;	  /* the pid whose own futex the object is, or 0 */
	u32 program;	  /* in whose addresses a futex lies, or 0 */
	u32 waker_kind;
	u32 waker_place;
	u32 stranger; /* the name of a waker that is not recorded */
	u32 never_ended;
};

struct wait_span {
	u64 start, end;
	u32 reason;
	u32 waker; /* a thread, or NO_ID */
};

/* Waits below the recording's threshold, which have no times of their own. */
struct summed_waits {
	struct wait_span span; /* as long as all of them */
	u32 count;
};

struct cpu_sample {
	u64 time, period;
	u32 place;
};

struct program_run {
	u64 since;
	program_id program;
	comm_id process_comm;
};

struct thread_history {
	s32 pid, tid;
	comm_id comm;
	u32 parent; /* that was seen to start it at @first, or NO_ID */
	u64 first, last;
	u64 time[STATE_UNKNOWN + 1];
	u64 sampled_time;
	/* These are in time order. */
	VEC(struct wait_span) spans;
	VEC(struct cpu_sample) samples;
	VEC(struct program_run) programs;
	VEC(struct summed_waits) sums;
};

struct wait_history {
	struct session *session;
	VEC(struct thread_history) threads;
	struct code_places places;
	struct intern_table reasons;
	u64 first, last;
	bool has_wakers, has_sums;

	/* Private. */
	struct tool tool;
	struct hashmap thread_by_tid;
};

/* The session must outlive it. Free it even if this fails. */
struct error *wait_history__read(struct wait_history *history, struct session *session)
	__must_check;
/* "cc1 parse.c" for a program with arguments, and else its command's name. */
const char *wait_history__title(const struct wait_history *history, const struct program_run *run);
/* Of its process if it is the main thread, and else its own name. */
const char *wait_history__thread_name(const struct wait_history *history, u32 thread);
void wait_history__free(struct wait_history *history);

static inline const struct wait_reason *wait_history__reason(const struct wait_history *history,
							     const struct wait_span *span)
{
	return intern__bytes(&history->reasons, span->reason);
}

static inline const struct code_place *wait_history__place(const struct wait_history *history,
							   u32 place)
{
	return &history->places.all.items[place];
}

/* A sleep, or a wait that ran out of time. One for a mutex goes on after that. */
bool wait_reason__is_timed(const struct wait_history *history, const struct wait_reason *reason);

static inline bool wait_reason__has_same_object(const struct wait_reason *a,
						const struct wait_reason *b)
{
	return a->object == b->object && a->process == b->process && a->program == b->program;
}

static inline u64 wait_span__length(const struct wait_span *span)
{
	return span->end - span->start;
}

/* How many of its spans end no later than @time. */
size_t thread_history__spans_until(const struct thread_history *thread, u64 time);
