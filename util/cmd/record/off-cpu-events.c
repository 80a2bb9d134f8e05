#include "cmd/record/off-cpu-events.h"

#include <errno.h>
#include <time.h>

#include "capture/diagnose.h"
#include "format/event/parse.h"

static struct error *check_options(const struct record_options *options)
{
	bool overwrites = options->overwrite, has_cgroups = false;

	evlist__for_each(evsel, &options->evlist) {
		overwrites |= evsel->terms.overwrite == TRISTATE_YES;
		has_cgroups |= evsel->cgroup != NULL;
	}
	if (options->target.chosen_cpus.len)
		return error__remedy(error__new("a wait that begins on one CPU may end on another, "
						"so --off-cpu cannot be limited by -C"),
				     "use -a, or name the tasks");
	if (has_cgroups)
		return error__remedy(error__new("--off-cpu cannot be limited by -G"),
				     "name the cgroup's processes with -p");
	if (overwrites)
		return error__new("--off-cpu needs every switch, which --overwrite does not keep");
	if (options->sample.time == TRISTATE_NO)
		return error__new("--off-cpu needs the times that --no-timestamp leaves out");
	return NULL;
}

struct error *off_cpu__imply_options(struct record_options *options)
{
	TRY(check_options(options));
	TRY(option_call_graph_on(&options->call_graph, NULL));
	options->sample.identifier = true;
	/* The end of a wait still open comes from our clock, and perf's own cannot be read. */
	if (!options->clock.given)
		options->clock = (struct clock_request){ true, CLOCK_MONOTONIC };
	/* Time on the CPU can be added to time off it. Cycles cannot. */
	if (evlist__count(&options->evlist) || options->sample.branches ||
	    options->call_graph.mode == CALL_GRAPH_LBR)
		return NULL;
	return evlist__parse(&options->evlist, "cpu-clock");
}

void off_cpu__add_events(struct record_options *options)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_CONTEXT_SWITCHES,
					.size = ATTR_SIZE,
					.sample_period = 1,
					.sample_type = PERF_SAMPLE_PERIOD };
	/* A switch happens in the kernel. Its records still come to those who may not sample it. */
	bool is_denied = probe_event(&attr) == EACCES;

	attr.exclude_kernel = attr.exclude_hv = is_denied;
	attr.context_switch = 1;
	options->switches = evlist__add(&options->evlist, &attr, OFF_CPU_EVENT);
	/* Also while the others are off, so that a wait that spans their start has its stack. */
	options->switches->stays_on = true;
}
