#include "analysis/sched/delay-histogram.h"

#define LINEAR_STEP_US 100
#define DOUBLINGS_IN_A_UNIT 10
#define LONGEST_BAR 40
#define RANGE_WIDTH 19
#define RULE " -------------------------------------------------------------------\n"

/* In microseconds. Doubling starts afresh at a millisecond, so that the bounds are round. */
static u64 end_of(const struct delay_histogram *histogram, size_t bucket)
{
	if (histogram->is_linear)
		return LINEAR_STEP_US * (bucket + 1);
	return bucket < DOUBLINGS_IN_A_UNIT ? 1ULL << bucket :
					      1000ULL << (bucket - DOUBLINGS_IN_A_UNIT);
}

void delay_histogram__add(struct delay_histogram *histogram, u64 nanoseconds)
{
	size_t bucket = 0;

	while (bucket + 1 < NR_DELAY_BUCKETS &&
	       nanoseconds / NSEC_PER_USEC >= end_of(histogram, bucket))
		bucket++;
	histogram->counts[bucket]++;
	histogram->total++;
}

static void add_range(const struct delay_histogram *histogram, size_t bucket, struct strbuf *out)
{
	u64 start = bucket ? end_of(histogram, bucket - 1) : 0;
	bool in_milliseconds = start >= 1000;
	double unit = in_milliseconds ? 1000 : 1;
	double from = (double)start / unit, to = (double)end_of(histogram, bucket) / unit;
	int decimals = in_milliseconds && histogram->is_linear;

	if (!bucket)
		strbuf__addf(out, "  < %.0f", to);
	else if (bucket + 1 == NR_DELAY_BUCKETS)
		strbuf__addf(out, "  >= %.*f", decimals, from);
	else
		strbuf__addf(out, "  %.*f - %.*f", decimals, from, decimals, to);
	strbuf__add_str(out, in_milliseconds ? " ms" : " us");
}

void delay_histogram__print(const struct delay_histogram *histogram, struct strbuf *out)
{
	strbuf__addf(out, " CPU Wait Latency Distribution Histogram (total samples: %llu)\n",
		     histogram->total);
	strbuf__add_str(out,
			RULE "  Latency Range    |      Count |    Pct | Histogram Graph\n" RULE);
	for (size_t bucket = 0; bucket < NR_DELAY_BUCKETS; bucket++) {
		u64 count = histogram->counts[bucket];
		size_t start = out->len;

		if (!count)
			continue;
		add_range(histogram, bucket, out);
		strbuf__pad(out, start, RANGE_WIDTH);
		strbuf__addf(out, "| %10llu | %5.1f%% | ", count,
			     100.0 * (double)count / (double)histogram->total);
		strbuf__fill(out, '#', MAX(count * LONGEST_BAR / histogram->total, 1));
		strbuf__add_char(out, '\n');
	}
	strbuf__add_str(out, RULE);
}
