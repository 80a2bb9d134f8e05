/* The bytes or calls that stand beside a share in the tables of a heap profile. */
#pragma once

#include "analysis/hist/hist-table.h"
#include "base/number.h"

/* With the space before it. */
#define HEAP_AMOUNT_WIDTH 11

struct heap_amount {
	char text[24];
};

static inline bool hist_table__is_of_heap(const struct hist_table *table)
{
	return table->leader->heap_event && table->nr_events == 1;
}

static inline struct heap_amount heap_amount(const struct hist_table *table, u64 period)
{
	struct heap_amount amount;

	if (evsel__is_bytes(table->leader))
		snprintf(amount.text, sizeof(amount.text), "%s", readable_bytes(period).text);
	else
		snprintf(amount.text, sizeof(amount.text), "%llu", period);
	return amount;
}
