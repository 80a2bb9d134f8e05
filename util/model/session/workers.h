/*
 * Hands samples to the tool, in batches on all threads if the tool can take them so. Workers
 * decode, unwind and resolve. Only the session's thread calls these functions.
 */
#pragma once

#include "base/conveyor.h"
#include "model/session/selection.h"
#include "model/session/tool.h"

/* What a sample stands for, where that is not what its record says. */
struct sample_patch {
	struct evsel *evsel; /* of a group's member, with its id and period; or NULL */
	u64 id, period;
	const u64 *chain; /* or NULL */
	size_t chain_length;
	const struct thread_snapshot
		*as_it_was;		     /* in place of its thread as that is now; or NULL */
	struct thread *waking_thread;	     /* or NULL */
	const struct thread_snapshot *waker; /* private */
};

struct pending_sample {
	const struct record_header *record;
	u64 offset;
	struct evsel *evsel;
	const struct thread_snapshot *thread;
	const struct sample_patch *patch; /* or NULL */
};

struct batch {
	VEC(struct pending_sample) samples;
	VEC(struct thread_snapshot *) threads;
	struct arena storage;
	u64 first_number, least_offset;
	size_t bytes;
};

static inline void batch__push(struct batch *batch, const struct record_header *record, u64 offset,
			       struct evsel *evsel, const struct thread_snapshot *thread,
			       const struct sample_patch *patch)
{
	batch->samples.items[batch->samples.len++] =
		(struct pending_sample){ record, offset, evsel, thread, patch };
	batch->least_offset = MIN(batch->least_offset, offset);
	batch->bytes += record->size;
}

/* All zeroes has not started. */
struct workers {
	VEC(struct worker *) list; /* the first is the session's own thread */
	bool output_failed;
	bool copies_records; /* their bytes do not outlast the call that adds them */

	/* Private. */
	struct session *session;
	struct machine *machine;
	const struct selection *selection;
	struct tool *tool;
	struct conveyor conveyor;
	struct batch
		*batches;   /* one for each place in the conveyor's window; NULL unless parallel */
	struct batch *open; /* that is being filled, or NULL */
	size_t batch_length, batch_bytes; /* the most */
	u64 nr_samples;			  /* before the open batch */
	u64 stamp;			  /* a thread's snapshot serves until this changes */
};

/* Each worker starts as a copy of @model. All that is given must outlive them. */
void workers__start(struct workers *workers, struct session *session, struct machine *machine,
		    const struct selection *selection, struct tool *tool,
		    const struct worker *model);
/* @thread is NULL if the patch has it as it was. */
void workers__add_slowly(struct workers *workers, struct pending_sample sample,
			 struct thread *thread);
/* Returns once the tool has had every sample. No worker refers to the machine then. */
void workers__drain(struct workers *workers);
/* The offset before which no worker needs the file any more. */
u64 workers__least_offset(const struct workers *workers);
/* After draining: forgets all frames, and all else that refers to maps or binaries. */
void workers__forget_code(struct workers *workers);
void workers__free(struct workers *workers);

/* Before a change to the machine. */
static inline void workers__expect_change(struct workers *workers)
{
	workers->stamp++;
}

/* The snapshot is taken from @thread. @patch may be NULL. */
static inline void workers__add(struct workers *workers, const struct record_header *record,
				u64 offset, struct evsel *evsel, const struct sample_patch *patch,
				struct thread *thread)
{
	struct batch *batch = workers->open;

	if (unlikely(!batch || thread->snapshot_stamp != workers->stamp || patch ||
		     workers->copies_records || batch->samples.len + 1 == workers->batch_length ||
		     batch->bytes >= workers->batch_bytes))
		workers__add_slowly(workers,
				    (struct pending_sample){ record, offset, evsel, NULL, patch },
				    thread);
	else
		batch__push(batch, record, offset, evsel, thread->snapshot, NULL);
}
