#include "cmd/record/wait-stacks.h"

#include "binary/symbol/symbol-lists.h"

/* Some kernels take the sample this many calls below the scheduler. */
#define MOST_FRAMES_BELOW_SCHEDULER 3

static bool is_in_scheduler(const struct scheduler_code *scheduler, u64 address)
{
	return address >= scheduler->start && address < scheduler->end;
}

/* Of a chain that starts with PERF_CONTEXT_KERNEL: the index of the first frame worth keeping. */
static size_t skip_scheduler(struct scheduler_code *scheduler, const struct sample *sample)
{
	const unaligned_u64 *chain = sample->callchain;
	size_t length = sample->callchain_length, first = 1;

	if (!scheduler->known)
		running_kernel_range("__sched_text_start", "__sched_text_end", &scheduler->start,
				     &scheduler->end);
	scheduler->known = true;
	while (first < length && !is_in_scheduler(scheduler, chain[first])) {
		if (first++ > MOST_FRAMES_BELOW_SCHEDULER)
			return 1;
	}
	while (first < length && is_in_scheduler(scheduler, chain[first]))
		first++;
	return first < length && chain[first] < PERF_CONTEXT_MAX ? first : 1;
}

void wait_stack__copy(struct scheduler_code *scheduler, const struct sample *sample, u64_vec *chain)
{
	size_t first = 0;

	chain->len = 0;
	vec_reserve(chain, sample->callchain_length);
	if (sample->callchain_length && sample->callchain[0] == PERF_CONTEXT_KERNEL) {
		chain->items[chain->len++] = PERF_CONTEXT_KERNEL;
		first = skip_scheduler(scheduler, sample);
	}
	for (size_t i = first; i < sample->callchain_length; i++)
		chain->items[chain->len++] = sample->callchain[i];
}

void sample__take_leaf_from_chain(struct sample *sample)
{
	sample->ip = 0;
	sample->cpumode = PERF_RECORD_MISC_USER;
	for (size_t i = 0; i < sample->callchain_length && !sample->ip; i++) {
		u64 address = sample->callchain[i];

		if (address < PERF_CONTEXT_MAX)
			sample->ip = address;
		else
			sample->cpumode = address == PERF_CONTEXT_KERNEL ? PERF_RECORD_MISC_KERNEL :
									   PERF_RECORD_MISC_USER;
	}
}
