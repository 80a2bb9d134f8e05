/* Writes waits as samples of offcpu-time, and sums those that are shorter than a threshold. */
#pragma once

#include "base/intern.h"
#include "cmd/record/wait-ledger.h"
#include "format/event/evsel.h"

struct wait_totals {
	u64 waited_ns;
	u64 unknown_ns; /* of that, what may have been blocked or runnable */
	u64 spoiled;	/* waits that were cut short or left out because of gaps */
};

/* Set the first four, and leave the rest zero. */
struct wait_writer {
	const struct evsel *switches;	    /* as it was opened */
	const struct sample_layout *layout; /* in the file */
	struct strbuf *out;
	u64 threshold_ns;
	struct wait_totals totals;

	/* Private. */
	struct intern_table summed; /* samples without a time or a period */
	VEC(struct wait_sum) sums;  /* in step, and zero but while a window is written */
	VEC(struct short_wait) short_waits;
	struct strbuf scratch;
};

/* As a ledger's write(). */
void wait_writer__add(void *writer, const struct wait *wait);
/* Writes the sums, as samples of the time @now. */
void wait_writer__flush(struct wait_writer *writer, u64 now);
void wait_writer__free(struct wait_writer *writer);
