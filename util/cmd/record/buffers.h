/* How large the rings are, and what must give way where they cannot be large. */
#pragma once

#include "cmd/record/record-options.h"

/* Whether mappings have rings of their own, which large samples cannot fill. */
static inline bool tracks_apart(const struct record_options *options)
{
	return options->call_graph.mode == CALL_GRAPH_AUTO;
}

struct buffer_plan {
	size_t ring_size;	    /* for each CPU */
	bool is_shared;		    /* another recording holds a part of the user's allowance */
	bool is_slower, is_shorter; /* the rate, or the copy of the stack, was lowered */
	bool is_limited;	    /* it would be larger if more memory could be locked */
};

/*
 * Before the events are opened. With --call-graph auto it lowers their rate, and then their copy of
 * the stack, until they suit the rings.
 */
struct error *buffers__plan(struct record_options *options, struct buffer_plan *plan) __must_check;
/* Whether --call-graph auto could keep this rate. Zeroes are the default rate, and all CPUs. */
bool buffers__suit_auto(u64 frequency, size_t nr_pinned, u32 nr_rivals);
/* When only so much could be mapped. Returns whether the events have changed again. */
bool buffers__shrink(struct record_options *options, struct buffer_plan *plan, size_t size);
/* Says what has given way, or fails if no sample would fit. */
struct error *buffers__check(const struct record_options *options, const struct buffer_plan *plan)
	__must_check;
/* Appends what this user can do about lost samples. @is_chronic: the rings were seldom not full. */
void buffers__advise(const struct record_options *options, const struct buffer_plan *plan,
		     bool is_chronic, struct strbuf *text);
