#include "analysis/sched/latency.h"
#include "analysis/sched/map.h"
#include "analysis/sched/timehist.h"
#include "cli/pager.h"
#include "cli/subcommand.h"
#include "format/event/tracefs.h"

#define USUAL_STACK_DEPTH 5

extern const struct command command_record, command_script;

/* They are accepted before the subcommand and after it. */
#define OPTIONS_COMMON(o) \
	OPTIONS_INPUT(o), OPT_COUNT('v', "verbose", &(o)->verbose, "show diagnostics")

static struct error *add_recorded_events(str_vec *words)
{
	static const char *const wanted[] = {
		"sched:sched_switch",	  "sched:sched_stat_runtime", "sched:sched_process_fork",
		"sched:sched_wakeup_new", "sched:sched_migrate_task", "sched:sched_waking",
		"sched:sched_stat_wait",  "sched:sched_stat_sleep",   "sched:sched_stat_iowait",
	};
	__cleanup(tracepoint_list__free) tracepoint_list switches = { 0 };
	__cleanup(str_vec__free) str_vec present = { 0 };

	TRY(tracefs_find_events("sched", "sched_switch", &switches));
	TRY(tracefs_list_names("sched:*", &present));
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		if (str_vec__contains(&present, wanted[i]))
			words__add_option(words, "event", wanted[i]);
	}
	if (!str_vec__contains(&present, "sched:sched_waking"))
		words__add_option(words, "event", "sched:sched_wakeup");
	return NULL;
}

static int sched_record(struct session_options *common, int argc, char **argv)
{
	__cleanup(str_vec__free) str_vec words = { 0 };
	struct error *error = word_asks_for_help(argv[1]) ? NULL : add_recorded_events(&words);

	if (error)
		return error__report(error, EXIT_FAILED);
	words__add_flag(&words, "all-cpus", 1);
	words__add_option(&words, "mmap-pages", "1024");
	words__add_flag(&words, "verbose", common->verbose);
	return command__run_with(&command_record, &words, argv + 1);
}

static int sched_script(struct session_options *common, int argc, char **argv)
{
	__cleanup(str_vec__free) str_vec words = { 0 };

	session_options__pass_inputs(common, &words);
	words__add_flag(&words, "force", common->force);
	words__add_flag(&words, "verbose", common->verbose);
	return command__run_with(&command_script, &words, argv + 1);
}

static bool parse_view_options(const struct command_line *line, struct session_options *common,
			       int argc, char **argv, int *status)
{
	if (!options_parse(line, &argc, argv, status))
		return false;
	*status =
		argc ? options_usage_error(
			       line, error__remedy(error__new("unexpected argument '%s'", argv[0]),
						   "a recording is named with -i")) :
		       session_options__apply(common);
	return *status == 0;
}

/* One of the three views is given. */
static struct error *show(const struct session_options *common, struct latency_options *latency,
			  struct timehist_options *timehist, struct map_options *map)
{
	__cleanup(session__close) struct session session = { 0 };
	struct screen screen;
	struct error *error;

	TRY(session__open(&session, common, common->input));
	screen__open(&screen, map ? TRISTATE_UNSET : TRISTATE_NO);
	if (map)
		error = sched_map__print(&session, map, &screen.out);
	else if (latency)
		error = latency__print(&session, latency, &screen.out);
	else
		error = timehist__print(&session, timehist, &screen.out);
	return error__first(error, screen__close(&screen));
}

static int sched_map(struct session_options *common, int argc, char **argv)
{
	__cleanup(map_options__free) struct map_options chosen = { 0 };
	const struct option options[] = {
		OPT_FLAG(0, "compact", &chosen.compact,
			 "give a CPU its column at its first switch"),
		OPT_CALLBACK(0, "cpus", &chosen.cpus, "list", "show only these CPUs",
			     option_id_list),
		OPT_CALLBACK(0, "color-cpus", &chosen.colored_cpus, "list", "highlight these CPUs",
			     option_id_list),
		OPT_CALLBACK(0, "color-pids", &chosen.colored_tids, "tid,...",
			     "highlight these threads", option_id_list),
		OPT_CALLBACK(0, "task-name", &chosen.task_names, "name,...",
			     "show only the switches of tasks with these names", option_name_list),
		OPT_FLAG(0, "fuzzy-name", &chosen.fuzzy_names, "a part of a name is enough"),
		OPTIONS_COMMON(common),
		OPT_END,
	};
	const struct command_line line = { "sched map", "sched map [<options>]", options, false };
	int status;

	if (!parse_view_options(&line, common, argc, argv, &status))
		return status;
	if (chosen.fuzzy_names && !chosen.task_names.len)
		return options_usage_error(&line, error__new("--fuzzy-name needs --task-name"));
	return error__report(show(common, NULL, NULL, &chosen), EXIT_FAILED);
}

static int sched_latency(struct session_options *common, int argc, char **argv)
{
	struct latency_options chosen = { 0 };
	const struct option options[] = {
		OPT_CALLBACK('s', "sort", &chosen.sort_keys, "key,...",
			     "order by avg, max, switch, runtime or pid (default: the first four)",
			     option_latency_sort),
		OPT_CALLBACK('C', "CPU", &chosen.cpus, "list", "count only what ran on these CPUs",
			     option_id_list),
		OPT_FLAG('p', "pids", &chosen.by_thread,
			 "a row for each thread, not for each name"),
		OPT_STRING(
			0, "time", &chosen.time, "span",
			"count only START,STOP (seconds or times of day) or a slice such as 10%/2"),
		OPT_FLAG('H', "histogram", &chosen.histogram,
			 "also show how the delays are spread"),
		OPT_CALLBACK(0, "hist-mode", &chosen, "log|linear",
			     "that histogram's steps: doubling (the default), or 100 us each",
			     option_histogram_mode),
		OPTIONS_COMMON(common),
		OPT_END,
	};
	const struct command_line line = { "sched latency", "sched latency [<options>]", options,
					   false };
	int status;

	if (parse_view_options(&line, common, argc, argv, &status))
		status = error__report(show(common, &chosen, NULL, NULL), EXIT_FAILED);
	vec_free(&chosen.sort_keys);
	vec_free(&chosen.cpus);
	return status;
}

static int show_timehist(const struct command_line *line, struct session_options *common,
			 struct timehist_options *chosen)
{
	u32 depth = common->max_stack_given ? common->max_stack : USUAL_STACK_DEPTH;

	if (chosen->only_summary && (chosen->next || chosen->wakeups))
		return options_usage_error(line,
					   error__remedy(error__new("-s excludes -n and -w"),
							 "-S shows the events and the summary"));
	common->max_stack = MIN(depth, UINT32_MAX - SCHEDULER_FRAMES) + SCHEDULER_FRAMES;
	common->max_stack_given = true;
	return error__report(show(common, NULL, chosen, NULL), EXIT_FAILED);
}

static int sched_timehist(struct session_options *common, int argc, char **argv)
{
	struct timehist_options chosen = { .stacks = true };
	const struct option options[] = {
		OPT_FLAG('s', "summary", &chosen.only_summary,
			 "show only a summary for each thread"),
		OPT_FLAG('S', "with-summary", &chosen.with_summary, "show it after the events"),
		OPT_FLAG('w', "wakeups", &chosen.wakeups, "show wakeups"),
		OPT_FLAG('M', "migrations", &chosen.migrations, "show moves between CPUs"),
		OPT_FLAG('V', "cpu-visual", &chosen.cpu_visual, "mark each event under its CPU"),
		OPT_FLAG('n', "next", &chosen.next, "show the task that ran next"),
		OPT_FLAG(0, "state", &chosen.state,
			 "show the state in which a task left, and sum up its waits by state"),
		OPT_FLAG('g', "call-graph", &chosen.stacks,
			 "show recorded stacks (the default; see --no-call-graph)"),
		OPT_CALLBACK(0, "max-stack", common, "n", "the frames to show (default: 5)",
			     option_max_stack),
		OPT_CALLBACK('p', "pid", &common->filter.pids, "pid,...",
			     "show only these processes", option_id_list),
		OPT_CALLBACK('t', "tid", &common->filter.tids, "tid,...", "show only these threads",
			     option_id_list),
		OPT_CALLBACK('C', "cpu", &chosen.cpus, "list", "show only these CPUs",
			     option_id_list),
		OPT_STRING(
			0, "time", &chosen.time, "span",
			"show only START,STOP (seconds or times of day) or a slice such as 10%/2"),
		OPT_STRING('k', "vmlinux", &common->symbols.host.vmlinux, "file",
			   "the kernel's ELF file"),
		OPT_STRING(0, "kallsyms", &common->symbols.host.kallsyms, "file",
			   "the kernel's kallsyms or System.map"),
		OPT_STRING(0, "symfs", &common->symbols.symfs, "folder[,flat]",
			   "look for binaries below this folder, or by name alone in it"),
		OPTIONS_COMMON(common),
		OPT_END,
	};
	const struct command_line line = { "sched timehist", "sched timehist [<options>]", options,
					   false };
	int status;

	if (parse_view_options(&line, common, argc, argv, &status))
		status = show_timehist(&line, common, &chosen);
	vec_free(&chosen.cpus);
	return status;
}

static int run_sched(int argc, char **argv)
{
	static const struct subcommand_names names = { "sched",
						       "record latency map timehist script" };
	static int (*const subcommands[])(struct session_options *, int,
					  char **) = { sched_record, sched_latency, sched_map,
						       sched_timehist, sched_script };
	__cleanup(session_options__free) struct session_options common = { 0 };
	const struct option options[] = { OPTIONS_COMMON(&common), OPT_END };
	const struct command_line line = {
		"sched", "sched [<options>] {record|latency|map|timehist|script} [<its options>]",
		options, true
	};
	struct error *error;
	size_t chosen = 0;
	int status;

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	error = subcommand__find(&names, argv[0], &chosen);
	return error ? options_usage_error(&line, error) : subcommands[chosen](&common, argc, argv);
}

const struct command command_sched = { "sched",
				       "Record the scheduler, and show who waited for a CPU",
				       run_sched };
