/*
 * At a function's entry the frame pointer is still its caller's, so the kernel's walk skips that
 * caller. Other samples seldom land there, but a uprobe's always do.
 */
#pragma once

#include "cmd/record/record-options.h"
#include "model/machine/unwinder.h"

/* Has each uprobe whose stacks the kernel walks copy the top of the stack too. */
void probe_callers__configure(struct record_options *options);
/* Sets @chain to the sample's own, with the probed function's caller if that was skipped. */
void probe_callers__mend(struct unwinder *unwinder, const struct address_space *space,
			 const struct sample *sample, u64_vec *chain);
