/* How much of their time the samplers had a counter, when there are too few for all. */
#pragma once

#include "base/statistics/counts.h"
#include "capture/counters.h"
#include "cmd/record/sink.h"

#define BOTH_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* By descriptor. */
typedef VEC(struct timed_count) turn_readings;

/* Whether the events compete for counters, or their times were asked for. */
bool multiplexing__is_watched(struct record_options *options);
/*
 * At the end of a file: stores the shares in it, or for a pipe adds them to @records, and warns.
 * @previous keeps the readings from one file to the next, and starts empty.
 */
void multiplexing__store(turn_readings *previous, const struct counters *counters,
			 struct sink *sink, struct strbuf *records);
