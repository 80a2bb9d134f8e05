/* What a live trace and that of a recording share: a session, whose tool is the follower. */
#pragma once

#include "cmd/trace/follower.h"

/* It must not move. The owner opens the session and describes the events. */
struct trace_run {
	const struct trace_options *options;
	struct syscall_table syscalls;
	struct call_events events;
	struct session session;
	struct follower follower;
	struct output output;
};

/* On one that is all zeroes. Free it even if this fails. */
struct error *trace_run__init(struct trace_run *run, const struct trace_options *options)
	__must_check;
/* Once the events are described: opens the output, and readies the follower. */
struct error *trace_run__start(struct trace_run *run) __must_check;
/* If the options ask for one. */
void trace_run__print_summary(struct trace_run *run);
struct error *trace_run__close_output(struct trace_run *run) __must_check;
void trace_run__free(struct trace_run *run);
