#include "base/log.h"
#include "base/number.h"
#include "base/text.h"
#include "capture/diagnose.h"
#include "capture/signals.h"
#include "cli/lacking.h"
#include "cli/subcommand.h"
#include "cmd/trace/live-events.h"
#include "cmd/trace/replay.h"
#include "cmd/trace/selection-options.h"
#include "cmd/trace/tracer.h"

extern const struct command command_record;

#define LONGEST_DURATION_MS 1e12

static struct error *option_duration(void *nanoseconds, const char *argument)
{
	double milliseconds;

	if (!parse_double(argument, &milliseconds) ||
	    !(milliseconds >= 0 && milliseconds <= LONGEST_DURATION_MS))
		return error__new("'%s' is not a number of milliseconds, such as 10 or 0.5",
				  argument);
	*(u64 *)nanoseconds = (u64)(milliseconds * NSEC_PER_MSEC);
	return NULL;
}

static struct error *option_summary_mode(void *is_total, const char *argument)
{
	autofree char *value = xasprintf("--summary-mode=%s", argument);

	TRY(lacking__refuse("trace", LACKS_VALUE, value));
	if (!str_is_among(argument, "thread total"))
		return error__new("'%s' is neither thread nor total", argument);
	*(bool *)is_total = str_equal(argument, "total");
	return NULL;
}

static struct error *option_as_always(void *unused, const char *argument)
{
	return NULL;
}

static struct error *load_settings(struct trace_options *trace)
{
	__cleanup(config__free) struct config config = { 0 };

	TRY(config__load(&config));
	TRY(config__get_bool(&config, "trace.show_duration", &trace->show_duration));
	return config__get_bool(&config, "trace.show_arg_names", &trace->show_argument_names);
}

static struct error *settle_events(struct trace_options *trace, enum tristate syscalls)
{
	const struct trace_selection *selection = &trace->selection;
	bool names_calls = !trace_selection__is_everything(selection);

	trace->traces_calls = tristate_or(syscalls, names_calls || !selection->tracepoints.len);
	if (trace->traces_calls)
		return NULL;
	if (names_calls)
		return error__new("--no-syscalls excludes the system calls that -e names");
	if (!selection->tracepoints.len && trace_options__are_live(trace))
		return error__remedy(error__new("--no-syscalls leaves nothing to trace"),
				     "name a tracepoint with -e");
	if (trace->summary_only || trace->with_summary || trace->least_duration ||
	    trace->failures_only)
		return error__remedy(error__new("the summary, --duration and --failure are about "
						"system calls, and none is traced"),
				     "add --syscalls, or name some with -e");
	return NULL;
}

static struct error *settle_replay(struct trace_options *trace)
{
	struct record_options *record = &trace->record;
	bool has_filter = false;

	vec_for_each(named, &trace->selection.tracepoints)
		has_filter |= named->filter != NULL;
	if (record->command || record->target.user || record->target.all_cpus ||
	    record->target.children || record->no_inherit || record->ring_size || has_filter)
		return error__new("-i reads a recording, so it takes no command, -a, -u, -m, "
				  "--filter, --no-inherit or --children-too");
	trace->entry_cpus = record->target.chosen_cpus;
	record->target.chosen_cpus = (int_vec){ 0 };
	return NULL;
}

static struct error *settle(struct trace_options *trace, enum tristate syscalls)
{
	struct call_graph_request *call_graph = &trace->record.call_graph;
	struct target *target = &trace->record.target;

	if (trace->errno_summary && !trace->with_summary)
		trace->summary_only = true;
	trace->summary_only &= !trace->with_summary;
	if (trace->summary_only &&
	    (trace->least_duration || trace->failures_only || trace->most_lines))
		log_warning("--duration, --failure and --max-events choose among lines, and do not "
			    "change the summary; -S prints both");
	if ((trace->total_summary || trace->most_summary_rows) && !trace->summary_only &&
	    !trace->with_summary)
		return error__new("--summary-mode and --max-summary need -s or -S");
	TRY(settle_events(trace, syscalls));
	if (!trace_options__are_live(trace))
		return settle_replay(trace);
	if (!call_graph->mode &&
	    (trace->most_frames != UINT32_MAX || trace->kernel_frames_of_calls))
		TRY(option_call_graph_mode(call_graph, "dwarf"));
	/* The stacks are the same, and a line cannot wait for its second half. */
	call_graph->is_deferred = false;
	target->all_cpus |= !trace->record.command && target__is_workload(target);
	target__settle(target);
	if (!target->chosen_cpus.len)
		return NULL;
	TRY(target__resolve(target, 0));
	trace->entry_cpus = target->chosen_cpus;
	target->chosen_cpus = (int_vec){ 0 };
	target->all_cpus = true;
	return NULL;
}

static bool parse_trace_options(struct trace_options *trace, int argc, char **argv, int *status)
{
	struct target *target = &trace->record.target;
	enum tristate syscalls = TRISTATE_UNSET;
	bool ignored;
	const struct option options[] = {
		OPT_CALLBACK(
			'i', "input", &trace->session, "file|folder",
			"show a recording, a folder of its pieces, or -, in place of a live trace",
			option_input),
		OPTION_FORCE(&trace->session),
		OPT_CALLBACK('p', "pid", &target->pids, "pid,...", "trace these running processes",
			     option_id_list),
		OPTION_CHILDREN_TOO(target),
		OPT_CALLBACK('t', "tid", &target->tids, "tid,...", "trace these running threads",
			     option_id_list),
		OPT_STRING('u', "uid", &target->user, "user", "trace this user's processes"),
		OPT_FLAG('a', "all-cpus", &target->all_cpus, "trace everything"),
		OPT_CALLBACK('C', "cpu", &target->chosen_cpus, "list",
			     "trace the calls that start on these CPUs", option_cpu_list),
		OPT_CALLBACK(0, "filter-pids", &trace->ignored_pids, "tid,...",
			     "leave out these threads", option_id_list),
		OPT_FLAG(0, "no-inherit", &trace->record.no_inherit,
			 "leave out child processes and new threads"),

		OPT_CALLBACK('e', "event", &trace->selection, "name,...",
			     "trace these system calls or tracepoints, such as 'open*,close', "
			     "'!futex' or 'sched:*'",
			     option_traced_events),
		OPT_CALLBACK(0, "expr", &trace->selection, "name,...", "the same",
			     option_traced_events),
		OPT_CALLBACK(0, "filter", &trace->selection, "expression",
			     "the kernel's filter for the tracepoints of the -e before it",
			     option_traced_filter),
		OPT_TRISTATE(0, "syscalls", &syscalls,
			     "trace system calls (the default, unless -e names only tracepoints)"),
		OPT_CALLBACK(0, "duration", &trace->least_duration, "ms",
			     "show only calls that take this long", option_duration),
		OPT_FLAG(0, "failure", &trace->failures_only, "show only calls that fail"),
		OPT_U64(0, "max-events", &trace->most_lines, "n", "stop after n lines"),

		OPT_CALLBACK(0, "call-graph", &trace->record.call_graph, "mode[,size]",
			     "show stacks: fp, dwarf, auto or lbr", option_call_graph_mode),
		OPT_UINT(0, "max-stack", &trace->most_frames, "n",
			 "show only the innermost n frames; implies --call-graph dwarf"),
		OPT_FLAG(0, "kernel-syscall-graph", &trace->kernel_frames_of_calls,
			 "show the kernel's frames under system calls too; implies the same"),

		OPT_FLAG('s', "summary", &trace->summary_only,
			 "print only counts and times, for each thread and call"),
		OPT_FLAG('S', "with-summary", &trace->with_summary, "print those after the calls"),
		OPT_FLAG(0, "errno-summary", &trace->errno_summary,
			 "count each kind of failure in the summary"),
		OPT_CALLBACK(0, "summary-mode", &trace->total_summary, "thread|total",
			     "a summary for each thread (the default), or one for all",
			     option_summary_mode),
		OPT_UINT(0, "max-summary", &trace->most_summary_rows, "n",
			 "only the n calls that took longest, in each table"),
		OPT_STRING('o', "output", &trace->output, "file",
			   "print here, not to standard error"),
		OPT_FLAG('T', "time", &trace->full_time,
			 "show the monotonic clock, not the time since the first call"),
		OPT_FLAG(0, "comm", &trace->show_comm,
			 "show each thread's name (--no-comm: do not)"),
		OPT_FLAG(0, "show-cpu", &trace->show_cpu, "show each line's CPU"),
		OPT_FLAG(0, "force-btf", &trace->insists_on_btf,
			 "name enums by the running kernel's BTF, or fail"),
		OPT_CALLBACK('m', "mmap-pages", &trace->record.ring_size, "pages|size",
			     "the buffer for each CPU", option_ring_size),
		OPT_COUNT('v', "verbose", &trace->session.verbose,
			  "say what is asked of the kernel"),
		OPT_CALLBACK(0, "no-bpf-summary", NULL, NULL,
			     "no effect: the summary is always made from the events",
			     option_as_always),
		OPT_FLAG(0, "sort-events", &ignored, "no effect: events are always in order"),
		OPT_END,
	};
	const struct command_line line = {
		.name = "trace",
		.usage = "trace [<options>] [--] <command> [<arguments>]\n"
			 "trace [<options>] -p <pid> | -t <tid> | -a [<command that sets the "
			 "duration>]\n"
			 "trace record [<options of perf record>] [--] <command> [<arguments>]\n"
			 "trace [<options>] -i <file>",
		.options = options,
		.stop_at_operand = true,
	};
	struct error *error;

	if (!options_parse(&line, &argc, argv, status))
		return false;
	trace->record.command = argc ? argv : NULL;
	log_set_verbosity(false, trace->session.verbose);
	error = settle(trace, syscalls);
	if (error)
		*status = options_usage_error(&line, error);
	return !error;
}

static bool mentions_call_graph(char **argv)
{
	while (*argv && !str_starts_with(*argv, "--call-graph"))
		argv++;
	return *argv != NULL;
}

static int record_calls(char **argv)
{
	__cleanup(str_vec__free) str_vec words = { 0 };
	struct error *error;
	STRBUF(events);

	if (word_asks_for_help(argv[0]))
		return command__run_with(&command_record, &words, argv);
	error = live_events__list_for_recording(&events);
	if (error)
		return error__report(error, EXIT_FAILED);
	words__add_option(&words, "event", events.data);
	/* Or with -a each write of the recorder would make another. */
	words__add_flag(&words, "exclude-perf", 1);
	/* For stacks the recorder chooses a larger size itself. */
	if (privileges_of_self().locks_memory && !mentions_call_graph(argv))
		words__add_option(&words, "mmap-pages", "1024");
	return command__run_with(&command_record, &words, argv);
}

static int run_trace(int argc, char **argv)
{
	struct trace_options options = { .show_comm = true,
					 .show_duration = true,
					 .show_argument_names = true,
					 .most_frames = UINT32_MAX };
	struct trace_result result = { 0 };
	int status = 0;

	if (argc > 1 && str_equal(argv[1], "record"))
		return record_calls(argv + 2);
	if (parse_trace_options(&options, argc, argv, &status))
		status = error__report(load_settings(&options) ?:
					       trace_options__are_live(&options) ?
					       tracer__run(&options, &result) :
					       trace_replay__run(&options),
				       EXIT_FAILED);
	record_options__free(&options.record);
	session_options__free(&options.session);
	trace_selection__free(&options.selection);
	vec_free(&options.entry_cpus);
	vec_free(&options.ignored_pids);
	/* Ctrl-C is the ordinary way to leave. */
	if (!status && result.stop_signal && result.stop_signal != SIGINT)
		die_of_signal(result.stop_signal);
	return status ? status : result.exit_status;
}

const struct command command_trace = { "trace", "Show a program's system calls", run_trace };
