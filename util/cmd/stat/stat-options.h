/* What to count and how to show it. All zeroes and a command is a plain "perf stat COMMAND". */
#pragma once

#include "format/event/evlist.h"
#include "format/event/target.h"

enum aggregation {
	AGGREGATE_ALL,
	AGGREGATE_CPU,
	AGGREGATE_CORE,
	AGGREGATE_CLUSTER,
	AGGREGATE_CACHE,
	AGGREGATE_DIE,
	AGGREGATE_SOCKET,
	AGGREGATE_NODE,
	AGGREGATE_THREAD,
};

/* "cpu", "core" and so on, as --per- and JSON have them; NULL for AGGREGATE_ALL. */
const char *aggregation__name(enum aggregation aggregation);

/* Whether a scope is several CPUs. */
static inline bool aggregation__joins_cpus(enum aggregation aggregation)
{
	return aggregation >= AGGREGATE_CORE && aggregation <= AGGREGATE_NODE;
}

struct stat_options {
	char *const *command; /* or NULL */
	struct target target;
	const char *cpu_list; /* target.chosen_cpus as typed, for the title */

	struct evlist evlist;
	str_vec metric_names;
	u32 top_down_level;  /* or 0 */
	str_vec each_cgroup; /* every event is counted in each of these */
	int detail;	     /* the number of -d */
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
	u32 cache_level;       /* for AGGREGATE_CACHE; 0 for the last */
	const char *separator; /* for CSV, or NULL */
	bool json, metric_only, no_merge, no_scale, no_big_num, hide_zeroes;
	bool run_table, summary, no_csv_summary, interval_clear;
	const char *output; /* or NULL for the descriptor */
	int output_fd;
	const char *recording; /* where "stat record" saves the counts, or NULL */
	bool append, quiet;
	int verbose;
};

static inline bool stat_options__record_to_stdout(const struct stat_options *options)
{
	return options->recording && strcmp(options->recording, "-") == 0;
}

/* Refuses options that contradict each other. */
struct error *stat_options__check(const struct stat_options *options) __must_check;
/* Only those that say how to print. */
struct error *stat_options__check_layout(const struct stat_options *options) __must_check;
void stat_options__free(struct stat_options *options);
