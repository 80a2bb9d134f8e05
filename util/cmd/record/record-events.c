/* Completes the list of events: the default one, those of --off-cpu, and the tracker. */
#include <errno.h>
#include <time.h>

#include "arch/host.h"
#include "base/log.h"
#include "capture/fallback.h"
#include "cmd/record/buffers.h"
#include "cmd/record/heap-capture.h"
#include "cmd/record/multiplexing.h"
#include "cmd/record/record-attrs.h"
#include "format/event/kinds.h"
#include "format/event/parse.h"

#define TRIAL_PERIOD 1000000

static struct error *check_off_cpu(const struct record_options *options)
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

/* Waits and the helper's samples get their times from user space, where perf's clock cannot be
 * read. */
static struct error *measure_time(struct record_options *options)
{
	if (!options->clock.given)
		options->clock = (struct clock_request){ true, CLOCK_MONOTONIC };
	/* Both can be added to time on the CPU, but not to cycles. */
	if (evlist__count(&options->evlist) || options->sample.branches ||
	    options->call_graph.mode == CALL_GRAPH_LBR)
		return NULL;
	return evlist__parse(&options->evlist, "cpu-clock");
}

static void add_switch_event(struct record_options *options)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_CONTEXT_SWITCHES,
					.size = ATTR_SIZE,
					.sample_period = 1 };
	struct evsel *switches;

	/* A switch happens in the kernel. Its records still come to those who may not sample it. */
	attr.exclude_kernel = attr.exclude_hv = probe_event(&attr) == EACCES;
	attr.context_switch = 1;
	switches = options->switches = evlist__add(&options->evlist, &attr, OFF_CPU_EVENT);
	/* Also while the others are off, so that a wait that spans their start has its stack. */
	switches->stays_on = true;
	record_attrs__configure_basics(options, switches);
	switches->attr.sample_type |=
		PERF_SAMPLE_PERIOD | (options->sample.cgroup ? PERF_SAMPLE_CGROUP : 0);
	switches->attr.enable_on_exec = target__is_workload(&options->target);
	record_attrs__configure_wait_stacks(options, switches);
}

/* Whether the first event would miss mappings, or lose the records of them. */
static bool needs_own_tracker(const struct record_options *options)
{
	const struct evsel *first = evlist__at(&options->evlist, 0);
	bool others_inherit = false;

	evlist__for_each(evsel, &options->evlist)
		others_inherit |= evsel->attr.inherit;
	return tracks_apart(options) || target__is_cpu_wide(&options->target) ||
	       options->delay.starts_disabled || options->control || first->attr.write_backward ||
	       first->cpus.len || (others_inherit && !first->attr.inherit);
}

static struct evsel *add_dummy(struct record_options *options, bool may_reuse)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = ATTR_SIZE,
					.config = PERF_COUNT_SW_DUMMY,
					.sample_period = 1,
					.exclude_kernel = 1,
					.exclude_hv = 1 };
	bool inherit = false;
	struct evsel *dummy;

	evlist__for_each(evsel, &options->evlist) {
		if (may_reuse && evsel__is_dummy(evsel) && evsel__is_leader(evsel) &&
		    evsel->nr_members == 1 && !evsel->cgroup)
			return evsel;
		inherit |= evsel->attr.inherit;
		/* It asks for no privilege that the others do not need. */
		attr.exclude_kernel &= evsel->attr.exclude_kernel;
		attr.exclude_hv &= evsel->attr.exclude_hv;
	}
	dummy = evlist__add(&options->evlist, &attr, NULL);
	record_attrs__configure_basics(options, dummy);
	dummy->attr.inherit = inherit;
	return dummy;
}

static void configure_tracker(struct record_options *options)
{
	struct evsel *first = evlist__at(&options->evlist, 0);
	struct perf_event_attr *attr;

	options->tracker = needs_own_tracker(options) ? add_dummy(options, true) : first;
	attr = &options->tracker->attr;
	attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = attr->ksymbol = 1;
	attr->build_id = tristate_or(options->buildid_mmap, !options->no_buildid);
	attr->mmap_data = tristate_or(options->data_maps,
				      evlist__sample_type(&options->evlist) & PERF_SAMPLE_ADDR);
	evlist__for_each(evsel, &options->evlist)
		attr->defer_output |= evsel->attr.defer_callchain;
	attr->cgroup = options->sample.cgroup;
	attr->namespaces = options->namespaces;
	attr->enable_on_exec = target__is_workload(&options->target);
	attr->disabled = !target__is_cpu_wide(&options->target);
	/* With -C the tracker watches CPUs whose switches were not asked for. Its rings are small.
	 */
	(options->target.chosen_cpus.len || tracks_apart(options) ? first : options->tracker)
		->attr.context_switch = options->switch_events || options->latency;
}

/* The tracker can serve if it is switched on with the samplers, and they are never paused. */
static void configure_timekeeper(struct record_options *options)
{
	const struct evsel *first = evlist__at(&options->evlist, 0);

	if (!multiplexing__is_watched(options))
		return;
	if (evsel__is_dummy(options->tracker) && first->attr.enable_on_exec && !options->control) {
		options->timekeeper = options->tracker;
	} else if (!target__is_cpu_wide(&options->target)) {
		options->timekeeper = add_dummy(options, false);
		options->timekeeper->attr.disabled = first->attr.disabled;
		options->timekeeper->attr.enable_on_exec = first->attr.enable_on_exec;
	}
	/* Upstream wants all the events of a file to have one read format. */
	evlist__for_each(evsel, &options->evlist)
		evsel->attr.read_format |= BOTH_TIMES;
}

/*
 * Code that runs on a chosen CPU may have been mapped on any other. So the target becomes all CPUs,
 * for the tracker's sake, and each other event is limited to the chosen ones.
 */
static struct error *track_all_cpus(struct record_options *options)
{
	struct target *target = &options->target;

	if (!target__is_cpu_wide(target) || !target->chosen_cpus.len ||
	    evlist__count(&options->evlist) == 1)
		return NULL;
	TRY(target__resolve(target, 0));
	evlist__for_each(evsel, &options->evlist) {
		int_vec both = { 0 };

		if (evsel == options->tracker)
			continue;
		vec_for_each(cpu, &target->chosen_cpus) {
			if (!evsel->cpus.len || int_vec__contains(&evsel->cpus, *cpu))
				vec_push(&both, *cpu);
		}
		/* -1 is no CPU, where an empty list would be all of them. */
		if (!both.len)
			vec_push(&both, -1);
		vec_free(&evsel->cpus);
		evsel->cpus = both;
	}
	target->all_cpus = true;
	target->chosen_cpus.len = 0;
	return NULL;
}

/* With several events, each record must say which one it is from, at a place that all agree on. */
static void add_event_ids(struct evlist *evlist)
{
	u64 id_field = PERF_SAMPLE_ID;

	if (evlist__count(evlist) < 2 || evlist__sample_type(evlist) & PERF_SAMPLE_IDENTIFIER)
		return;
	evlist__for_each(evsel, evlist) {
		if (evsel->attr.sample_type != evlist__at(evlist, 0)->attr.sample_type)
			id_field = PERF_SAMPLE_IDENTIFIER;
	}
	evlist__for_each(evsel, evlist)
		evsel->attr.sample_type |= id_field;
}

/* A kind of core whose PMU has no interrupt, as on some Arm boards, counts but cannot sample. */
static bool some_kind_cannot_sample(const struct evlist *evlist)
{
	evlist__for_each(evsel, evlist) {
		struct evsel trial = { .attr = evsel->attr, .name = evsel->name };

		trial.attr.sample_period = TRIAL_PERIOD;
		trial.attr.exclude_kernel = trial.attr.exclude_hv = 1;
		if (evsel->is_hybrid &&
		    open_error_means_unsupported(probe_with_fallbacks(&trial, false)))
			return true;
	}
	return false;
}

/*
 * A precise sample has the address of the event, but often the registers and the stack of the
 * interrupt that came some instructions later. Unwinding needs them to agree.
 */
static struct error *add_default_event(struct evlist *evlist, enum call_graph_mode mode)
{
	TRY(evlist__parse(evlist, "cycles"));
	if (some_kind_cannot_sample(evlist)) {
		log_debug("not every kind of core can sample cycles; sampling cpu-clock");
		evlist__truncate(evlist, 0);
		TRY(evlist__parse(evlist, "cpu-clock"));
	}
	evlist__for_each(evsel, evlist) {
		evsel->is_default = true;
		evsel->use_highest_precision = mode < CALL_GRAPH_DWARF;
		evsel->attr.exclude_guest =
			!evsel->use_highest_precision || arch_precision() != PRECISION_UNFILTERED;
	}
	return NULL;
}

static void fall_back_to_frame_pointers(struct call_graph_request *request)
{
	if (request->mode != CALL_GRAPH_AUTO || arch_unwind_register_mask())
		return;
	log_warning("perf cannot unwind programs for this processor, so stacks follow frame "
		    "pointers; they are whole only in code built with -fno-omit-frame-pointer");
	request->mode = CALL_GRAPH_FP;
}

struct error *record_options__configure_events(struct record_options *options)
{
	struct evlist *evlist = &options->evlist;

	TRY(record_options__check(options));
	if (options->off_cpu)
		TRY(check_off_cpu(options));
	if (options->heap_interval)
		TRY(heap_capture__check(options));
	options->sample.identifier |= options->off_cpu || options->heap_interval;
	if (options->off_cpu || options->ticks_python || options->heap_interval)
		TRY(measure_time(options));
	fall_back_to_frame_pointers(&options->call_graph);
	if (!evlist__count(evlist))
		TRY(add_default_event(evlist, options->call_graph.mode));
	else if (options->one_group)
		TRY(evlist__group_all(evlist));
	evlist__for_each(evsel, evlist) {
		struct error *error = record_attrs__configure(options, evsel);

		if (error)
			return error__context(error, "%s", evsel__name(evsel));
	}
	TRY(record_attrs__limit_frequencies(options));
	if (options->off_cpu)
		add_switch_event(options);
	if (options->heap_interval)
		heap_capture__add_events(options);
	configure_tracker(options);
	configure_timekeeper(options);
	add_event_ids(evlist);
	return track_all_cpus(options);
}
