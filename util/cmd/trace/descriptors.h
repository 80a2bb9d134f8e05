/*
 * What a process's descriptors stand for. The trace is read later than it happens, so an answer
 * from /proc is used only for calls that start after it was read, and until the trace shows that
 * descriptor closed. All zeroes knows nothing.
 */
#pragma once

#include "cmd/trace/call.h"

struct descriptor {
	char *name; /* safe to print; or NULL */
	u64 valid_from;
	u64 last_lookup; /* asking again for a call before this time would not help it */
};

struct descriptors {
	VEC(struct descriptor) by_number;
	bool is_shared; /* with another process or an io_uring, so nothing is known */
};

/* Reads one descriptor, or all, from /proc. Whatever closes them must be traced already. */
void descriptors__look_up(struct descriptors *descriptors, int tid, int fd);
void descriptors__look_up_all(struct descriptors *descriptors, int tid);

/* Names the call's descriptors, and forgets those that it closes. Its signature must be loaded. */
void descriptors__enter(struct descriptors *descriptors, int tid, struct call *call);
/* Learns of the descriptor that a call returned. */
void descriptors__leave(struct descriptors *descriptors, const struct call *call, s64 result);

/* For a child that is forked at @time. @copy must be empty. */
void descriptors__copy(struct descriptors *copy, const struct descriptors *original, u64 time);
/* Frees the names. It can be used again. */
void descriptors__forget(struct descriptors *descriptors);
