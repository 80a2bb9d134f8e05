/*
 * The runtimes whose frames the recorder finds as it unwinds. They outlive each file, since a wait
 * can carry its stack into the next. One thread uses them at a time.
 */
#pragma once

#include <stdatomic.h>

#include "cmd/record/jit-names.h"
#include "cmd/record/runtime-choice.h"
#include "format/event/evlist.h"
#include "model/stacks/live-runtime.h"

struct live_runtimes {
	struct {
		struct live_runtime *runtime;
		struct frame_names names;
	} all[MOST_RUNTIMES];
	size_t count;
	bool sifts_jit_names; /* the owner sets it */
	struct jit_names jit_names;
	/* One of them has a process, whose memory goes with it. Any thread may read this. */
	atomic_bool wants_haste;

	/* Private. */
	struct hashmap pids; /* of their processes: whether its frames are read late */
	size_t nr_read_late;
	int_vec ending;
	bool has_had_process;
};

/* It must not move. */
void live_runtimes__init(struct live_runtimes *runtimes, struct runtime_choice choice,
			 bool is_launched);
/* Takes every record that is not a sample, in time order. */
void live_runtimes__note(struct live_runtimes *runtimes, const struct record_header *record);

static inline bool live_runtimes__have(const struct live_runtimes *runtimes, s32 pid)
{
	return hashmap__get(&runtimes->pids, (u32)pid, 0) != NO_ID;
}

/* Or NULL. */
struct foreign_code *live_runtimes__code_of(struct live_runtimes *runtimes,
					    const struct machine *machine,
					    const struct address_space *space,
					    const struct sample *sample);
void live_runtimes__add_frames(struct live_runtimes *runtimes, const struct address_space *space,
			       const struct sample *sample, const struct native_stack *native);
void live_runtimes__begin_file(struct live_runtimes *runtimes);
/* Puts the names of frames before the first samples that have them. */
void live_runtimes__end_batch(struct live_runtimes *runtimes, const struct evlist *events,
			      struct strbuf *records);
void live_runtimes__free(struct live_runtimes *runtimes);
