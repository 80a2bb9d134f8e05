/* Why a thread waited, as the raw data of a sample of offcpu-time holds it. */
#pragma once

#include "format/abi/sample.h"

/* Recordings store the numbers of both, so they never change. */
enum waker_kind {
	WAKER_UNKNOWN,
	WAKER_THREAD,
	WAKER_TIMER,
	WAKER_DISK,
	WAKER_NETWORK,
	WAKER_INTERRUPT, /* any other */
	NR_WAKER_KINDS
};

enum waited_object {
	OBJECT_UNKNOWN,
	OBJECT_FUTEX,
	OBJECT_DESCRIPTOR, /* of none of the next three kinds, or of an unknown one */
	OBJECT_FILE,
	OBJECT_PIPE,
	OBJECT_SOCKET,
	OBJECT_THREAD, /* its end */
	OBJECT_CHILD,
	NR_WAITED_OBJECTS
};

/*
 * When a sum's waits were. All of a thread's sums in one window have the same. Spread evenly over
 * any part of it, less the slack, they come to no more than the thread waited in that part.
 */
struct wait_window {
	u64 ago; /* from its end to the sample's time */
	u32 length, slack;
};

/* No string is NULL, and none is safe to print. */
struct wait_cause {
	enum waker_kind waker;
	enum waited_object object;
	bool goes_on;		   /* in the thread's next sample, if there is one */
	bool is_shared;		   /* a futex that other processes may have too */
	struct wait_window window; /* of a sum */
	u32 summed;	  /* how many short waits the sample stands for; 0 for one real wait */
	s32 pid, tid;	  /* of a waking thread */
	u32 chain_length; /* of its user half, from PERF_CONTEXT_USER on; or 0 */
	const unaligned_u64 *chain;
	const char *call;	 /* the system call that waited */
	const char *object_name; /* a symbol or an address; a path, "pipe:[7]" or "fd 3" */
	const char *waker_name;	 /* of a thread that the recording does not have */
};

#define NO_WAIT_CAUSE ((struct wait_cause){ .call = "", .object_name = "", .waker_name = "" })

/* Appends a sample's field of raw data. */
void wait_cause__encode(const struct wait_cause *cause, struct strbuf *out);
/* It points into the sample. All is unknown if that has none, or a damaged one. */
struct wait_cause wait_cause__decode(const struct sample *sample);
/* When a wait began, or the window of a sum. */
u64 wait_sample__start(const struct sample *sample);
/* "unknown", "thread", "timer", "disk", "network" or "interrupt". */
const char *waker_kind__name(enum waker_kind kind);
