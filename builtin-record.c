#include <sys/stat.h>

#include "base/command.h"
#include "base/log.h"
#include "capture/signals.h"
#include "event/parse.h"
#include "record/recorder.h"

static bool parse_record_options(struct record_options *record, int argc, char **argv, int *status)
{
	const struct option options[] = {
		OPT_CALLBACK('e', "event", &record->evlist, "event,...",
			     "what to sample (default: cycles, or cpu-clock without them)",
			     option_events),
		OPT_CALLBACK(0, "filter", &record->evlist, "expression",
			     "record only the preceding tracepoints' hits that match",
			     option_event_filter),
		OPT_CALLBACK('F', "freq", &record->frequency, "hertz|max",
			     "samples a second (default: 4000)", option_frequency),
		OPT_CALLBACK('c', "count", &record->period, "n", "take a sample every n events",
			     option_period),
		OPT_CALLBACK(
			'g', NULL, &record->call_graph, NULL,
			"record call stacks, by frame pointers unless --call-graph says otherwise",
			option_call_graph_on),
		OPT_CALLBACK(0, "call-graph", &record->call_graph, "mode[,size]",
			     "how to get stacks: fp follows frame pointers; dwarf stores size "
			     "bytes of stack; auto unwinds while recording",
			     option_call_graph_mode),
		OPT_CALLBACK('p', "pid", &record->target.pids, "pid,...",
			     "record these running processes", option_id_list),
		OPT_CALLBACK('t', "tid", &record->target.tids, "tid,...",
			     "record these running threads", option_id_list),
		OPT_FLAG('i', "no-inherit", &record->no_inherit,
			 "leave out child processes and new threads"),
		OPT_FLAG(0, "sample-cpu", &record->sample_cpu, "store each sample's CPU"),
		OPT_STRING('o', "output", &record->output, "file",
			   "where to write, or - for standard output (default: perf.data)"),
		OPT_CALLBACK('z', "compression-level", &record->compression_level, "[level]",
			     "compress with zstd, at a level from 1 (the default) to 22",
			     option_compression_level),
		OPT_CALLBACK('m', "mmap-pages", &record->ring_size, "pages|size",
			     "the buffer for each CPU, such as 256 or 4M", option_ring_size),
		OPT_FLAG('N', "no-buildid-cache", &record->no_buildid_cache,
			 "do not copy binaries into the build-id cache"),
		OPT_FLAG('q', "quiet", &record->quiet, "print nothing but errors"),
		OPT_COUNT('v', "verbose", &record->verbose, "print diagnostics"),
		OPT_END,
	};
	const struct command_line line = {
		.name = "record",
		.usage = "record [<options>] [--] <command> [<arguments>]\nrecord [<options>] -p "
			 "<pid> [<command that sets the duration>]",
		.options = options,
		.unsupported = "a,all-cpus b,branch-any B,no-buildid C,cpu d,data D,delay G,cgroup "
			       "I,intr-regs j,branch-filter k,clockid "
			       "n,no-samples P,period R,raw-samples r,realtime S,snapshot s,stat "
			       "T,timestamp u,uid W,weight affinity aio "
			       "all-cgroups all-kernel all-user aux-sample buildid-all "
			       "buildid-mmap clang-opt clang-path code-page-size "
			       "control data-page-size debuginfod dry-run exclude-perf group kcore "
			       "kernel-callchains max-size mmap-flush "
			       "namespaces no-bpf-event no-buffering num-thread-synthesize off-cpu "
			       "overwrite per-thread phys-data "
			       "proc-map-timeout running-time sample-identifier strict-freq "
			       "switch-events switch-max-files switch-output "
			       "switch-output-event synth tail-synthesize threads "
			       "timestamp-boundary timestamp-filename transaction "
			       "user-callchains user-regs vmlinux",
		.stop_at_operand = true,
	};

	if (!options_parse(&line, &argc, argv, status))
		return false;
	if (!argc && !target__is_attached(&record->target)) {
		*status = options_usage_error(
			&line, error__new("name a command to record, or a process with -p"));
		return false;
	}
	record->command = argc ? argv : NULL;
	log_set_verbosity(record->quiet, record->verbose);
	return true;
}

/* As in "perf record COMMAND | perf report". */
static const char *default_output(void)
{
	struct stat status;

	return fstat(STDOUT_FILENO, &status) == 0 && S_ISFIFO(status.st_mode) ? "-" : "perf.data";
}

static int run_record(int argc, char **argv)
{
	struct record_options options = { 0 };
	struct record_result result = { 0 };
	int status;

	if (parse_record_options(&options, argc, argv, &status)) {
		if (!options.output)
			options.output = default_output();
		status = error__report(recorder__run(&options, &result), EXIT_FAILED);
	}
	record_options__free(&options);
	if (!status && result.stop_signal)
		die_of_signal(result.stop_signal);
	return status ? status : result.exit_status;
}

const struct command command_record = { "record", "Run a command and record its profile",
					run_record };
