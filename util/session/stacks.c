/* A sample's call stack, from whichever form it was recorded in. */
#include "session/session.h"

/* With --call-graph lbr, the user half of the stack is the calls in the branch record. */
static void chain_from_branches(const struct sample *sample, u64_vec *chain)
{
	const struct sample_details *details = sample->details;

	chain->len = 0;
	for (size_t i = 0;
	     i < sample->callchain_length && sample->callchain[i] != PERF_CONTEXT_USER; i++)
		vec_push(chain, sample->callchain[i]);
	vec_push(chain, PERF_CONTEXT_USER);
	vec_push(chain, details->branches[0].to);
	for (size_t i = 0; i < details->nr_branches; i++)
		vec_push(chain, details->branches[i].from);
}

stack_id session__stack(struct session *session, const struct session_event *event)
{
	const struct sample *sample = &event->sample;
	u32 max_depth = session->options->max_stack ? session->options->max_stack : UINT32_MAX;

	if (!sample->callchain)
		return NO_ID;
	if (unlikely(sample->details->nr_branches &&
		     event->evsel->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)) {
		chain_from_branches(sample, &session->chain);
		return machine__stack(&session->machine, event->thread, session->chain.items,
				      session->chain.len, max_depth);
	}
	return machine__stack(&session->machine, event->thread, sample->callchain,
			      sample->callchain_length, max_depth);
}
