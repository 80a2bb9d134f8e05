/* Rewrites samples that carry registers and a copy of the stack into samples with a call chain. */
#pragma once

#include "binary/symbol/kept-symbols.h"
#include "cmd/record/live-runtimes.h"
#include "cmd/record/record-options.h"
#include "cmd/record/ticked-threads.h"
#include "model/machine/unwinder.h"

struct record_unwinder {
	const struct evlist *events;
	struct evlist rewritten_events;
	struct live_runtimes *runtimes; /* the caller sets it; it is not owned */

	/* Private. */
	struct kept_symbols *symbols, own_symbols;
	struct machine machine;
	struct unwinder unwinder;
	struct ticked_threads ticked;
	u64_vec chain;
	u64 stack_pointers[MOST_UNWOUND_FRAMES];
	size_t kernel_walk_limit;
	pid_t unreadable_pid;
	struct strbuf out;
};

/* It must not move, and what it is given must outlive it. @held and @symbols may be NULL. */
void record_unwinder__init(struct record_unwinder *unwinder, const struct record_options *options,
			   struct held_files *held, struct kept_symbols *symbols);
/* Reads the unwind data that JITs have written since the last batch. */
void record_unwinder__begin_batch(struct record_unwinder *unwinder);
/*
 * Takes every record, in time order. Returns it, a rewrite that lasts until the next call, or NULL
 * if it has served its purpose.
 */
const struct record_header *record_unwinder__rewrite(struct record_unwinder *unwinder,
						     const struct record_header *record);
/* For a sample of an event that no file gets. It lasts until the next call; NULL without a stack.
 */
const u64_vec *record_unwinder__chain_of(struct record_unwinder *unwinder,
					 const struct evsel *evsel,
					 const struct record_header *record);
/* Frees the maps, binaries and names that no thread has any more. */
void record_unwinder__sweep(struct record_unwinder *unwinder);
void record_unwinder__free(struct record_unwinder *unwinder);

/* Appends the record. Most of the room that the kernel reserves for a stack copy is unused. */
void add_without_unused_stack(const struct evlist *events, const struct record_header *record,
			      struct strbuf *out);
