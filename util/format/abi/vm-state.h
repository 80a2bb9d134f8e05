/* What a Lua VM was doing when it was sampled. */
#pragma once

#include "format/abi/sample.h"

/* The numbers are those of a sysprof stream. */
enum vm_state {
	VM_INTERP,
	VM_LFUNC,
	VM_FFUNC,
	VM_CFUNC,
	VM_GC,
	VM_EXIT,
	VM_RECORD,
	VM_OPT,
	VM_ASM,
	VM_TRACE,
	NR_VM_STATES
};

#define VM_STATE_WIDTH 6 /* of the longest name */

static inline const char *vm_state__name(enum vm_state state)
{
	static const char *const names[NR_VM_STATES] = { "INTERP", "LFUNC", "FFUNC",  "CFUNC",
							 "GC",	   "EXIT",  "RECORD", "OPT",
							 "ASM",	   "TRACE" };

	return names[state];
}

/* For a sample from a sysprof stream, whose raw data is the state. */
static inline enum vm_state sample__vm_state(const struct sample *sample)
{
	return (enum vm_state)load_u32(sample->details->raw);
}
