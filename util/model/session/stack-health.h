/* What share of a recording's stacks is incomplete, why, and what mends it. All zeroes has seen
 * none. */
#pragma once

#include "format/event/evsel.h"
#include "model/machine/machine.h"

#define FEWEST_STACKS_WARNED_OF 8

enum stack_origin {
	STACK_FROM_KERNEL,
	STACK_FROM_COPY,
	STACK_FROM_RECORDER,
	STACK_FROM_BRANCHES
};

struct stack_count {
	u32 samples;
	u16 kernel_limit; /* the most frames that the kernel would have collected */
	u8 origin;
	bool has_registers : 1; /* so a leaf's caller was added from the link register, if there is
				   one */
	bool has_mended_entry : 1; /* if it is at a function's entry, the recorder added the caller
				    */
};

struct stack_health {
	VEC(struct stack_count) counts; /* by stack */
	u32 copy_size;			/* the largest among the events that copy the stack */
	/* One wait can be most of a profile, so these are judged by their length too. */
	u64 waited_ns[NR_STACK_ENDS];
};

/* Where the kernel stops walking frame pointers, unless the event or a sysctl says otherwise. */
#define USUAL_KERNEL_STACK_LIMIT 127

static inline u16 evsel__kernel_stack_limit(const struct evsel *evsel)
{
	return evsel->attr.sample_max_stack ? evsel->attr.sample_max_stack :
					      USUAL_KERNEL_STACK_LIMIT;
}

static inline void stack_health__count(struct stack_health *health, stack_id stack,
				       enum stack_origin origin, const struct evsel *evsel)
{
	struct stack_count *count;

	vec_extend_to(&health->counts, stack + 1, 0);
	count = &health->counts.items[stack];
	*count = (struct stack_count){ count->samples + 1, evsel__kernel_stack_limit(evsel),
				       (u8)origin, evsel->attr.sample_regs_user != 0,
				       evsel->attr.sample_stack_user != 0 };
	health->copy_size = MAX(health->copy_size, evsel->attr.sample_stack_user);
}

void stack_health__count_wait(struct stack_health *health, const struct sample *wait);

/* Whether the kernel stopped walking this stack because it was too deep. */
bool stack_health__hit_kernel_limit(const struct stack_health *health,
				    const struct machine *machine, stack_id stack);
/* Says nothing when all, or very nearly all, is well. */
void stack_health__warn(const struct stack_health *health, struct machine *machine);
void stack_health__free(struct stack_health *health);
