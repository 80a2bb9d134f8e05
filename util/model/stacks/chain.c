#include "model/stacks/chain.h"

/* With --call-graph lbr, the user half of the stack is the calls in the branch record. */
static void chain_from_branches(const struct sample *sample, u64_vec *chain)
{
	const struct sample_details *details = sample->details;

	for (size_t i = 0;
	     i < sample->callchain_length && sample->callchain[i] != PERF_CONTEXT_USER; i++)
		vec_push(chain, sample->callchain[i]);
	vec_push(chain, PERF_CONTEXT_USER);
	vec_push(chain, details->branches[0].to);
	for (size_t i = 0; i < details->nr_branches; i++)
		vec_push(chain, details->branches[i].from);
}

/* Adds nothing unless the kernel's walk has skipped a caller that is in the link register. */
static void chain_with_leaf_caller(struct chain_finder *finder, const struct sample *sample,
				   const struct address_space *space)
{
	const unaligned_u64 *walked = sample->callchain;
	size_t leaf = 1;
	u64 caller;

	while (leaf < sample->callchain_length && walked[leaf - 1] != PERF_CONTEXT_USER)
		leaf++;
	if (leaf >= sample->callchain_length)
		return;
	caller = unwinder__caller_in_link_register(&finder->unwinder, space, sample, walked[leaf]);
	if (!caller)
		return;
	vec_append(&finder->addresses, walked, leaf + 1);
	vec_push(&finder->addresses, caller);
	vec_append(&finder->addresses, walked + leaf + 1, sample->callchain_length - leaf - 1);
}

bool chain_finder__find(struct chain_finder *finder, const struct evsel *evsel,
			const struct sample *sample, const struct address_space *space,
			struct call_chain *chain)
{
	const struct perf_event_attr *attr = &evsel->attr;

	*chain = (struct call_chain){ sample->callchain, sample->callchain_length,
				      CHAIN_FROM_KERNEL, attr };
	finder->addresses.len = 0;
	if (sample__can_be_unwound(sample)) {
		chain->origin = CHAIN_FROM_COPY;
		unwinder__append_chain(&finder->unwinder, space, sample, &finder->addresses);
	} else if (!sample->callchain) {
		return false;
	} else if (sample->details->nr_branches &&
		   attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) {
		chain->origin = CHAIN_FROM_BRANCHES;
		chain_from_branches(sample, &finder->addresses);
	} else if (attr->sample_max_stack == UNWOUND_MAX_STACK) {
		chain->origin = CHAIN_FROM_RECORDER;
	} else if (sample->details->user_regs.values) {
		chain_with_leaf_caller(finder, sample, space);
	}
	if (finder->addresses.len) {
		chain->addresses = finder->addresses.items;
		chain->length = finder->addresses.len;
	}
	return true;
}

void chain_finder__free(struct chain_finder *finder)
{
	unwinder__free(&finder->unwinder);
	vec_free(&finder->addresses);
}
