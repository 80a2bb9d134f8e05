/* What is missing from the records, and how many samples the kernel could not write. */
#pragma once

#include "capture/counters.h"

/*
 * What a LOST record of a drain says. The kernel's own has only a count, and comes late, when that
 * CPU next has a record. So a ring that may have been full gives a span at once, without a count.
 */
struct loss {
	u64 count;
	u64 since, until; /* anything between them may be missing; 0 without a span */
	bool is_ours;	  /* the kernel wrote them, and we had no room; it has both */
};

/* The record has the time at which the span begins. No file gets one. */
void loss__add_record(const struct loss *loss, const struct evsel *evsel, struct strbuf *out);
/* Returns false for a record of another type. */
bool loss__decode(const struct record_header *record, struct loss *loss);

/* Since it was opened. @run is as in a ring. Always 0 before Linux 6.0. */
u64 counters__lost_in_run(const struct counters *counters, const struct evsel *evsel, size_t run);

struct losses {
	u64_vec by_event; /* that have been written as records */
	u64 total;
};

/*
 * Appends a LOST_SAMPLES record for each event that has lost at least @fewest more since the last
 * call. The kernel writes its own LOST record only before a later record, so the last losses would
 * go unreported.
 */
void losses__add_records(struct losses *losses, const struct counters *counters, u64 fewest,
			 struct strbuf *out);
/* Appends a record of so many lost samples, which then count as no loss. */
void losses__add_made_up(struct losses *losses, const struct evsel *evsel, u64 count,
			 struct strbuf *out);
/* Appends a record of samples that were lost outside the kernel. The caller counts them. */
void losses__add_foreign(const struct evsel *evsel, u64 count, struct strbuf *out);
void losses__free(struct losses *losses);
