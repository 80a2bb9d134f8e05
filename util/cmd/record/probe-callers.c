#include "cmd/record/probe-callers.h"

#include "arch/host.h"
#include "format/event/tracefs.h"

/* Enough for the return address and what a prologue pushes after it. */
#define PROBE_STACK_SIZE 128

/* Lines of @list are "p:GROUP/EVENT PLACE". A return probe's start with 'r', and need no help. */
static bool is_listed(const char *list, const char *tracepoint)
{
	const char *event = strchr(tracepoint, ':');
	autofree char *start =
		xasprintf("p:%.*s/%s ", (int)(event - tracepoint), tracepoint, event + 1);

	return strstr(list, start) != NULL;
}

static bool is_walked_by_kernel(const struct perf_event_attr *attr)
{
	return attr->sample_type & PERF_SAMPLE_CALLCHAIN && !attr->exclude_callchain_user &&
	       !(attr->sample_type & (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_BRANCH_STACK));
}

void probe_callers__configure(struct record_options *options)
{
	autofree char *list = NULL;

	evlist__for_each(evsel, &options->evlist) {
		struct perf_event_attr *attr = &evsel->attr;

		if (!evsel->tracepoint || !is_walked_by_kernel(attr) || attr->write_backward ||
		    !arch_unwind_register_mask())
			continue;
		if (!list)
			list = tracefs_peek("uprobe_events");
		if (!list || !is_listed(list, evsel->tracepoint))
			continue;
		attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr->sample_regs_user = arch_unwind_register_mask();
		attr->sample_stack_user = PROBE_STACK_SIZE;
		attr->defer_callchain = 0;
		evsel->is_unwound_early = true;
	}
}

/* Its return address, or 0. Only one step is taken: a return probe hides those further out. */
static u64 unwind_to_caller(struct unwinder *unwinder, const struct address_space *space,
			    const struct sample *sample, u64_vec *scratch)
{
	const size_t caller = 2;

	scratch->len = 0;
	unwinder->kernel_walk_limit = 0;
	unwinder->relies_on_kernel_walk = false;
	unwinder__append_chain(unwinder, space, sample, scratch);
	if (scratch->len <= caller || scratch->items[0] != PERF_CONTEXT_USER ||
	    scratch->items[caller] - CUT_STACK_MARKER < NR_STACK_ENDS)
		return 0;
	return scratch->items[caller] + 1;
}

void probe_callers__mend(struct unwinder *unwinder, const struct address_space *space,
			 const struct sample *sample, u64_vec *chain)
{
	u64 caller = unwind_to_caller(unwinder, space, sample, chain);
	const unaligned_u64 *walk = sample->callchain;
	size_t length = sample->callchain_length;
	/* From 6.12 the kernel adds it where the function starts with the usual prologue. */
	bool is_skipped = caller && (length <= 2 || caller - walk[2] > 1);

	chain->len = 0;
	for (size_t i = 0; i < length; i++) {
		vec_push(chain, walk[i]);
		if (i == 1 && is_skipped)
			vec_push(chain, caller);
	}
}
