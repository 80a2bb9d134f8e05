/* What the recorder tells the pairing of switches, among the records so that it keeps its place. */
#pragma once

#include "base/strbuf.h"
#include "format/abi/record.h"

enum wait_mark {
	WAIT_MARK_TICK,	  /* the time now: long waits are written up to here */
	WAIT_MARK_RESUME, /* time counts from here on; it does not at first */
	WAIT_MARK_PAUSE,
	WAIT_MARK_GAP_START, /* records may be missing from here on; gaps may overlap */
	WAIT_MARK_GAP_END,
	WAIT_MARK_FLUSH,	/* the file ends, so all that is pending is written */
	WAIT_MARK_WAKEUPS_LOST, /* at both ends of a span in which some may be missing */
	WAIT_MARK_POLLED,	/* a poll of /proc has ended; the value is the time of its start */

	/* These are about one thread. */
	WAIT_MARK_WOKEN, /* the value is its id in the first pid namespace */
	/* These three come just before, with the same value. @pid and @tid are the waker's. */
	WAIT_MARK_WAKING,
	WAIT_MARK_INTERRUPT,   /* the kernel's chain follows */
	WAIT_MARK_WAKER_STACK, /* a sample follows */
	WAIT_MARK_READ, /* /proc has been read since the value; a struct waiting_call follows */
	WAIT_MARK_GLOBAL_ID, /* the value is its id in the first pid namespace, and @tid in ours */
	WAIT_MARK_FOUND_RUNNABLE, /* it runs or could, and we may not have seen it before */
	WAIT_MARK_SEEN_RUNNABLE,
	WAIT_MARK_SEEN_ASLEEP,
	WAIT_MARK_DELAY, /* the value is the time that it has waited for CPUs in all its life */
};

struct mark_record {
	struct record_header header;
	u64 mark, time, value;
	s32 pid, tid;
} __unaligned;

/* In a sample made from /proc: it only gives a stack to a wait that is open, once that is READ. */
#define MISC_ONLY_STACK (1 << 10)

/* @size is a multiple of 8. */
static inline void wait_mark__add_record(struct strbuf *records, struct mark_record record,
					 const void *following, size_t size)
{
	record.header = (struct record_header){ RECORD_WAIT_MARK, 0, (u16)(sizeof(record) + size) };
	strbuf__add(records, &record, sizeof(record));
	strbuf__add(records, following, size);
}

/* More fields may follow, by name. */
#define wait_mark__add(records, kind, when, ...)                                                   \
	wait_mark__add_record(records,                                                             \
			      (struct mark_record){ .mark = (kind), .time = (when), __VA_ARGS__ }, \
			      NULL, 0)
