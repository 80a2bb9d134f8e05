/* A sample's call stack, from whichever form it was recorded in. */
#include "model/machine/unwinder.h"
#include "model/session/session.h"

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

static void add_leaf_caller(struct session *session, const struct session_event *event,
			    struct call_chain *chain)
{
	size_t leaf = 1;
	u64 caller;

	while (leaf < chain->length && chain->addresses[leaf - 1] != PERF_CONTEXT_USER)
		leaf++;
	if (leaf >= chain->length)
		return;
	caller = machine__caller_in_link_register(&session->machine, event->thread->process->space,
						  &event->sample, chain->addresses[leaf]);
	if (!caller)
		return;
	session->chain.len = 0;
	vec_append(&session->chain, chain->addresses, leaf + 1);
	vec_push(&session->chain, caller);
	vec_append(&session->chain, chain->addresses + leaf + 1, chain->length - leaf - 1);
	chain->addresses = session->chain.items;
	chain->length = session->chain.len;
}

static inline enum stack_origin
find_chain(struct session *session, const struct session_event *event, struct call_chain *chain)
{
	const struct sample *sample = &event->sample;
	const struct perf_event_attr *attr = &event->evsel->attr;

	if (unlikely(sample__can_be_unwound(sample))) {
		session->chain.len = 0;
		unwinder__append_chain(&session->unwinder, event->thread->process->space, sample,
				       &session->chain);
		*chain = (struct call_chain){ session->chain.items, session->chain.len, true };
		return STACK_FROM_COPY;
	}
	if (unlikely(sample->details->nr_branches &&
		     attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)) {
		chain_from_branches(sample, &session->chain);
		*chain = (struct call_chain){ session->chain.items, session->chain.len, true };
		return STACK_FROM_BRANCHES;
	}
	*chain = (struct call_chain){ sample->callchain, sample->callchain_length,
				      attr->sample_max_stack == UNWOUND_MAX_STACK };
	if (unlikely(sample->details->user_regs.values) && !chain->was_unwound)
		add_leaf_caller(session, event, chain);
	return chain->was_unwound ? STACK_FROM_RECORDER : STACK_FROM_KERNEL;
}

static inline bool take_chain(struct session *session, const struct session_event *event,
			      struct found_chain *found)
{
	if (likely(event->sample.callchain || sample__can_be_unwound(&event->sample)))
		found->origin = find_chain(session, event, &found->chain);
	else if (event->kept_chain)
		*found = *event->kept_chain;
	else
		return false;
	return true;
}

bool session__chain(struct session *session, const struct session_event *event,
		    struct found_chain *found)
{
	return take_chain(session, event, found);
}

stack_id session__stack(struct session *session, const struct session_event *event)
{
	const struct session_options *options = session->options;
	struct found_chain found;
	stack_id stack;

	if (!take_chain(session, event, &found))
		return NO_ID;
	session->ahead.wants_stacks |= found.chain.addresses == event->sample.callchain &&
				       !session->tool->only_stack_warnings;
	stack = machine__stack(&session->machine, event->thread, &found.chain,
			       look_ahead__hash(&session->ahead, &found.chain),
			       options->max_stack_given ? options->max_stack : UINT32_MAX);
	stack_health__count(&session->stack_health, stack, found.origin, event->evsel);
	/* As upstream does, unless the user chooses. Waits follow the samples beside them. */
	if (tristate_or(options->inline_frames,
			found.origin == STACK_FROM_COPY ||
				(event->state != STATE_RUNNING && session->has_stack_copies)))
		return machine__with_inlines(&session->machine, stack);
	return stack;
}
