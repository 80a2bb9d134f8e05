#include <errno.h>
#include <signal.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/number.h"
#include "capture/signals.h"
#include "cli/command.h"
#include "cmd/record/recorder.h"
#include "format/data/default-path.h"
#include "format/event/cgroup.h"
#include "format/event/parse.h"

static const char usage[] = "record [<options>] [--] <command> [<arguments>]\n"
			    "record [<options>] -p <pid> | -t <tid> | -u <user> | -a | -C <cpus> "
			    "[<command that sets the duration>]";
/* For upstream's flags that ask for what happens anyway. */
static struct error *option_without_effect(void *unused, const char *argument)
{
	u64 number;

	return !argument || parse_u64(argument, &number) ?
		       NULL :
		       error__new("'%s' is not a number", argument);
}

#define WITHOUT_EFFECT(name, argument, reason) \
	OPT_CALLBACK(0, name, NULL, argument, "no effect: " reason, option_without_effect)

static struct error *option_exclude_perf(void *evlist, const char *argument)
{
	autofree char *filter = xasprintf("common_pid != %d", getpid());

	return option_event_filter(evlist, filter);
}

static struct error *settle_options(struct record_options *record, enum tristate no_inherit,
				    bool dry_run)
{
	log_set_verbosity(record->quiet, record->verbose);
	vec_for_each(warning, &record->idle_settings)
		log_warning("%s", *warning);
	record->output = record->output ? record->output : default_output();
	record->no_inherit = no_inherit == TRISTATE_YES;
	record->inherit = no_inherit == TRISTATE_NO;
	if (record->no_inherit && !record->target.children)
		record->target.children = TRISTATE_NO;
	target__settle(&record->target);
	record->no_inherit |= record->target.per_thread;
	if (dry_run)
		return record_options__configure_events(record);
	TRY(record_options__check(record));
	if (!record->command && target__is_workload(&record->target)) {
		if (record->target.per_thread)
			return error__new("--per-thread needs a command, -p, -t or -u");
		log_status("[ perf record: no command or target, so recording all CPUs until "
			   "interrupted ]");
		record->target.all_cpus = true;
	}
	return NULL;
}

/* Returns false when there is nothing to record, with the exit status in @status. */
/* NOLINTNEXTLINE(readability-function-size): nearly all of it is one table */
static bool parse_record_options(struct record_options *record, int argc, char **argv, int *status)
{
	struct sample_request *sample = &record->sample;
	struct target *target = &record->target;
	enum tristate no_inherit = TRISTATE_UNSET;
	bool dry_run = false;
	const struct option options[] = {
		OPT_CALLBACK('e', "event", &record->evlist, "event,...",
			     "what to sample (default: cycles, or cpu-clock without them)",
			     option_events),
		OPT_CALLBACK(0, "pfm-events", &record->evlist, "event,...",
			     "likewise, in the language of libpfm4", option_pfm_events),
		OPT_CALLBACK(0, "filter", &record->evlist, "expression",
			     "record only the preceding tracepoints' hits that match",
			     option_event_filter),
		OPT_CALLBACK(0, "exclude-perf", &record->evlist, NULL,
			     "leave out perf's own hits of the preceding tracepoints",
			     option_exclude_perf),
		OPT_FLAG(0, "group", &record->one_group, "make one group of all events"),
		OPT_FLAG(0, "all-user", &record->all_user, "sample only in user space"),
		OPT_FLAG(0, "all-kernel", &record->all_kernel, "sample only in the kernel"),
		OPT_CALLBACK(0, "samples-of", &record->samples_of, "host|guest|both",
			     "sample this machine (the default), its virtual machines, or both",
			     option_samples_of),
		OPT_CALLBACK('F', "freq", &record->frequency, "hertz|max",
			     "samples a second (default: 4000)", option_frequency),
		OPT_FLAG(0, "strict-freq", &record->strict_frequency,
			 "fail if the kernel forbids that frequency"),
		OPT_CALLBACK('c', "count", &record->period, "n", "take a sample every n events",
			     option_period),
		OPT_FLAG('n', "no-samples", &record->no_samples, "take no samples"),

		OPT_CALLBACK('p', "pid", &target->pids, "pid,...", "record these running processes",
			     option_id_list),
		OPTION_CHILDREN_TOO(target),
		OPT_CALLBACK('t', "tid", &target->tids, "tid,...", "record these running threads",
			     option_id_list),
		OPT_STRING('u', "uid", &target->user, "user",
			   "record this user's running processes"),
		OPT_FLAG('a', "all-cpus", &target->all_cpus, "record everything on all CPUs"),
		OPT_CALLBACK('C', "cpu", &target->chosen_cpus, "list",
			     "record everything on these CPUs, such as 0,2-3", option_cpu_list),
		OPT_CALLBACK('G', "cgroup", &record->evlist, "name,...",
			     "with -a or -C, limit the preceding events to these cgroups",
			     option_cgroups),
		OPT_TRISTATE('i', "no-inherit", &no_inherit,
			     "leave out child processes and new threads"),
		OPT_FLAG(0, "per-thread", &target->per_thread,
			 "have a buffer for each thread instead of each CPU; implies -i"),
		OPT_CALLBACK(0, "synth", &record->unlisted, "all|no|task,mmap,cgroup",
			     "what to record of that which exists already (default: all)",
			     option_synthesis),

		OPT_CALLBACK(
			'g', NULL, &record->call_graph, NULL,
			"record call stacks, by frame pointers unless --call-graph says otherwise",
			option_call_graph_on),
		OPT_CALLBACK(0, "call-graph", &record->call_graph, "mode[,size]",
			     "how to get stacks: fp follows frame pointers; dwarf stores size "
			     "bytes of stack; auto unwinds while recording; lbr asks the CPU; "
			     "fp,defer walks once for each stay in the kernel",
			     option_call_graph_mode),
		OPT_CALLBACK(0, "no-call-graph", &record->call_graph, NULL,
			     "record no stacks, whatever came before", option_call_graph_off),
		OPT_FLAG(0, "user-callchains", &record->user_callchains,
			 "keep only the user-space part of stacks"),
		OPT_FLAG(0, "kernel-callchains", &record->kernel_callchains,
			 "keep only the kernel's part of stacks"),
		OPTION_RUNTIMES(&record->runtimes),
		OPT_CALLBACK('b', "branch-any", &sample->branches, NULL,
			     "store the last branches taken before each sample", option_branches),
		OPT_CALLBACK('j', "branch-filter", &sample->branches, "kind,...",
			     "store branches of these kinds, such as any_call,u", option_branches),
		OPT_FLAG('d', "data", &sample->address, "store each sample's data address"),
		OPT_FLAG(0, "sample-mem-info", &sample->data_source,
			 "store where the data came from, as -d does"),
		OPT_TRISTATE(0, "data-mmap", &record->data_maps,
			     "record the mappings that hold no code too, as -d does"),
		OPT_FLAG(0, "phys-data", &sample->physical_address, "store its physical address"),
		OPT_FLAG(0, "data-page-size", &sample->data_page_size,
			 "store the size of the data's page"),
		OPT_FLAG(0, "code-page-size", &sample->code_page_size,
			 "store the size of the code's page"),
		OPT_FLAG('W', "weight", &sample->weight,
			 "store the cost that the CPU reports, such as a load's latency"),
		OPT_FLAG(0, "transaction", &sample->transaction,
			 "store why a memory transaction aborted"),
		OPT_FLAG('R', "raw-samples", &sample->raw,
			 "store each sample's raw data, as for tracepoints"),
		OPT_TRISTATE('P', "period", &sample->period, "store each sample's period"),
		OPT_TRISTATE('T', "timestamp", &sample->time,
			     "store each sample's time (the default)"),
		OPT_CALLBACK('k', "clockid", &record->clock, "clock",
			     "take times from this clock, such as monotonic", option_clock),
		OPT_FLAG(0, "sample-cpu", &sample->cpu, "store each sample's CPU"),
		OPT_FLAG(0, "all-cgroups", &sample->cgroup,
			 "store each sample's cgroup, for the sort key cgroup"),
		OPT_FLAG(0, "namespaces", &record->namespaces, "record each thread's namespaces"),
		OPT_FLAG(0, "sample-identifier", &sample->identifier,
			 "store each sample's event id"),
		OPT_CALLBACK(0, "user-regs", &sample->user_registers, "[register,...]",
			     "store user-space registers; ? lists them", option_registers),
		OPT_CALLBACK('I', "intr-regs", &sample->interrupt_registers, "[register,...]",
			     "store the registers at the interrupt", option_registers),
		OPT_FLAG(
			0, "off-cpu", &record->off_cpu,
			"also record where threads wait, for how long, and who wakes them; implies "
			"--call-graph auto"),
		OPT_CALLBACK(0, "off-cpu-thresh", record, "ms",
			     "sum the waits that are shorter, by stack; implies --off-cpu",
			     option_off_cpu_threshold),
		OPT_TRISTATE(0, "wakers", &record->wakers,
			     "with --off-cpu, find out who ends each wait (the default)"),
		OPT_CALLBACK(
			0, "heap", &record->heap_interval, "[bytes]",
			"also sample allocations, one in so many bytes (default: 512K; 1 for all)",
			option_heap),
		OPT_FLAG(0, "latency", &record->latency,
			 "also record how many threads run at once, for report --latency"),
		OPT_TRISTATE(0, "arguments", &record->arguments,
			     "store each process's arguments (the default with --off-cpu and "
			     "--latency)"),
		OPT_FLAG(0, "switch-events", &record->switch_events, "record context switches"),
		OPT_FLAG('s', "stat", &record->thread_counts,
			 "record the count of each thread or child that exits"),
		OPT_FLAG(0, "running-time", &record->running_time,
			 "store enabled and running times with :S counts"),

		OPT_CALLBACK('D', "delay", &record->delay, "ms|-1|from-to,...",
			     "start sampling late, when told to, or only in these ranges",
			     option_delay),
		OPT_STRING(0, "control", &record->control, "fd:ctl[,ack]|fifo:ctl[,ack]",
			   "obey enable, disable, stop and ping from there"),
		OPT_CALLBACK(0, "max-size", &record->max_size, "size",
			     "stop once this much is written, such as 100M", option_max_size),

		OPT_STRING('o', "output", &record->output, "file",
			   "where to write, or - for standard output (default: perf.data)"),
		OPT_CALLBACK('z', "compression-level", &record->compression_level, "[level]",
			     "compress with zstd, at a level from 1 (the default) to 22",
			     option_compression_level),
		OPT_FLAG(0, "timestamp-filename", &record->timestamp_filename,
			 "add the time to the finished file's name"),
		OPT_CALLBACK(0, "switch-output", &record->rotation, "[signal|size|time]",
			     "start a new file on SIGUSR2, or also after such as 100M or 30s",
			     option_switch_output),
		OPT_UINT(0, "switch-max-files", &record->rotation.most_files, "n",
			 "keep only the last n of those files"),
		OPT_CALLBACK('m', "mmap-pages", &record->ring_size, "pages|size",
			     "the buffer for each CPU, such as 256 or 4M", option_ring_size),
		OPT_CALLBACK(
			0, "threads", &record->threads, "[layout|cpus/affinity:...]",
			"use larger buffers, and keep perf on the CPUs of affinity; one thread "
			"still writes one file",
			option_threads),
		OPT_FLAG(0, "no-buffering", &record->no_buffering, "write each sample at once"),
		OPT_FLAG(0, "overwrite", &record->overwrite,
			 "keep only the latest samples, in memory until the file ends"),
		OPT_INT('r', "realtime", &record->realtime_priority, "priority",
			"empty the buffers at this SCHED_FIFO priority"),
		OPT_FLAG('N', "no-buildid-cache", &record->no_buildid_cache,
			 "do not copy binaries into the build-id cache"),
		OPT_FLAG('B', "no-buildid", &record->no_buildid,
			 "store no build ids, and cache no binaries"),
		OPT_TRISTATE(0, "buildid-mmap", &record->buildid_mmap,
			     "put build ids in the records of mappings (the default without -B)"),
		WITHOUT_EFFECT("buildid-all", NULL, "all mapped binaries' build ids are stored"),
		WITHOUT_EFFECT("timestamp-boundary", NULL,
			       "the first and last samples' times are stored"),
		WITHOUT_EFFECT("no-bpf-event", NULL, "BPF programs' details are never recorded"),
		WITHOUT_EFFECT("aio", "[n]",
			       "the kernel goes on filling the buffers while perf writes"),

		OPT_FLAG(0, "dry-run", &dry_run, "check the options, and exit"),
		OPT_FLAG('q', "quiet", &record->quiet, "print nothing but errors"),
		OPT_COUNT('v', "verbose", &record->verbose, "print diagnostics"),
		OPT_END,
	};
	const struct command_line line = { "record", usage, options, true };
	struct error *error;

	if (!options_parse(&line, &argc, argv, status))
		return false;
	record->command = argc ? argv : NULL;
	error = settle_options(record, no_inherit, dry_run);
	*status = error ? options_usage_error(&line, error) : 0;
	return !*status && !dry_run;
}

static int record_and_report_failure(struct record_options *options, struct record_result *result)
{
	struct error *error = recorder__run(options, result);

	if (!error || error->code != EPIPE)
		return error__report(error, EXIT_FAILED);
	/* The reader has all that it wants, as "report --header-only" soon has. */
	error__free(error);
	result->stop_signal = SIGPIPE;
	return 0;
}

static int run_record(int argc, char **argv)
{
	struct record_options options = { 0 };
	struct record_result result = { 0 };
	int status = error__report(record_options__load_config(&options), EXIT_FAILED);

	if (!status && parse_record_options(&options, argc, argv, &status))
		status = record_and_report_failure(&options, &result);
	record_options__free(&options);
	if (!status && result.stop_signal)
		die_of_signal(result.stop_signal);
	return status ? status : result.exit_status;
}

const struct command command_record = { "record", "Run a command and record its profile",
					run_record };
