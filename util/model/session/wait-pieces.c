#include "model/session/wait-pieces.h"

/* The latest piece, which stands for all so far. */
struct held_wait {
	struct record_header *record;
	u64 offset;
	struct evsel *evsel;
	s32 pid, tid;
	u64 end, period;
};

static void send(struct workers *workers, struct machine *machine, struct pending_sample pending,
		 const struct sample *sample, const struct wait_cause *cause)
{
	struct sample_patch patch = { pending.evsel, sample->id, .period = sample->period };

	if (cause->waker == WAKER_THREAD && !*cause->waker_name)
		patch.waking_thread = threads__get(&machine->threads, cause->pid, cause->tid);
	workers__add(workers, pending.record, pending.offset, pending.evsel, &patch,
		     threads__get(&machine->threads, sample->pid, sample->tid));
}

/* Takes it out of the list. Its record is to be freed. */
static struct held_wait take(struct wait_pieces *pieces, s32 tid)
{
	u32 index = hashmap__get(&pieces->held_by_tid, (u32)tid, 0);
	struct held_wait held = { 0 };

	if (index == NO_ID)
		return held;
	held = pieces->held.items[index];
	pieces->held.items[index] = pieces->held.items[--pieces->held.len];
	hashmap__put(&pieces->held_by_tid, (u32)pieces->held.items[index].tid, 0, index);
	hashmap__remove(&pieces->held_by_tid, (u32)tid, 0);
	return held;
}

static void send_held(struct workers *workers, struct machine *machine, struct held_wait held)
{
	if (held.record)
		send(workers, machine,
		     (struct pending_sample){ held.record, held.offset, .evsel = held.evsel },
		     &(struct sample){ .pid = held.pid, .tid = held.tid, .period = held.period },
		     &NO_WAIT_CAUSE);
	free(held.record);
}

void wait_pieces__add(struct wait_pieces *pieces, struct workers *workers, struct machine *machine,
		      struct pending_sample pending, const struct sample *sample)
{
	const struct wait_cause cause = wait_cause__decode(sample);
	struct held_wait held = cause.summed ? (struct held_wait){ 0 } : take(pieces, sample->tid);
	struct sample whole = *sample;

	if (held.record && held.end == sample->time - sample->period &&
	    !(sample->misc & (MISC_WAIT_RUNNABLE | MISC_WAIT_UNKNOWN))) {
		whole.period += held.period;
		free(held.record);
	} else {
		send_held(workers, machine, held);
	}
	if (!cause.goes_on || pieces->stay_apart) {
		send(workers, machine, pending, &whole, &cause);
		return;
	}
	hashmap__put(&pieces->held_by_tid, (u32)sample->tid, 0, (u32)pieces->held.len);
	vec_push(&pieces->held,
		 { memcpy(xmalloc(pending.record->size), pending.record, pending.record->size),
		   pending.offset, pending.evsel, sample->pid, sample->tid, sample->time,
		   whole.period });
}

void wait_pieces__give_up(struct wait_pieces *pieces, struct workers *workers,
			  struct machine *machine, const s32 *tid)
{
	if (tid)
		send_held(workers, machine, take(pieces, *tid));
	while (!tid && pieces->held.len)
		send_held(workers, machine, take(pieces, vec_last(&pieces->held).tid));
}

void wait_pieces__free(struct wait_pieces *pieces)
{
	vec_for_each(held, &pieces->held)
		free(held->record);
	vec_free(&pieces->held);
	hashmap__free(&pieces->held_by_tid);
}
