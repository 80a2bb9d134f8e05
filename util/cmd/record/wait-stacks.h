/* The stack that a wait is charged to. */
#pragma once

#include "format/abi/sample.h"

/* Where the kernel keeps schedule() and the functions that sleep in it. All zeroes at first. */
struct scheduler_code {
	u64 start, end;
	bool known;
};

/*
 * Sets @chain to the sample's, less the scheduler's frames. Every wait ends in those, so without
 * them the leaf says what was waited for, as /proc/PID/wchan does.
 */
void wait_stack__copy(struct scheduler_code *scheduler, const struct sample *sample,
		      u64_vec *chain);
/* Sets the address and the cpumode. An empty chain gives address 0 in user space. */
void sample__take_leaf_from_chain(struct sample *sample);
