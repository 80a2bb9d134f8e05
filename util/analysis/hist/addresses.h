/* A table's samples by address, for annotation. The hists must have been made with keep_addresses.
 */
#pragma once

#include "analysis/hist/hist-table.h"

/* Samples at one address. An address can be listed many times. */
struct address_count {
	struct symbol *symbol; /* whose code holds it, so never an inlined function; or NULL */
	u64 address;	       /* in its DSO */
	u32 member;	       /* of the table's group */
	bool is_caller;	       /* the address lies anywhere in a call that led to the samples */
	u64 period, samples;
};

typedef VEC(struct address_count) address_counts;

/* Whether the event's samples also count for the calls that led to them. */
bool hists__counts_calls(const struct hists *hists, const struct evsel *evsel);
/* Appends what the table's rows sampled. A recursive function counts once, where it is innermost.
 */
void hists__list_addresses(const struct hists *hists, const struct hist_table *table,
			   address_counts *counts);
