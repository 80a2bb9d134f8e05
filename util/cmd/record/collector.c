#include "cmd/record/collector.h"

#include <limits.h>

#include "base/clock.h"
#include "base/log.h"
#include "cmd/record/unwind-records.h"

/* A kill loses at most what the rings gathered in this time. */
#define ROUND_INTERVAL_NS (240 * NSEC_PER_MSEC)
/* Of a sample, besides its copy of the stack: mostly a call chain and registers. */
#define LARGEST_PLAIN_SAMPLE 2048
#define LARGEST_MAPPING_RECORD (PATH_MAX + 256)

/*
 * With room in the rings, the kernel still counts samples as lost: those of a task that it detached
 * on exit, and at high rates the ticks that its clock missed. So few say nothing about the profile.
 */
#define FEWEST_NOTED_DROPS 100
#define LEAST_WARNED_PERCENT 1
#define FEWEST_CHRONIC_GAPS 5

static size_t largest_record(const struct evlist *events, const struct ring *ring)
{
	size_t size = ring->has_mappings ? LARGEST_MAPPING_RECORD : 0;

	evlist__for_each(evsel, events) {
		if (!ring->is_apart)
			size = MAX(size,
				   evsel->attr.sample_stack_user + (size_t)LARGEST_PLAIN_SAMPLE);
	}
	return MIN(size, ring->size / 2);
}

void collector__start(struct collector *collector)
{
	vec_for_each(ring, &collector->rings) {
		collector->overwrites |= ring->overwrites;
		ring->largest_record = largest_record(&collector->options->evlist, ring);
		if (collector->options->off_cpu || tracks_apart(collector->options))
			ring->copy_record = add_without_unused_stack;
	}
}

bool collector__is_due(struct collector *collector)
{
	return monotonic_ns() >= collector->last_round_ns + ROUND_INTERVAL_NS ||
	       lookout__sees_new_file(&collector->lookout, &collector->rings);
}

/* Returns whether a sample may not have fitted. */
static bool drain(struct collector *collector, struct ring *ring, struct strbuf *batch)
{
	const struct record_options *options = collector->options;
	size_t start = batch->len;
	struct drained drained = ring__drain(ring, batch);

	resync__note(&collector->resync, ring, &drained);
	if (ring->is_apart)
		return false;
	if (options->call_graph.mode == CALL_GRAPH_AUTO && !options->strict_frequency)
		thinning__make_up(&collector->thinning, collector->counters, ring, drained.has_gap,
				  &collector->losses, batch, start);
	if (drained.has_gap)
		off_cpu__mark_gap(collector->off_cpu, drained.last_safe_time, batch);
	return drained.has_gap;
}

void collector__take_round(struct collector *collector, bool at_end, struct strbuf *batch)
{
	bool has_gap = false;

	vec_for_each(ring, &collector->rings) {
		if (!ring->overwrites)
			has_gap |= drain(collector, ring, batch);
		else if (at_end)
			ring__copy_latest(ring, batch);
		collector->may_have_overflowed |= ring->came_near_full;
	}
	collector->rounds++;
	collector->rounds_with_gaps += has_gap;
	collector->last_round_ns = monotonic_ns();
	if (at_end)
		losses__add_records(&collector->losses, collector->counters,
				    collector->may_have_overflowed ? 1 : FEWEST_NOTED_DROPS, batch);
}

void collector__warn(const struct collector *collector, u64 samples, u64 lost)
{
	double percent = 100.0 * (double)lost / (double)MAX(lost + samples, 1);
	u64 skipped = collector->thinning.skipped;
	STRBUF(advice);

	buffers__advise(collector->options, &collector->plan,
			collector->rounds_with_gaps >= FEWEST_CHRONIC_GAPS + collector->rounds / 4,
			&advice);
	if (skipped * 100 > samples * LEAST_WARNED_PERCENT)
		log_warning("the machine was too busy for this rate, so %llu samples were skipped, "
			    "and those just before them stand for them; to avoid that, %s",
			    skipped, advice.data);
	if (lost && collector->may_have_overflowed)
		log_warning("lost %llu samples (%.2f%%) because the buffers filled up; %s", lost,
			    percent, advice.data);
	else if (percent >= LEAST_WARNED_PERCENT)
		log_warning("lost %llu samples (%.2f%%) that the kernel dropped although the "
			    "buffers had room; use a lower -F",
			    lost, percent);
}

void collector__free(struct collector *collector)
{
	rings__unmap(&collector->rings);
	losses__free(&collector->losses);
	thinning__free(&collector->thinning);
	lookout__free(&collector->lookout);
}
