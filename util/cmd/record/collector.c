#include "cmd/record/collector.h"

#include "base/clock.h"
#include "base/log.h"

/* A kill loses at most what the rings gathered in this time. */
#define ROUND_INTERVAL_NS (240 * NSEC_PER_MSEC)
/* For samples whose names must be read from their process before it changes or ends. */
#define HASTY_INTERVAL_NS (15 * NSEC_PER_MSEC)

/*
 * With room in the rings, the kernel still counts samples as lost: those of a task that it detached
 * on exit, and at high rates the ticks that its clock missed. So few say nothing about the profile.
 */
#define FEWEST_NOTED_DROPS 100
#define LEAST_WARNED_PERCENT 1
#define FEWEST_CHRONIC_GAPS 5

/* The kernel wakes us at half, which would leave a burst of switches only the other half. */
#define FILLED_PART_WITH_SWITCHES 16

bool collector__is_due(const struct collector *collector, bool in_haste)
{
	vec_for_each(ring, &collector->rings) {
		if (collector->options->off_cpu && !ring->is_apart &&
		    ring__unread(ring) >= ring->size / FILLED_PART_WITH_SWITCHES)
			return true;
	}
	return monotonic_ns() >=
	       collector->last_round_ns + (in_haste ? HASTY_INTERVAL_NS : ROUND_INTERVAL_NS);
}

static void drain(struct collector *collector, struct ring *ring, struct strbuf *batch)
{
	const struct record_options *options = collector->options;
	size_t start = batch->len;
	struct loss gap = { 0 };
	bool has_gap = ring__drain(ring, batch, &gap);

	resync__note(&collector->resync, ring, has_gap ? &gap : NULL);
	collector->may_have_overflowed |= has_gap;
	if (has_gap && options->switches &&
	    ring->is_apart == counters__keep_apart(collector->counters, options->switches))
		off_cpu__mark_gap(collector->off_cpu, &gap, batch);
	if (ring->is_apart)
		return;
	if (options->call_graph.mode == CALL_GRAPH_AUTO && !options->strict_frequency)
		thinning__make_up(&collector->thinning, collector->counters, ring, has_gap,
				  &collector->losses, batch, start);
	collector->round_has_gap |= has_gap;
}

void collector__take_mappings(struct collector *collector, struct strbuf *batch)
{
	vec_for_each(ring, &collector->rings) {
		if (ring->has_mappings && !ring->overwrites)
			drain(collector, ring, batch);
	}
}

void collector__end_round(struct collector *collector, bool at_end, struct strbuf *batch)
{
	collector->horizon = at_end ? NO_HORIZON : rings__newest_time(&collector->rings);
	vec_for_each(ring, &collector->rings) {
		collector->overwrites |= ring->overwrites;
		if (ring->overwrites && at_end)
			ring__copy_latest(ring, batch);
	}
	vec_for_each(ring, &collector->rings) {
		if (!ring->overwrites)
			drain(collector, ring, batch);
	}
	collector->rounds++;
	collector->rounds_with_gaps += collector->round_has_gap;
	collector->round_has_gap = false;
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
}
