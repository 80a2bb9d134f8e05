/* How the delays of perf sched latency are spread. */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"

#define NR_DELAY_BUCKETS 22

/* All zeroes but @is_linear is empty. */
struct delay_histogram {
	bool is_linear; /* in steps of 100 microseconds, and not by doubling */
	u64 counts[NR_DELAY_BUCKETS];
	u64 total;
};

void delay_histogram__add(struct delay_histogram *histogram, u64 nanoseconds);
void delay_histogram__print(const struct delay_histogram *histogram, struct strbuf *out);
