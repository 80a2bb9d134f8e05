/*
 * A JIT's map grows for as long as it runs, and a piece needs few of its lines. So the functions of
 * each process are kept here from piece to piece, and a piece gets a name just before the first
 * sample that needs it. One thread uses this at a time. All zeroes knows of none.
 */
#pragma once

#include "base/hashmap.h"
#include "format/abi/sample.h"

struct jit_names {
	/* Private. */
	VEC(struct named_jit *) processes;
	struct hashmap process_by_pid;
	u64 piece, batch; /* how many have begun */
};

void jit_names__begin_piece(struct jit_names *names);
/*
 * Takes every record that is not a sample, in time order. Returns false for one that has names,
 * which is used up.
 */
bool jit_names__take(struct jit_names *names, const struct record_header *record, u64 time);
/* Appends what this piece still lacks for the sample's frames, to go just before it. */
void jit_names__tell(struct jit_names *names, const struct sample_layout *layout,
		     const struct sample *sample, struct strbuf *out);
/* Maps are read on once in each batch. */
static inline void jit_names__end_batch(struct jit_names *names)
{
	names->batch++;
}

/* Whether the piece has samples of the process from before it had a map. */
bool jit_names__came_late(const struct jit_names *names, s32 pid);
void jit_names__free(struct jit_names *names);
