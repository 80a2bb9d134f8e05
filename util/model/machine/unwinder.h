/*
 * Turns a sample's registers and copy of the stack into a call chain, through the machine's address
 * spaces. Each thread that unwinds has an unwinder of its own, which is its cache.
 */
#pragma once

#include "binary/unwind/readings.h"
#include "binary/unwind/rule-cache.h"
#include "format/abi/sample.h"
#include "model/machine/machine.h"

#define MOST_UNWOUND_FRAMES 4096
/* A sample is at most this long, and its other fields leave a little less for the stack. */
#define LARGEST_SAMPLE 65536
#define LARGEST_COPY 64000

/* A span of code in the current address space. */
struct code_span {
	u64 start, size;
	u64 version; /* of its space, and the ISA */
	u64 bias;    /* added to an address in it, this gives the DSO's own */
	struct dso *dso;
	u32 scope; /* of its rules in the cache */
};

struct unwinder {
	const struct machine *machine;
	/* What the last chain needed of the stack, if the copy stopped at an absent page. */
	u64 absent_start, absent_end;
	/* If not 0, the kernel walked up to this many frames too. Go's stacks go on with those. */
	size_t kernel_walk_limit;
	bool relies_on_kernel_walk; /* so do all others, where the copy ends */
	bool knows_only_pointers;   /* to the stack and the code: /proc shows no other register */
	bool is_live;		    /* the processes run now, so their code can be read */
	struct code_lookup lookup;  /* the caller may set its foreign code */
	/* If the caller sets it, it gets those of the last chain's first so many user frames. */
	u64 *stack_pointers;
	size_t nr_stack_pointers;

	/* Private. */
	const struct isa *isa;
	const struct address_space *space;
	struct code_span spans[128]; /* by address and version */
	struct rule_cache cache;
	u64 live_ip; /* the innermost address, if it has this rule for this stack alone: */
	struct rule_storage live_rule;
};

void unwinder__init(struct unwinder *unwinder, const struct machine *machine);
/* Empties the cache, which knows DSOs by their ids. The unwinder stays usable. */
void unwinder__free(struct unwinder *unwinder);

static inline bool sample__can_be_unwound(const struct sample *sample)
{
	return sample->details->user_regs.values && sample->details->user_stack;
}

/*
 * Appends the sample's kernel frames and unwound user frames, in the form that the kernel writes. A
 * stack that is cut short ends in a marker.
 */
void unwinder__append_chain(struct unwinder *unwinder, const struct address_space *space,
			    const struct sample *sample, u64_vec *chain);

/* The return address that the kernel's walk from @leaf left in the link register; or 0. */
u64 unwinder__caller_in_link_register(struct unwinder *unwinder, const struct address_space *space,
				      const struct sample *sample, u64 leaf);
