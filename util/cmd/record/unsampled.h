/*
 * A new thread's first sample is due only after a whole period of its own CPU time. At a low rate
 * short commands end before that, and a script that does nothing but start them would look idle.
 * The event still counts their time, so that becomes the samples of a made-up process.
 * All zeroes has seen nothing.
 */
#pragma once

#include "cmd/record/collector.h"

struct unsampled_time {
	/* Private. */
	struct hashmap birth_by_tid; /* in microseconds, modulo 2^31 */
	u64 accounted_ns;	     /* by samples, ours too once they are followed */
	u64 most_missed_ns;	     /* by the threads that have ended, and not yet made up for */
	u64 next_reading_ns;
};

/* Takes the records from @start on. */
void unsampled_time__follow(struct unsampled_time *unsampled, const struct collector *collector,
			    const struct strbuf *batch, size_t start);
/* Appends samples for what was missed: now and then, and always @at_end of a piece. */
void unsampled_time__make_up(struct unsampled_time *unsampled, struct collector *collector,
			     bool at_end, struct strbuf *batch);
void unsampled_time__free(struct unsampled_time *unsampled);
