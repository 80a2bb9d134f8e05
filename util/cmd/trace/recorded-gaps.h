/*
 * The spans of time in which a recording may lack events. The kernel reports a loss only when it
 * ends, after other CPUs' events from that span, so they are found in a pass of their own.
 */
#pragma once

#include "model/session/session-options.h"

struct gap {
	u64 since, until; /* what is missing lies after the first, and up to the second */
};

typedef VEC(struct gap) gap_list;

/* Lists them by their starts. The input must be one that can be read twice. */
void recorded_gaps__find(const struct session_options *options, gap_list *gaps);
