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
	WAIT_MARK_WOKEN,	  /* the value is its id in the first pid namespace */
	WAIT_MARK_GLOBAL_ID,	  /* likewise, and @tid is its id in ours */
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

static inline void wait_mark__add_record(struct strbuf *records, struct mark_record record)
{
	record.header = (struct record_header){ RECORD_WAIT_MARK, 0, sizeof(record) };
	strbuf__add(records, &record, sizeof(record));
}

/* More fields may follow, by name. */
#define wait_mark__add(records, kind, when, ...) \
	wait_mark__add_record(records,           \
			      (struct mark_record){ .mark = (kind), .time = (when), __VA_ARGS__ })
