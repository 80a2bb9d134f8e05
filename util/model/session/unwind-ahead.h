/*
 * Unwinds a run of samples on the workers while the machine's own thread delivers them. No record
 * between them changes an address space, which is all that the workers read of the machine, so the
 * chains are the same however many there are.
 */
#pragma once

#include "format/data/order.h"
#include "model/machine/unwinder.h"

struct unwind_claim;
struct unwind_task;
struct unwind_worker;

struct unwind_ahead {
	struct unwinder unwinder; /* of the machine's own thread */
	VEC(struct unwind_worker *) workers;
	VEC(struct unwind_task) tasks;
	struct unwind_claim *claims;
	dso_cfi_list open_tables; /* as at the start of the run */
	size_t next_to_claim;	  /* atomic */
	size_t next_to_deliver;
	u64_vec chain;
};

/* Decoding reads how much of the copy is used, which lies pages after the header. */
static inline void prefetch_record_end(const struct record_header *record)
{
	prefetch((const char *)record + record->size - 2 * sizeof(u64));
}

struct unwind_ahead *unwind_ahead__new(struct machine *machine);
/* Starts on the samples at the start of @records, up to the first other record. Returns how many it
 * covers, at least 1. */
size_t unwind_ahead__prepare(struct unwind_ahead *ahead, const struct evlist *evlist,
			     const struct queued_record *records, size_t count);
/* The chain of the sample being delivered, unwound now if it was not before. Valid until the next
 * call. */
const u64 *unwind_ahead__chain(struct unwind_ahead *ahead, const struct record_header *record,
			       const struct thread *thread, const struct sample *sample,
			       size_t *length);
/* Call it, or prepare again, before those records go away or any other is delivered. */
void unwind_ahead__forget(struct unwind_ahead *ahead);
void unwind_ahead__free(struct unwind_ahead *ahead);
