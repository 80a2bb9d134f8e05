/* How much of their time the samplers had a counter, when there are too few for all. */
#pragma once

#include "base/statistics/counts.h"
#include "capture/counters.h"
#include "cmd/record/sink.h"

#define BOTH_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* All zeroes is the start of a recording. */
struct multiplexing {
	VEC(struct timed_count) earlier; /* by descriptor, at the end of the previous file */
};

/* Whether the events compete for counters, or their times were asked for. */
bool multiplexing__is_watched(struct record_options *options);
/* At the end of a file: stores the shares in it, or for a pipe adds them to @records, and warns. */
void multiplexing__store(struct multiplexing *multiplexing, const struct counters *counters,
			 struct sink *sink, struct strbuf *records);
void multiplexing__free(struct multiplexing *multiplexing);
