#include "base/amount.h"
#include "base/log.h"
#include "cli/command.h"
#include "cmd/agent/agent.h"
#include "cmd/record/record-options.h"

#define SHORTEST_INTERVAL_NS (NSEC_PER_SEC / 10)
#define SMALLEST_FOLDER (1ULL << 20)

static struct error *option_wait_threshold(void *target, const char *argument)
{
	struct agent_options *agent = target;
	struct record_options parsed = { 0 };

	TRY(option_off_cpu_threshold(&parsed, argument));
	agent->off_cpu = true;
	agent->off_cpu_threshold_ns = parsed.off_cpu_threshold_ns;
	return NULL;
}

static struct error *check(const struct agent_options *agent)
{
	int nr_targets = !!agent->pids.len + !!agent->cgroup + agent->all_cpus + !!agent->command;

	if (!agent->folder || !*agent->folder)
		return error__new("--dir must name the folder for the pieces");
	if (nr_targets != 1)
		return error__new("give %s of -p, -G, -a and a command",
				  nr_targets ? "only one" : "one");
	if (agent->cgroup && !*agent->cgroup)
		return error__new("-G names no cgroup");
	if (agent->cgroup && agent->off_cpu)
		return error__remedy(error__new("--off-cpu cannot be limited by -G"),
				     "use -a, or name the cgroup's main process with -p");
	if (agent->interval_ns < SHORTEST_INTERVAL_NS)
		return error__new("--interval must be at least 0.1s");
	if (agent->limits.age_ns < agent->interval_ns)
		return error__new("--keep is shorter than --interval, so nothing would be kept");
	if (agent->limits.bytes < SMALLEST_FOLDER)
		return error__new("--max-size must be at least 1M");
	return NULL;
}

static int parse_and_run(struct agent_options *agent, int argc, char **argv)
{
	bool quiet = false;
	int verbose = 0, status;
	const struct option options[] = {
		OPT_STRING(0, "dir", &agent->folder, "folder",
			   "where the pieces and their binaries are kept"),
		OPT_CALLBACK(0, "interval", &agent->interval_ns, "time",
			     "the length of a piece (default: 10s)", option_duration),
		OPT_CALLBACK(0, "keep", &agent->limits.age_ns, "time",
			     "delete older pieces (default: 7d)", option_duration),
		OPT_CALLBACK(0, "max-size", &agent->limits.bytes, "size",
			     "delete the oldest to keep the folder this small (default: 2G)",
			     option_bytes),
		OPT_CALLBACK('p', "pid", &agent->pids, "pid,...",
			     "record these running processes and their children", option_id_list),
		OPT_STRING('G', "cgroup", &agent->cgroup, "name",
			   "record this cgroup, also after it is made anew"),
		OPT_FLAG('a', "all-cpus", &agent->all_cpus, "record everything on all CPUs"),
		OPT_CALLBACK('F', "freq", &agent->frequency, "hertz",
			     "samples a second (default: 19 with -a or -G, else 47)",
			     option_frequency),
		OPT_FLAG(0, "off-cpu", &agent->off_cpu, "also record where threads wait"),
		OPT_CALLBACK(0, "off-cpu-thresh", agent, "ms",
			     "sum the waits that are shorter, by stack (default: 100); implies "
			     "--off-cpu",
			     option_wait_threshold),
		OPTION_RUNTIMES(&agent->runtimes),
		OPTIONS_PUSH(&agent->push),
		OPT_FLAG('q', "quiet", &quiet, "print nothing but errors"),
		OPT_COUNT('v', "verbose", &verbose, "print diagnostics"),
		OPT_END,
	};
	const struct command_line line = {
		"agent",
		"agent --dir <folder> [<options>] -p <pid> | -G <cgroup> | -a\n"
		"agent --dir <folder> [<options>] [--] <command> [<arguments>]",
		options, true
	};
	struct error *error;

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	agent->command = argc ? argv : NULL;
	log_set_verbosity(quiet, verbose);
	error = check(agent);
	if (error)
		return options_usage_error(&line, error);
	return error__report(agent__run(agent, &status), EXIT_FAILED) ?: status;
}

static int run_agent(int argc, char **argv)
{
	struct agent_options agent = { .interval_ns = 10 * NSEC_PER_SEC,
				       .limits = { NSEC_PER_SEC * 7 * 24 * 3600, 2ULL << 30 },
				       .off_cpu_threshold_ns = 100 * NSEC_PER_MSEC };
	int status = parse_and_run(&agent, argc, argv);

	vec_free(&agent.pids);
	push_options__free(&agent.push);
	return status;
}

const struct command command_agent = { "agent", "Record without end, into a bounded folder",
				       run_agent };
