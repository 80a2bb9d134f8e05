#include "base/log.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/config.h"
#include "cmd/stat/replay.h"
#include "cmd/stat/series.h"
#include "format/data/default-path.h"
#include "format/event/cgroup.h"
#include "format/event/parse.h"

/* Options that are settled after parsing. */
struct stat_flags {
	bool per[AGGREGATE_THREAD + 1];
	u32 cache_level;
	enum tristate big_num, metric_only;
	bool big_num_by_default, scale, top_down;
	bool reports; /* the subcommand is report */
};

static struct error *option_per_cache(void *target, const char *argument)
{
	const u64 highest_level = 9;
	struct stat_flags *flags = target;
	u64 level = 0;

	if (argument && (!parse_u64(argument + (*argument == 'L' || *argument == 'l'), &level) ||
			 !level || level > highest_level))
		return error__new("expected a level such as L2, not '%s'", argument);
	flags->per[AGGREGATE_CACHE] = true;
	flags->cache_level = (u32)level;
	return NULL;
}

// clang-format off
#define OPTIONS_LAYOUT(stat, flags) \
	OPT_FLAG('A', "no-aggr", &(flags)->per[AGGREGATE_CPU], "a row for each CPU"), \
	OPT_FLAG(0, "per-core", &(flags)->per[AGGREGATE_CORE], "a row for each core"), \
	OPT_FLAG(0, "per-cluster", &(flags)->per[AGGREGATE_CLUSTER], "a row for each cluster of cores"), \
	OPT_CALLBACK(0, "per-cache", flags, "[level]", "a row for each cache of the last level, or of one such as L2", option_per_cache), \
	OPT_FLAG(0, "per-die", &(flags)->per[AGGREGATE_DIE], "a row for each die"), \
	OPT_FLAG(0, "per-socket", &(flags)->per[AGGREGATE_SOCKET], "a row for each socket"), \
	OPT_FLAG(0, "per-node", &(flags)->per[AGGREGATE_NODE], "a row for each NUMA node"), \
	OPT_FLAG(0, "per-thread", &(flags)->per[AGGREGATE_THREAD], "a row for each thread"), \
	OPT_FLAG(0, "scale", &(flags)->scale, "estimate for the time a counter was switched out (--no-scale: do not)"), \
	OPT_STRING('x', "field-separator", &(stat)->separator, "separator", "print CSV"), \
	OPT_FLAG('j', "json-output", &(stat)->json, "print a JSON object for each row"), \
	OPT_TRISTATE(0, "metric-only", &(flags)->metric_only, "print the metrics without the counts"), \
	OPT_FLAG(0, "hide-zero-events", &(stat)->hide_zeroes, "leave out the rows whose count is 0"), \
	OPT_TRISTATE('B', "big-num", &(flags)->big_num, "group digits as the locale does (--no-big-num: do not)"), \
	OPT_INT(0, "log-fd", &(stat)->output_fd, "fd", "print to this descriptor")
// clang-format on

static struct error *settle_layout(struct stat_options *stat, const struct stat_flags *flags)
{
	for (size_t kind = 0; kind < ARRAY_SIZE(flags->per); kind++) {
		if (flags->per[kind] && stat->aggregation)
			return error__new("choose one of -A and the --per options");
		if (flags->per[kind])
			stat->aggregation = kind;
	}
	if (stat->output && stat->output_fd != STDERR_FILENO)
		return error__new("-o cannot be used with --log-fd");
	if (stat->separator && flags->big_num == TRISTATE_YES)
		return error__new("-B cannot be used with -x");
	if (stat->separator && str_equal(stat->separator, "\\t"))
		stat->separator = "\t";
	stat->no_big_num = !tristate_or(flags->big_num, flags->big_num_by_default);
	stat->no_scale = !flags->scale;
	stat->cache_level = flags->cache_level;
	stat->metric_only = tristate_or(flags->metric_only, flags->top_down);
	return stat_options__check_layout(stat);
}

static struct error *settle(struct stat_options *stat, const struct stat_flags *flags)
{
	TRY(settle_layout(stat, flags));
	if (flags->top_down && !stat->top_down_level)
		stat->top_down_level = 1;
	stat->forever = stat->repeat == 0;
	if (stat->cpu_list)
		TRY(error__context(option_cpu_list(&stat->target.chosen_cpus, stat->cpu_list),
				   "-C"));
	/* Without a command or a target, upstream counts the whole machine. */
	stat->target.all_cpus |= !stat->command && target__is_workload(&stat->target);
	if (stat->no_inherit && !stat->target.children)
		stat->target.children = TRISTATE_NO;
	target__settle(&stat->target);
	return stat_options__check(stat);
}

/* Leaves the command, or the subcommand and what follows it, at the front of @argv. */
static bool parse_stat_options(struct stat_options *stat, struct stat_flags *flags, int *argc,
			       char **argv, int *status)
{
	const struct option options[] = {
		OPT_CALLBACK('e', "event", &stat->evlist, "event,...", "what to count",
			     option_events),
		OPT_CALLBACK(0, "pfm-events", &stat->evlist, "event,...",
			     "what to count, by libpfm4's names", option_pfm_events),
		OPT_CALLBACK(0, "filter", &stat->evlist, "expression",
			     "count only the preceding tracepoints' hits that match",
			     option_event_filter),
		OPT_CALLBACK('M', "metrics", &stat->metric_names, "metric,...",
			     "compute these metrics, or groups of them", option_name_list),
		OPT_FLAG(0, "topdown", &flags->top_down,
			 "print only where the cores' issue slots went"),
		OPT_UINT(0, "td-level", &stat->top_down_level, "n",
			 "compute the top-down metrics of this level"),
		OPT_CALLBACK(0, "cputype", &stat->evlist, "kind",
			     "count the events that follow on one kind of core", option_core_kind),
		OPT_CALLBACK(0, "pmu-filter", &stat->evlist, "pmu",
			     "count the events that follow on this one of their PMUs",
			     option_pmu_filter),
		OPT_FLAG(0, "metric-no-group", &stat->metric_no_group,
			 "do not put a metric's events in a group"),
		OPT_FLAG(0, "metric-no-merge", &stat->metric_no_merge,
			 "do not share events between metrics"),
		OPT_COUNT('d', "detailed", &stat->detail,
			  "add cache and TLB events; up to 3 times"),
		OPT_FLAG('n', "null", &stat->no_events, "count nothing; only measure the time"),
		OPT_FLAG('g', "group", &stat->one_group, "count all events as one group"),
		OPT_FLAG(0, "all-user", &stat->all_user, "count in user space only"),
		OPT_FLAG(0, "all-kernel", &stat->all_kernel, "count in the kernel only"),
		OPT_CALLBACK('p', "pid", &stat->target.pids, "pid,...",
			     "count these running processes", option_id_list),
		OPTION_CHILDREN_TOO(&stat->target),
		OPT_CALLBACK('t', "tid", &stat->target.tids, "tid,...",
			     "count these running threads", option_id_list),
		OPT_FLAG('a', "all-cpus", &stat->target.all_cpus, "count all that runs on any CPU"),
		OPT_STRING('C', "cpu", &stat->cpu_list, "cpu,...",
			   "count all that runs on these CPUs"),
		OPT_CALLBACK('G', "cgroup", &stat->evlist, "name,...",
			     "count the preceding events in these control groups only",
			     option_cgroups),
		OPT_CALLBACK(0, "for-each-cgroup", &stat->each_cgroup, "name,...",
			     "count all events in each of these control groups; a name may be a "
			     "regular expression",
			     option_each_cgroup),
		OPT_FLAG('i', "no-inherit", &stat->no_inherit,
			 "leave out child processes and new threads"),
		OPTIONS_LAYOUT(stat, flags),
		OPT_FLAG(0, "no-merge", &stat->no_merge,
			 "a row for each PMU that an event's name matches"),
		OPT_UINT('r', "repeat", &stat->repeat, "n",
			 "print the means of n runs; 0 prints each run, forever"),
		OPT_FLAG(0, "table", &stat->run_table, "with -r, list the time of each run"),
		OPT_STRING(0, "pre", &stat->pre_command, "command", "run this before each run"),
		OPT_STRING(0, "post", &stat->post_command, "command", "run this after each run"),
		OPT_FLAG('S', "sync", &stat->sync, "write cached files to disk before each run"),
		OPT_INT('D', "delay", &stat->delay_ms, "ms",
			"start counting after this long; -1 waits for --control"),
		OPT_STRING(0, "control", &stat->control, "fd:ctl[,ack]|fifo:ctl[,ack]",
			   "take the commands enable, disable and stop from here"),
		OPT_UINT(0, "timeout", &stat->timeout_ms, "ms", "stop after this long"),
		OPT_UINT('I', "interval-print", &stat->interval_ms, "ms",
			 "print the counts of each interval"),
		OPT_UINT(0, "interval-count", &stat->interval_count, "n", "stop after n intervals"),
		OPT_FLAG(0, "interval-clear", &stat->interval_clear,
			 "clear the screen before each interval"),
		OPT_FLAG(0, "summary", &stat->summary, "print the totals after the intervals"),
		OPT_FLAG(0, "no-csv-summary", &stat->no_csv_summary,
			 "do not mark the totals with 'summary' in CSV"),
		OPT_STRING('o', "output", &stat->output, "file",
			   "print here, not to standard error; after record, the recording"),
		OPT_FLAG(0, "append", &stat->append, "add to the file of -o"),
		OPT_FLAG(0, "quiet", &stat->quiet, "print nothing but errors"),
		OPT_COUNT('v', "verbose", &stat->verbose,
			  "print raw counts; twice, also what is asked of the kernel"),
		OPT_END,
	};
	const struct command_line line = {
		.name = "stat",
		.usage = "stat [<options>] [--] <command> [<arguments>]\n"
			 "stat [<options>] -p <pid> | -a [<command that sets the duration>]\n"
			 "stat record [<options>] [--] [<command> [<arguments>]]\n"
			 "stat report [<options>]",
		.options = options,
		.stop_at_operand = true,
	};
	const char *after_dashes = NULL;
	struct error *error;

	for (int i = 1; i < *argc && !after_dashes; i++)
		after_dashes = str_equal(argv[i], "--") ? argv[i + 1] : NULL;
	if (!options_parse(&line, argc, argv, status))
		return false;
	flags->reports = *argc && argv[0] != after_dashes && str_equal(argv[0], "report");
	if (flags->reports)
		return true;
	if (*argc && argv[0] != after_dashes && str_equal(argv[0], "record")) {
		if (!options_parse(&line, argc, argv, status))
			return false;
		stat->recording = steal(stat->output) ?: default_output();
	}
	stat->command = *argc ? argv : NULL;
	log_set_verbosity(stat->quiet, stat->verbose);
	error = settle(stat, flags);
	if (error)
		*status = options_usage_error(&line, error);
	return !error;
}

static struct error *read_config(struct stat_options *stat, struct stat_flags *flags)
{
	__cleanup(config__free) struct config config = { 0 };

	TRY(config__load(&config));
	TRY(config__get_bool(&config, "stat.big-num", &flags->big_num_by_default));
	return config__get_bool(&config, "stat.no-csv-summary", &stat->no_csv_summary);
}

static const struct stat_options initial_options = { .repeat = 1, .output_fd = STDERR_FILENO };

/* @words has the options from both sides of "report", so that those for counting are refused. */
static int run_report(str_vec *words, bool big_num_by_default)
{
	struct stat_options stat = initial_options;
	struct stat_flags flags = { .big_num_by_default = big_num_by_default, .scale = true };
	const char *input = NULL;
	bool force = false;
	const struct option options[] = {
		OPT_STRING('i', "input", &input, "file",
			   "the recording to read; - is standard input"),
		OPT_FLAG('f', "force", &force, "read a file that belongs to another user"),
		OPTIONS_LAYOUT(&stat, &flags),
		OPT_STRING('o', "output", &stat.output, "file",
			   "print here, not to standard error"),
		OPT_END,
	};
	const struct command_line line = { .name = "stat report",
					   .usage = "stat report [<options>]",
					   .options = options };
	int argc = (int)words->len, status;
	struct error *error;

	vec_push(words, NULL);
	if (!options_parse(&line, &argc, words->items, &status))
		return status;
	error = argc ? error__new("unexpected argument '%s'; a recording is named with -i",
				  words->items[0]) :
		       settle_layout(&stat, &flags);
	if (error)
		return options_usage_error(&line, error);
	return error__report(replay__run(&stat, input ?: default_input(), force), EXIT_FAILED);
}

static int run_stat(int argc, char **argv)
{
	struct stat_options options = initial_options;
	struct stat_flags flags = { .big_num_by_default = true, .scale = true };
	struct run_outcome outcome = { 0 };
	int status = error__report(read_config(&options, &flags), EXIT_FAILED);
	autovec str_vec words = { 0 };

	vec_append(&words, argv, (size_t)argc);
	if (!status && parse_stat_options(&options, &flags, &argc, argv, &status)) {
		if (flags.reports) {
			words.len -= (size_t)argc;
			vec_append(&words, argv + 1, (size_t)argc - 1);
			status = run_report(&words, flags.big_num_by_default);
		} else {
			status = error__report(series__run(&options, &outcome), EXIT_FAILED);
		}
	}
	stat_options__free(&options);
	if (!status && outcome.stop_signal)
		die_of_signal(outcome.stop_signal);
	return status ? status : outcome.exit_status;
}

const struct command command_stat = { "stat", "Run a command and count its events", run_stat };
