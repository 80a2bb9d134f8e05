/* What a timeline shows besides samples: losses, births and deaths, and the live heap. */
#pragma once

#include "analysis/named/named-profile.h"
#include "model/session/heap-ledger.h"

struct thread_life {
	u64 forked_at, exited_at;
	s32 parent_pid;
};

/* Those of one recording. All zeroes is empty. */
struct happenings {
	/* A recorder may tell of one loss both ways. */
	struct loss_list {
		VEC(struct named_loss) losses;
		u64 total;
	} in_rings, of_events;
	VEC(struct thread_life) lives;
	struct hashmap life_by_task;
};

/* For any record but a sample. */
void happenings__take(struct happenings *happenings, const struct session_event *event);
/* After the recording's threads were added, and before the recording itself is. */
void happenings__add_to(const struct happenings *happenings, struct named_profile *profile);
/* Likewise. The recording ends at @end. */
void happenings__add_heap(const struct heap_ledger *heap, u64 end, struct named_profile *profile);
void happenings__free(struct happenings *happenings);
