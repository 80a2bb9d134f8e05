/* record --heap: its events, the commands that it suits, and samples from the helper's messages. */
#pragma once

#include "capture/helper.h"
#include "capture/losses.h"
#include "cmd/record/record-options.h"

/* All zeroes at first. */
struct heap_capture {
	u64 random_state;
	u64 lost_allocations, lost_frees;
	u64 samples;
	u32 programs; /* that have been executed */
};

/* Refuses what the helper cannot get into, and warns of an allocator that it cannot see. */
struct error *heap_capture__check(const struct record_options *options) __must_check;
/* After the other events are configured. The kernel opens them, and never enables them. */
void heap_capture__add_events(struct record_options *options);
/* Fills in what @sample lacks, and returns its event. @range must outlive the sample. */
const struct evsel *heap_capture__weigh(struct heap_capture *heap,
					const struct record_options *options,
					const struct helper_report *report, struct sample *sample,
					struct heap_range *range);
void heap_capture__note_records(struct heap_capture *heap, const struct strbuf *batch,
				size_t start);
void heap_capture__add_losses(struct heap_capture *heap, const struct record_options *options,
			      const struct helper_channel *channel, struct strbuf *batch);
void heap_capture__warn(const struct heap_capture *heap, const struct record_options *options,
			const struct helper_channel *channel);
