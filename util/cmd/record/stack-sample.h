/* Samples with a copy of the stack that the kernel did not write. */
#pragma once

#include "format/event/evsel.h"

struct user_state {
	const struct isa *isa; /* NULL if there are no registers */
	const u64 *registers;  /* by their DWARF numbers */
	const void *stack;
	size_t stack_size;
	bool is_stack_cut; /* there was more to copy */
};

/* Appends the sample, and of @state what its event has. Its only other optional field is raw data.
 */
void stack_sample__add(const struct evsel *evsel, const struct sample *sample,
		       const struct user_state *state, struct strbuf *records);
