/* What "perf trace" was asked to do. */
#pragma once

#include "cmd/trace/selection.h"
#include "format/event/target.h"

struct trace_options {
	char *const *command; /* or NULL */
	struct target target;
	/* -C. All CPUs are watched, since a call can end on another. */
	int_vec entry_cpus;
	int_vec ignored_pids;
	bool no_inherit;
	size_t ring_size; /* in bytes; 0 if not given */

	struct selection selection;
	u64 least_duration; /* in nanoseconds; 0 for any */
	bool failures_only;
	u64 most_lines; /* 0 for no limit */

	const char *output; /* NULL for standard error */
	bool full_time, show_comm;
	bool summary_only, with_summary, errno_summary;
};

static inline bool trace_options__inherit(const struct trace_options *options)
{
	return !options->no_inherit && (options->target.pids.len || !options->target.tids.len);
}

/* Whether we see all that can close a traced process's descriptors. */
static inline bool trace_options__see_whole_processes(const struct trace_options *options)
{
	return !options->no_inherit && !options->target.tids.len;
}
