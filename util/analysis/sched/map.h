/* perf sched map: a line for each switch, with a column for what each CPU runs. */
#pragma once

#include "base/output.h"
#include "model/session/session.h"

/* An empty list chooses all to show, and none to colour. */
struct map_options {
	bool compact; /* a CPU gets its column at its first switch */
	int_vec cpus, colored_cpus, colored_tids;
	str_vec task_names;
	bool fuzzy_names;
};

struct error *sched_map__print(struct session *session, const struct map_options *options,
			       struct output *out) __must_check;
void map_options__free(struct map_options *options);
