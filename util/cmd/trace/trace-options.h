/* What "perf trace" was asked to do. */
#pragma once

#include "cmd/record/record-options.h"
#include "cmd/trace/selection.h"
#include "model/session/session-options.h"

struct trace_options {
	/* Of these: the command, the target, the call graph, inheritance and the rings' size. */
	struct record_options record;
	/* Of these: the recording to read in place of a live trace, and what names frames. */
	struct session_options session;
	/* -C. All CPUs are watched, since a call can end on another. */
	int_vec entry_cpus;
	int_vec ignored_pids;

	struct trace_selection selection;
	bool traces_calls;
	u64 least_duration; /* in nanoseconds; 0 for any */
	bool failures_only;
	u64 most_lines; /* 0 for no limit */

	const char *output; /* NULL for standard error */
	bool full_time, show_comm, show_cpu, show_duration, show_argument_names;
	bool kernel_frames_of_calls;
	u32 most_frames;
	bool insists_on_btf;

	bool summary_only, with_summary, errno_summary;
	bool total_summary;    /* one for all threads */
	u32 most_summary_rows; /* 0 for no limit */
};

static inline bool trace_options__are_live(const struct trace_options *options)
{
	return !options->session.input;
}

static inline bool trace_options__inherit(const struct trace_options *options)
{
	const struct target *target = &options->record.target;

	return !options->record.no_inherit && (target->pids.len || !target->tids.len);
}

/* Whether we see all that can close a traced process's descriptors. */
static inline bool trace_options__see_whole_processes(const struct trace_options *options)
{
	return !options->record.no_inherit && !options->record.target.tids.len;
}

static inline bool trace_options__watch_cpu(const struct trace_options *options, int cpu)
{
	return !options->entry_cpus.len || int_vec__contains(&options->entry_cpus, cpu);
}
