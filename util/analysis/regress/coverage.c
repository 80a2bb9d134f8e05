#include "analysis/regress/coverage.h"

#include <sys/mman.h>

#include "base/text.h"
#include "format/event/kinds.h"

/* A pause ends with the kernel's next tick, or else its task has stopped running. */
#define LONGEST_PAUSE_NS (10 * NSEC_PER_MSEC)
/* A sampler that had a counter for less of the time is no base for an estimate. */
#define LEAST_SAMPLED_SHARE 0.05
/* By how much the sides may differ in the share of runs that were not followed to their end. */
#define MOST_UNFINISHED_GAP 0.25
/* And in the share of their samples that --time and --cpu let through. */
#define MOST_SELECTED_GAP 0.05

static bool is_part_of(const struct evsel *evsel, const struct evsel *whole)
{
	return evsel == whole || (whole->added_kinds && evsel && evsel->first_kind == whole);
}

static void take_pause(struct coverage *coverage, const struct record_header *record)
{
	struct cursor body = record__body(record);
	u64 time = cursor__u64(&body), id = cursor__u64(&body), stream = cursor__u64(&body);
	u32 index = hashmap__add(&coverage->pause_by_stream, stream, (u32)id,
				 coverage->pause_starts.len);
	u64 *start;

	vec_extend_to(&coverage->pause_starts, index + 1UL, 0);
	start = &coverage->pause_starts.items[index];
	if (record->type == PERF_RECORD_THROTTLE)
		coverage->paused_ns += LONGEST_PAUSE_NS;
	else if (*start && time - *start < LONGEST_PAUSE_NS)
		coverage->paused_ns -= LONGEST_PAUSE_NS - (time - *start);
	*start = record->type == PERF_RECORD_THROTTLE ? time : 0;
}

static void set_state(struct coverage *coverage, const struct session_event *event, s32 tid,
		      enum task_state state)
{
	if (coverage->workload)
		sharing__set(&coverage->sharing, event->sample.time, event->sample.pid, tid, state);
}

void coverage__take_record(struct coverage *coverage, const struct session_event *event)
{
	const struct record_header *record = event->record;
	struct cursor body = record__body(record);
	struct mmap_record mmap;
	struct task_record task;

	switch (record->type) {
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		if (is_part_of(event->evsel, coverage->event))
			take_pause(coverage, record);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		if (event->evsel && event->evsel->heap_event == HEAP_ALLOCATED)
			coverage->lost_allocations += cursor__u64(&body);
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		coverage->heap_helpers +=
			coverage->event->heap_event && record__decode_mmap(record, &mmap) &&
			mmap.protection & PROT_EXEC && str_starts_with(mmap.path, HEAP_HELPER_PATH);
		break;
	case PERF_RECORD_COMM:
		coverage->programs += !!(record->misc & PERF_RECORD_MISC_COMM_EXEC);
		if (coverage->workload || !(record->misc & PERF_RECORD_MISC_COMM_EXEC) ||
		    !event->evsel->attr.enable_on_exec || !event->sample.time)
			break;
		coverage->workload = event->sample.pid;
		coverage->start_ns = event->sample.time;
		coverage->living_tasks = 1;
		set_state(coverage, event, event->sample.tid, TASK_ON_CPU);
		break;
	case PERF_RECORD_SWITCH:
		set_state(coverage, event, event->sample.tid,
			  !(record->misc & PERF_RECORD_MISC_SWITCH_OUT) ? TASK_ON_CPU :
			  record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ?
									  TASK_WAITING_FOR_CPU :
									  TASK_ASLEEP);
		break;
	case PERF_RECORD_FORK:
		coverage->living_tasks += event->evsel->attr.inherit;
		if (record__decode_task(record, &task))
			set_state(coverage, event, task.tid, TASK_WAITING_FOR_CPU);
		break;
	case PERF_RECORD_EXIT:
		coverage->living_tasks--;
		if (!coverage->workload || !record__decode_task(record, &task))
			break;
		sharing__exit(&coverage->sharing, event->sample.time, &task);
		if (task.pid == coverage->workload)
			coverage->end_ns = event->sample.time;
		break;
	default:
		break;
	}
}

/* 0 if that depends on the program. */
static double samples_per_second(const struct evsel *evsel)
{
	if (evsel->attr.freq)
		return (double)evsel->attr.sample_period;
	return evsel__is_clock(evsel) && evsel->attr.sample_period ?
		       NSEC_PER_SEC / (double)evsel->attr.sample_period :
		       0;
}

static void note_multiplexing(const struct coverage *coverage, const struct session *session,
			      struct run *run)
{
	evlist__for_each(evsel, session->evlist) {
		if (!is_part_of(evsel, coverage->event))
			continue;
		run->misses_unknown_cost |= evsel->is_left_unscaled;
		if (!evsel->sampled_share)
			continue;
		if (!run->sampled_share || evsel->sampled_share < run->sampled_share)
			run->sampled_share = evsel->sampled_share;
		run->misses_unknown_cost |= evsel->sampled_share < LEAST_SAMPLED_SHARE;
	}
}

void coverage__conclude(struct coverage *coverage, const struct session *session, struct run *run)
{
	const struct session_totals *totals = &session->totals;
	const struct perf_event_attr *attr = &coverage->event->attr;
	struct event_totals of_event = session__event_totals(session, coverage->event);
	double period = (double)of_event.selected_period;
	u64 taken = of_event.samples;
	double missed = 0; /* for each sample that was taken */

	run->rate = samples_per_second(coverage->event);
	run->lost = MAX(totals->lost_in_rings, totals->lost_samples) + totals->samples.malformed;
	run->skipped = totals->skipped_samples;
	/* The heap's samples do not pass through the kernel's rings. */
	if (coverage->event->heap_event) {
		run->lost = coverage->lost_allocations + totals->samples.malformed;
		run->skipped = 0;
	}
	run->has_unseen_heap =
		coverage->event->heap_event && coverage->heap_helpers < coverage->programs;
	run->throttles = coverage->paused_ns ? totals->records[PERF_RECORD_THROTTLE] : 0;
	run->selected_share = taken ? (double)of_event.selected_samples / (double)taken : 1;
	/* The exits may be among what was lost. */
	run->is_unfinished = coverage->workload && coverage->living_tasks > 0 && !run->lost &&
			     !totals->lost_in_rings && !totals->records[PERF_RECORD_LOST_SAMPLES];
	run->start_ns = coverage->start_ns;
	run->wall_ns = coverage->end_ns > coverage->start_ns && coverage->workload ?
			       coverage->end_ns - coverage->start_ns :
			       0;
	evlist__for_each(evsel, session->evlist) {
		if (evsel->attr.context_switch && run->wall_ns && !run->lost) {
			run->alone_ns = sharing__time_alone(&coverage->sharing);
			run->wants_more_cpus = sharing__wants_more_cpus(&coverage->sharing);
		}
	}
	run->is_partial = coverage->workload && !(attr->inherit && attr->enable_on_exec);
	/* Nothing counts the samples that --overwrite wrote over. */
	run->misses_unknown_cost =
		(run->lost && !taken) || (run->throttles && !run->rate) || attr->write_backward;
	run->misses_unknown_cost |= heap_event__is_state(coverage->event->heap_event) &&
				    session->dispatcher.heap.totals.has_lost_frees;
	note_multiplexing(coverage, session, run);
	if (!taken)
		return;
	missed = (double)run->lost / (double)MAX(totals->samples.good_samples, 1) +
		 (double)coverage->paused_ns / NSEC_PER_SEC * run->rate / (double)taken;
	run->missing = missed * period;
	run->borrowed = period * (double)run->skipped /
			((double)run->skipped + (double)MAX(totals->samples.good_samples, 1));
	vec_for_each(cost, &run->costs) {
		if (missed <= 0)
			break;
		cost->period = (u64)MIN((double)cost->period * (1 + missed) + 0.5, 0x1p63);
		cost->squares *= (1 + missed) * (1 + missed);
	}
}

void coverage__free(struct coverage *coverage)
{
	hashmap__free(&coverage->pause_by_stream);
	vec_free(&coverage->pause_starts);
	sharing__free(&coverage->sharing);
}

/* Means over a side's runs. */
struct side_coverage {
	double unfinished, partial, selected, crowded;
};

static struct side_coverage review_side(struct runs *runs, enum side side)
{
	const char *name = side_name(side);
	double count = (double)runs->sides[side].len, least_share = 1;
	u64 samples = 0, lost = 0, skipped = 0, throttles = 0;
	struct side_coverage means = { 0 };

	vec_for_each(run, &runs->sides[side]) {
		samples += run->samples;
		lost += run->lost;
		skipped += run->skipped;
		throttles += run->throttles;
		least_share =
			run->sampled_share ? MIN(least_share, run->sampled_share) : least_share;
		means.unfinished += run->is_unfinished / count;
		means.crowded += run->wants_more_cpus / count;
		means.partial += run->is_partial / count;
		means.selected += run->selected_share / count;
		if (run->has_unseen_heap)
			runs__doubt(runs, side,
				    "the %s side ran a program whose heap cannot be followed, such "
				    "as a static one",
				    name);
		if (run->misses_unknown_cost)
			runs__doubt(runs, side, "the %s side misses an unknown part of its samples",
				    name);
	}
	if (lost)
		vec_push(&runs->warnings,
			 xasprintf("the %s side lost %llu samples (%.2f%%), so its costs are "
				   "estimates; use a lower -F",
				   name, lost,
				   100.0 * (double)lost / ((double)lost + (double)samples)));
	if (skipped * 100 > samples)
		vec_push(&runs->warnings,
			 xasprintf("the %s side skipped %llu samples (%.2f%%) under load, so its "
				   "functions' costs are estimates; use a lower -F",
				   name, skipped,
				   100.0 * (double)skipped / ((double)skipped + (double)samples)));
	if (throttles)
		vec_push(&runs->warnings,
			 xasprintf("the kernel paused the sampling of the %s side %llu times, so "
				   "its costs are estimates; use a lower -F",
				   name, throttles));
	if (least_share < 1)
		vec_push(
			&runs->warnings,
			xasprintf("the %s side's sampler was multiplexed, and had a counter for as "
				  "little as %.1f%% of a run, so its costs are estimates",
				  name, 100 * least_share));
	return means;
}

void runs__review_coverage(struct runs *runs)
{
	struct side_coverage means[NR_SIDES];

	for (enum side side = OLD; side < NR_SIDES; side++)
		means[side] = review_side(runs, side);
	for (enum side side = OLD; side < NR_SIDES; side++) {
		if (means[side].unfinished > means[!side].unfinished + MOST_UNFINISHED_GAP)
			runs__doubt(
				runs, side,
				"the %s side's processes were still running when its recordings "
				"ended",
				side_name(side));
		if (means[side].partial > 0 && means[!side].partial == 0)
			runs__doubt(
				runs, side,
				"only the %s side was recorded without its children or its start",
				side_name(side));
	}
	if (runs__ran_together(runs) && MAX(means[OLD].crowded, means[NEW].crowded) > 0.5)
		vec_push(&runs->warnings, xstrdup("threads took turns on one CPU, which hides how "
						  "well they work side "
						  "by side; give them more with --duet-cpus"));
	if (means[NEW].selected < means[OLD].selected * (1 - MOST_SELECTED_GAP))
		runs__doubt(runs, NEW,
			    "--time or --cpu leaves out more of the new side than of the old");
}
