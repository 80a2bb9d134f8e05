/*
 * A thread that samples itself through the helper is still sampled by the kernel, since an
 * inherited event cannot be turned off for one thread. This drops those samples, but for the ones
 * in the kernel. All zeroes knows no thread.
 */
#pragma once

#include "format/event/evlist.h"

/* In a sample, until it is unwound. */
#define MISC_FROM_HELPER (1 << 11)

struct ticked_threads {
	const struct evsel *evsel;
	struct hashmap dropped; /* by thread: how many, since its own last sample */
};

void ticked_threads__add_mark(struct strbuf *records, const struct evsel *evsel, s32 tid, u64 time);
/* Takes every record, in time order. True for one that no file gets. */
bool ticked_threads__take(struct ticked_threads *threads, const struct evlist *events,
			  const struct record_header *record);
void ticked_threads__free(struct ticked_threads *threads);
