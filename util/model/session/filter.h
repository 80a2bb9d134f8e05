/* Which threads and code the user asked to see. An empty list lets everything through. */
#pragma once

#include "model/stacks/frame.h"

struct sample_filter {
	str_vec comms;
	str_vec dsos;		 /* short or long names */
	str_vec symbols;	 /* names, or addresses */
	const char *symbol_part; /* text that the name must contain, or NULL */
	int_vec pids, tids;
	int_vec parallelisms;
	bool hide_unresolved;
	bool by_stable_names; /* too, as a comparison shows them */
};

bool filter__takes_comm(const struct sample_filter *filter, const char *comm);
bool filter__takes_frame(const struct sample_filter *filter, const struct frame *frame);
void filter__free(struct sample_filter *filter);

static inline bool filter__looks_at_symbols(const struct sample_filter *filter)
{
	return filter->symbols.len || filter->symbol_part || filter->hide_unresolved;
}

static inline bool filter__looks_at_tasks(const struct sample_filter *filter)
{
	return filter->pids.len || filter->tids.len;
}

static inline bool filter__takes_task(const struct sample_filter *filter, s32 pid, s32 tid)
{
	return (!filter->pids.len || int_vec__contains(&filter->pids, pid)) &&
	       (!filter->tids.len || int_vec__contains(&filter->tids, tid));
}
