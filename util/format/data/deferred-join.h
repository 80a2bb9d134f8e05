/*
 * Rewrites samples whose user call chain was deferred into ordinary ones, for readers that do not
 * know deferred chains. Records come in file order. All zeroes is an empty join.
 */
#pragma once

#include "base/hashmap.h"
#include "format/event/evlist.h"

struct deferred_chains {
	struct strbuf records;
	struct hashmap offset_by_cookie;
};

struct deferred_join {
	struct strbuf samples;
	/* This round's and the one before: a chain can lie a round ahead of its sample. */
	struct deferred_chains chains[2];
	u64 unmatched; /* samples that were written without their user half */
};

/* Each takes a whole record that has been decoded. */
void deferred_join__add_sample(struct deferred_join *join, const struct record_header *record);
void deferred_join__add_chain(struct deferred_join *join, const struct record_header *record,
			      const struct sample *sample_id);
/* Appends the samples that are now complete; with @is_last, the others too. */
void deferred_join__end_round(struct deferred_join *join, const struct evlist *evlist, bool is_last,
			      struct strbuf *out);
void deferred_join__free(struct deferred_join *join);

static inline bool deferred_join__is_full(const struct deferred_join *join)
{
	return join->samples.len + join->chains[0].records.len > (1U << 30);
}
