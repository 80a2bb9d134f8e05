#include "cmd/agent/agent.h"

#include <poll.h>

#include "base/log.h"
#include "capture/fallback.h"
#include "capture/signals.h"
#include "cmd/agent/capabilities.h"
#include "cmd/agent/outbox.h"
#include "cmd/agent/sender.h"
#include "cmd/agent/watched-cgroup.h"
#include "cmd/record/recorder.h"
#include "format/event/parse.h"

/* Primes, so that they do not beat with a program's timers. */
#define FREQUENCY_OF_CPUS 19
/* A new thread's first sample comes only after a whole period, so a low rate misses short ones. */
#define FREQUENCY_OF_TASKS 47
#define COMPRESSION_LEVEL 3
#define CGROUP_POLL_MS 50

struct agent {
	struct steward steward;
	const struct agent_options *options;
	struct shelf shelf;
	struct sender sender;
	struct watched_cgroup cgroup;
	u64 nr_pieces, nr_samples;
	u64 nr_unwritten; /* samples, since the last piece that was written whole */
	bool cannot_write;
};

static struct agent *agent_of(struct steward *steward)
{
	return container_of(steward, struct agent, steward);
}

static struct error *begin_piece(struct steward *steward, char **path)
{
	return shelf__begin_piece(&agent_of(steward)->shelf, path);
}

static void tell_of_losses(struct agent *agent, u64 samples, u64 lost, struct error *failure)
{
	bool has_failed = failure;

	if (has_failed && !agent->cannot_write)
		error__warn(error__remedy(steal(failure), "each interval tries again"));
	if (!has_failed && agent->cannot_write)
		log_warning("pieces are written again; %llu samples were lost meanwhile",
			    agent->nr_unwritten);
	if (!has_failed && lost)
		log_warning("%llu samples of the last interval were lost, and %llu kept", lost,
			    samples);
	agent->nr_unwritten = has_failed ? agent->nr_unwritten + lost : 0;
	agent->cannot_write = has_failed;
	error__free(failure);
}

static struct error *end_piece(struct steward *steward, u64 samples, u64 lost,
			       struct error *failure)
{
	struct agent *agent = agent_of(steward);
	struct error *error;

	tell_of_losses(agent, samples, lost, failure);
	agent->nr_pieces += shelf__end_piece(&agent->shelf);
	agent->nr_samples += samples;
	error = sender__ring(&agent->sender);
	if (!error || !agent->options->command)
		return error;
	/* To end now would end the command. */
	error__warn(error);
	sender__stop(&agent->sender);
	return NULL;
}

static bool admits(struct steward *steward, const struct build_id *id, const char *path, u64 bytes)
{
	return shelf__admit(&agent_of(steward)->shelf, id, path, bytes);
}

static bool cgroup_is_gone(struct steward *steward)
{
	return watched_cgroup__is_gone(&agent_of(steward)->cgroup);
}

static void list_cgroup(struct steward *steward, int_vec *pids)
{
	watched_cgroup__list_processes(&agent_of(steward)->cgroup, pids);
}

/* From Linux 5.7 on, where it was built so. */
static bool can_sample_cgroups(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_DUMMY,
					.size = ATTR_SIZE,
					.sample_type = PERF_SAMPLE_CGROUP,
					.exclude_kernel = 1,
					.exclude_hv = 1 };

	return !probe_event(&attr);
}

/* Every run has the same fields, so that the pieces of all can be read together. */
static struct error *describe_recording(struct agent *agent, struct record_options *record)
{
	const struct agent_options *options = agent->options;
	bool is_cpu_wide = options->all_cpus || options->cgroup;
	struct evsel *clock;

	*record = (struct record_options){
		.output = options->folder,
		.steward = &agent->steward,
		.command = options->command,
		.target = { .all_cpus = is_cpu_wide, .children = TRISTATE_YES },
		.runtimes = options->runtimes,
		.frequency = options->frequency	 ?:
				     is_cpu_wide ? FREQUENCY_OF_CPUS :
						   FREQUENCY_OF_TASKS,
		.sample = { .cpu = true, .identifier = true, .cgroup = can_sample_cgroups() },
		/* It keeps step with the time of day, as the kernel's own clock does not. */
		.clock = { true, CLOCK_MONOTONIC },
		.off_cpu = options->off_cpu,
		.off_cpu_threshold_ns = options->off_cpu_threshold_ns,
		/* They may hold secrets, which would lie in the folder for days. */
		.arguments = TRISTATE_NO,
		.compression_level = COMPRESSION_LEVEL,
		.rotation = { .given = true,
			      .bytes = shelf__largest_piece(&agent->shelf),
			      .ns = options->interval_ns },
	};
	vec_append(&record->target.pids, options->pids.items, options->pids.len);
	TRY(option_call_graph_mode(&record->call_graph, "auto"));
	/* It needs no counter, so it works on every machine and takes none from other tools. */
	TRY(evlist__parse(&record->evlist, "cpu-clock"));
	clock = evlist__at(&record->evlist, 0);
	clock->attr.exclude_idle = 1;
	clock->cgroup = options->cgroup ? xstrdup(options->cgroup) : NULL;
	return NULL;
}

static struct error *record_once(struct agent *agent, struct record_result *result)
{
	__cleanup(record_options__free) struct record_options record = { 0 };
	struct error *error;

	*result = (struct record_result){ 0 };
	error = describe_recording(agent, &record) ?: recorder__run(&record, result);
	/* A failure leaves its piece unfinished. */
	shelf__end_piece(&agent->shelf);
	return error;
}

/* Returns false if a signal says to stop first. */
static bool await_cgroup(struct agent *agent, struct signal_watch *signals)
{
	if (!watched_cgroup__find(&agent->cgroup))
		log_status("[ perf agent: waiting for the cgroup %s, which does not exist now ]",
			   agent->cgroup.name);
	while (!watched_cgroup__find(&agent->cgroup)) {
		poll(&(struct pollfd){ .fd = signals->fd, .events = POLLIN }, 1, CGROUP_POLL_MS);
		if (signal_watch__stop_signal(signals))
			return false;
		shelf__trim(&agent->shelf);
	}
	return true;
}

static struct error *follow_cgroup(struct agent *agent)
{
	__cleanup(signal_watch__close) struct signal_watch signals = { .fd = -1,
								       .with_usr2 = true };
	struct record_result result = { 0 };

	agent->steward.is_over = cgroup_is_gone;
	agent->steward.list_processes = list_cgroup;
	TRY(signal_watch__open(&signals));
	while (!result.stop_signal && await_cgroup(agent, &signals)) {
		struct error *error = record_once(agent, &result);

		if (error && !watched_cgroup__is_gone(&agent->cgroup))
			return error;
		error__free(error);
	}
	return NULL;
}

static void print_summary(const struct agent *agent)
{
	__cleanup(str_vec__free) str_vec unsent = { 0 };
	STRBUF(sending);

	outbox__list(agent->shelf.folder, &unsent);
	if (unsent.len || agent->shelf.nr_dropped)
		strbuf__addf(&sending, "; %zu wait to be sent, and %llu were dropped unsent",
			     unsent.len, agent->shelf.nr_dropped);
	if (agent->cannot_write)
		log_warning("the last %llu samples could not be written", agent->nr_unwritten);
	log_status("[ perf agent: wrote %llu samples in %llu pieces to %s%s ]", agent->nr_samples,
		   agent->nr_pieces, agent->shelf.folder, strbuf__str(&sending));
}

static struct error *start(struct agent *agent)
{
	const struct agent_options *options = agent->options;
	struct pusher *pusher = NULL;
	struct error *error;

	if (!options->command)
		give_up_admin_unless_needed();
	if (options->cgroup)
		TRY(watched_cgroup__init(&agent->cgroup, options->cgroup));
	error = pusher__open(&pusher, &options->push) ?:
			shelf__open(&agent->shelf, options->folder, options->limits);
	agent->shelf.queues_pieces = pusher;
	if (!error && pusher)
		error = sender__start(&agent->sender, &agent->shelf, pusher);
	pusher__close(pusher);
	agent->steward = (struct steward){ .cache_root = agent->shelf.cache_root,
					   .begin_piece = begin_piece,
					   .end_piece = end_piece,
					   .admits = admits };
	return error;
}

struct error *agent__run(const struct agent_options *options, int *exit_status)
{
	struct agent agent = { .options = options };
	struct record_result result = { 0 };
	struct error *error = start(&agent);

	if (!error)
		error = options->cgroup ? follow_cgroup(&agent) : record_once(&agent, &result);
	sender__stop(&agent.sender);
	if (!error)
		print_summary(&agent);
	*exit_status = result.exit_status;
	watched_cgroup__free(&agent.cgroup);
	shelf__close(&agent.shelf);
	return error;
}
