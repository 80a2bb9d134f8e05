/*
 * JIT code that jitdump files describe. Each function is mapped when the recording reaches its
 * time, so code at a reused address has the name of its time.
 */
#pragma once

#include "binary/symbol/jitdump.h"
#include "model/machine/machine.h"

/* Call it before a sample whenever machine->now has reached machine->next_change. */
void machine__advance(struct machine *machine);
/* Stops following the others. @is_kept goes by the ids of DSOs. */
void machine__keep_jitdumps(struct machine *machine, const bool *is_kept);

/* Opens the jitdump of a DSO and queues its code, or warns. */
void machine__follow_jitdump(struct machine *machine, struct dso *dso);
/* Queues the code that running JITs have added since. */
void machine__reread_jitdumps(struct machine *machine);
/* Likewise, but only for JITs that may give unwind data, since a large file is slow to read. */
void machine__reread_unwind_data(struct machine *machine);
bool machine__has_jitdump(const struct machine *machine, s32 pid);
/* Takes a function off the queue, with its DSO; NULL once none is due at machine->now. */
const struct jit_load *machine__take_jit_load(struct machine *machine, struct dso **dso);
/* Maps anonymous memory. The functions in it stay: each change of protection maps it anew. */
void machine__map_around_jit_code(struct machine *machine, struct thread *thread, u64 start,
				  u64 length, struct dso *dso);
