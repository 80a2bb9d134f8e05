/* Gathers, from several records, what a thread waits for and who wakes it. */
#pragma once

#include "cmd/record/unwind-records.h"
#include "cmd/record/wait-marks.h"
#include "cmd/record/wait-objects.h"

/* Of one thread's present wait. All zeroes knows nothing. */
struct wait_evidence {
	struct waiting_call call;
	enum waker_kind waker;
	s32 waker_pid, waker_tid;
	s32 chain_tid; /* the thread that @chain is of, or 0 */
	u64_vec chain;
};

/* Set the first three, and objects.clock. */
struct wait_causes {
	struct record_unwinder *unwinder;
	const struct evsel *waker_event; /* or NULL */
	struct wait_objects objects;
	struct kernel_roles roles;

	/* Private. */
	struct hashmap stranger_by_tid;
	struct intern_table strangers; /* the names of wakers that are not recorded */
};

/* Takes the first arguments from the registers of a switch's sample, as the kernel wrote it. */
void waiting_call__take_arguments(struct waiting_call *call, const struct sample *sample);
/* Takes any of the marks that tell of a wake-up. */
void wait_causes__take_waking(struct wait_causes *causes, struct wait_evidence *evidence,
			      const struct mark_record *mark);
/* Without @is_woken it names no waker. The cause lasts until the next call. */
struct wait_cause wait_causes__conclude(struct wait_causes *causes,
					const struct wait_evidence *evidence, struct waiter waiter,
					bool is_woken);
void wait_causes__free(struct wait_causes *causes);

static inline void wait_evidence__forget_waker(struct wait_evidence *evidence)
{
	evidence->waker = WAKER_UNKNOWN;
	evidence->chain_tid = 0;
}
