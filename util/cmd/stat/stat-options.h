/* What to count and how to show it. All zeroes and a command is a plain "perf stat COMMAND". */
#pragma once

#include "format/event/evlist.h"
#include "format/event/target.h"

enum aggregation {
	AGGREGATE_ALL,
	AGGREGATE_CPU,
	AGGREGATE_CORE,
	AGGREGATE_DIE,
	AGGREGATE_SOCKET,
	AGGREGATE_NODE,
	AGGREGATE_THREAD,
};

struct stat_options {
	char *const *command; /* or NULL */
	struct target target;
	const char *cpu_list; /* target.chosen_cpus as typed, for the title */

	struct evlist evlist;
	str_vec metric_names;
	int detail; /* the number of -d */
	bool no_events, one_group, no_inherit, all_user, all_kernel;
	bool metric_no_group, metric_no_merge;

	u32 repeat; /* 0 and 1 are both a single run */
	bool forever;
	int delay_ms; /* negative: until the control channel enables the events */
	u32 interval_ms, interval_count, timeout_ms;
	const char *pre_command, *post_command;
	const char *control; /* as for control__open() */
	bool sync;

	enum aggregation aggregation;
	const char *separator; /* for CSV, or NULL */
	bool json, metric_only, no_merge, no_scale, no_big_num;
	bool run_table, summary, no_csv_summary, interval_clear;
	const char *output; /* or NULL for the descriptor */
	int output_fd;
	bool append, quiet;
	int verbose;
};

/* Refuses options that contradict each other. */
struct error *stat_options__check(const struct stat_options *options) __must_check;
void stat_options__free(struct stat_options *options);
