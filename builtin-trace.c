#include "base/log.h"
#include "base/number.h"
#include "base/text.h"
#include "capture/signals.h"
#include "cli/command.h"
#include "cmd/record/record-options.h"
#include "cmd/trace/syscalls.h"
#include "cmd/trace/tracer.h"

#define LONGEST_DURATION_MS 1e12

static struct error *option_syscalls(void *target, const char *argument)
{
	__cleanup(syscall_table__free) struct syscall_table table = { 0 };
	__cleanup(str_vec__free) str_vec words = { 0 };
	struct selection *selection = target;
	str_vec *list = &selection->wanted;
	size_t count = 0;

	TRY(syscall_table__init(&table, NULL));
	text_split(argument, ", \t\n", &words);
	vec_for_each(word, &words) {
		/* Shells keep the backslash of "\!" within quotes. */
		size_t marks = strspn(*word, "\\!");

		if (memchr(*word, '!', marks))
			list = &selection->unwanted;
		if (!(*word)[marks])
			continue;
		TRY(syscall_table__check_pattern(&table, *word + marks));
		vec_push(list, xstrdup(*word + marks));
		count++;
	}
	return count ? NULL : error__new("the list of system calls is empty");
}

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

static struct error *settle(struct trace_options *trace)
{
	struct target *target = &trace->target;

	if (trace->errno_summary && !trace->with_summary)
		trace->summary_only = true;
	trace->summary_only &= !trace->with_summary;
	if (trace->summary_only &&
	    (trace->least_duration || trace->failures_only || trace->most_lines))
		log_warning("--duration, --failure and --max-events choose among lines, and do not "
			    "change the summary; -S prints both");
	target->all_cpus |= !trace->command && target__is_workload(target);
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
	struct target *target = &trace->target;
	bool ignored, syscalls = true;
	int verbose = 0;
	const struct option options[] = {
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
		OPT_FLAG(0, "no-inherit", &trace->no_inherit,
			 "leave out child processes and new threads"),

		OPT_CALLBACK('e', "event", &trace->selection, "name,...",
			     "trace these system calls, such as 'open*,close' or '!futex'",
			     option_syscalls),
		OPT_CALLBACK(0, "expr", &trace->selection, "name,...", "the same", option_syscalls),
		OPT_CALLBACK(0, "duration", &trace->least_duration, "ms",
			     "show only calls that take this long", option_duration),
		OPT_FLAG(0, "failure", &trace->failures_only, "show only calls that fail"),
		OPT_U64(0, "max-events", &trace->most_lines, "n", "stop after n lines"),

		OPT_FLAG('s', "summary", &trace->summary_only,
			 "print only counts and times, for each thread and call"),
		OPT_FLAG('S', "with-summary", &trace->with_summary, "print those after the calls"),
		OPT_FLAG(0, "errno-summary", &trace->errno_summary,
			 "count each kind of failure in the summary"),
		OPT_STRING('o', "output", &trace->output, "file",
			   "print here, not to standard error"),
		OPT_FLAG('T', "time", &trace->full_time,
			 "show the monotonic clock, not the time since the first call"),
		OPT_FLAG(0, "comm", &trace->show_comm,
			 "show each thread's name (--no-comm: do not)"),
		OPT_CALLBACK('m', "mmap-pages", &trace->ring_size, "pages|size",
			     "the buffer for each CPU", option_ring_size),
		OPT_COUNT('v', "verbose", &verbose, "say what is asked of the kernel"),
		OPT_FLAG(0, "syscalls", &syscalls, "no effect: system calls are always traced"),
		OPT_FLAG(0, "sort-events", &ignored, "no effect: events are always in order"),
		OPT_FLAG('f', "force", &ignored, "no effect"),
		OPT_END,
	};
	const struct command_line line = {
		.name = "trace",
		.usage = "trace [<options>] [--] <command> [<arguments>]\n"
			 "trace [<options>] -p <pid> | -t <tid> | -a [<command that sets the "
			 "duration>]",
		.options = options,
		.stop_at_operand = true,
	};
	bool asks_to_record = argc > 1 && str_equal(argv[1], "record");
	struct error *error;

	if (!options_parse(&line, &argc, argv, status))
		return false;
	trace->command = argc ? argv : NULL;
	log_set_verbosity(false, verbose);
	if (asks_to_record || !syscalls)
		error = error__remedy(error__new("upstream's '%s' is not supported",
						 syscalls ? "trace record" : "--no-syscalls"),
				      "use 'perf record -e' with tracepoints, and 'perf script'");
	else
		error = settle(trace);
	if (error)
		*status = options_usage_error(&line, error);
	return !error;
}

static int run_trace(int argc, char **argv)
{
	struct trace_options options = { .show_comm = true };
	struct trace_result result = { 0 };
	int status = 0;

	if (parse_trace_options(&options, argc, argv, &status))
		status = error__report(tracer__run(&options, &result), EXIT_FAILED);
	target__free(&options.target);
	selection__free(&options.selection);
	vec_free(&options.entry_cpus);
	vec_free(&options.ignored_pids);
	/* Ctrl-C is the ordinary way to leave. */
	if (!status && result.stop_signal && result.stop_signal != SIGINT)
		die_of_signal(result.stop_signal);
	return status ? status : result.exit_status;
}

const struct command command_trace = { "trace", "Show a program's system calls", run_trace };
