/* "perf stat record": saves the readings of a run. All zeroes is a recorder that has not started.
 */
#pragma once

#include "cmd/stat/counting.h"
#include "format/data/writer.h"

struct count_recorder {
	struct writer writer;
	struct feature_set features;
	VEC(struct timed_count)
	tool_totals; /* by event; a recording's readings are since the start */
	u64 latest_ns;
};

/* Call it once the counters are open. It gives the events their ids. */
struct error *count_recorder__start(struct count_recorder *recorder, struct counting *counting)
	__must_check;
struct error *count_recorder__add(struct count_recorder *recorder, const struct counting *counting,
				  const struct snapshot *now) __must_check;
/* Completes the file, if there is one, and frees the recorder. */
struct error *count_recorder__finish(struct count_recorder *recorder) __must_check;
