/* The events that are counted, and what is asked of the kernel for them. */
#pragma once

#include "capture/counters.h"
#include "cmd/stat/stat-options.h"

/* Adds the default events and those of -d. If none can follow a task, targets all CPUs. */
struct error *event_set__complete(struct stat_options *options) __must_check;
/*
 * For each event, the index of the one in whose row it is shown. A name that matched several PMUs,
 * such as all memory controllers, has one row; with --no-merge each gets a name of its own.
 */
void event_set__assign_rows(struct stat_options *options, u32_vec *rows);
/* Resolves the target and opens the events. @counters is to be closed even after an error. */
struct error *event_set__open(struct stat_options *options, int workload_pid,
			      struct counters *counters) __must_check;

/* Whether the kernel starts the counters by itself, when the command is executed. */
static inline bool event_set__starts_on_exec(const struct stat_options *options)
{
	return target__is_workload(&options->target) && !options->delay_ms;
}
