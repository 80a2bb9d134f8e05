/* The events that are counted, and what is asked of the kernel for them. */
#pragma once

#include "capture/counters.h"
#include "stat/stat-options.h"

/* Adds the default events if there are none, and those of -d. */
struct error *event_set__complete(struct stat_options *options) __must_check;
/* Resolves the target and opens the events. @counters is to be closed even after an error. */
struct error *event_set__open(struct stat_options *options, int workload_pid,
			      struct counters *counters) __must_check;

/* Whether the kernel starts the counters by itself, when the command is executed. */
static inline bool event_set__starts_on_exec(const struct stat_options *options)
{
	return target__is_workload(&options->target) && !options->delay_ms;
}
