#include "model/session/dispatch.h"

#include "model/machine/mappings.h"

/* A sample waits only until its thread returns to user space, so few do at a time. */
#define MOST_DEFERRED 4096

static const struct deferred_chain never_came;

static inline __attribute__((always_inline)) void send(struct dispatcher *dispatcher,
						       struct pending_sample sample)
{
	const u8 *ids = (const u8 *)sample.record + sample.evsel->layout.sample.tid;
	bool has_ids = sample.evsel->layout.sample.tid;
	struct machine *machine = dispatcher->machine;

	if (unlikely(cpumode__is_guest(record__cpumode(sample.record)) && !machine->guest.image)) {
		workers__expect_change(dispatcher->workers);
		machine__assume_guest_kernel(machine);
	}
	workers__add(dispatcher->workers, sample.record, sample.offset, sample.evsel, sample.patch,
		     threads__get(&machine->threads, has_ids ? (s32)load_u32(ids) : -1,
				  has_ids ? (s32)load_u32(ids + sizeof(u32)) : -1));
}

/* With leader sampling, a sample carries each member's running count, and stands for one of each.
 */
static void send_counts(struct dispatcher *dispatcher, struct pending_sample pending,
			const struct sample *sample, struct sample_patch *patch)
{
	for (u64 i = 0; i < sample->details->nr_counts; i++) {
		struct counter_reading reading = sample__count(&pending.evsel->layout, sample, i);
		u32 slot = hashmap__add(&dispatcher->previous_count_by_id, reading.id,
					pending.evsel->attr.inherit ? (u32)sample->tid : 0,
					dispatcher->previous_counts.len);
		u64 *previous;

		vec_extend_to(&dispatcher->previous_counts, slot + 1UL, 0);
		previous = &dispatcher->previous_counts.items[slot];
		patch->evsel = evlist__event_of_id(dispatcher->evlist, reading.id);
		patch->id = reading.id;
		/* A count that went down belongs to a new thread with the same id. */
		patch->period = reading.value - (reading.value >= *previous ? *previous : 0);
		*previous = reading.value;
		if (!patch->evsel)
			sample_totals__count_malformed(dispatcher->totals, pending.offset,
						       PERF_RECORD_SAMPLE);
		else if (patch->period)
			send(dispatcher, pending);
	}
}

static void send_patched(struct dispatcher *dispatcher, struct pending_sample pending,
			 const struct sample *sample, const u64_vec *chain)
{
	struct sample_patch patch = { .chain = chain->items, .chain_length = chain->len };

	pending.patch = &patch;
	if (sample->details->nr_counts && pending.evsel->attr.read_format & PERF_FORMAT_ID)
		send_counts(dispatcher, pending, sample, &patch);
	else
		send(dispatcher, pending);
}

/* Sends the waiting sample at @index, with @user in place of its marker and cookie. */
static void complete_deferred(struct dispatcher *dispatcher, size_t index,
			      const struct deferred_chain *user)
{
	struct deferred_sample *waiting = &dispatcher->deferred.items[index];
	autofree struct record_header *record = waiting->record;
	struct pending_sample pending = { record, waiting->offset,
					  .evsel = evlist__event_of(dispatcher->evlist, record) };
	autovec u64_vec chain = { 0 };
	struct sample_details details;
	struct sample sample;

	memmove(waiting, waiting + 1, (--dispatcher->deferred.len - index) * sizeof(*waiting));
	if (!pending.evsel || !sample__decode(&pending.evsel->layout, record, &sample, &details))
		return;
	sample__join_callchain(&sample, user, &chain);
	send_patched(dispatcher, pending, &sample, &chain);
}

static void defer(struct dispatcher *dispatcher, struct pending_sample pending,
		  const struct sample *sample)
{
	struct deferred_sample waiting = {
		.record =
			memcpy(xmalloc(pending.record->size), pending.record, pending.record->size),
		.offset = pending.offset,
		.cookie = sample->callchain[sample->callchain_length - 1],
		.tid = sample->tid,
	};

	if (dispatcher->deferred.len >= MOST_DEFERRED)
		complete_deferred(dispatcher, 0, &never_came);
	vec_push(&dispatcher->deferred, waiting);
}

/* Without decoding it. Unless there are counts, the chain follows the fixed fields. */
static inline bool depends_on_other_records(const struct sample_layout *layout,
					    const struct record_header *record)
{
	const u8 *chain = (const u8 *)record + layout->sample.size;
	size_t room = (record->size - layout->sample.size) / sizeof(u64);
	u64 length;

	if (!(layout->sample_type & PERF_SAMPLE_CALLCHAIN) ||
	    layout->sample_type & PERF_SAMPLE_READ)
		return layout->sample_type & PERF_SAMPLE_READ;
	length = room ? load_u64(chain) : 0;
	return length >= 2 && length < room &&
	       load_u64(chain + (length - 1) * sizeof(u64)) == PERF_CONTEXT_USER_DEFERRED;
}

static inline bool is_followed_allocation(const struct dispatcher *dispatcher,
					  const struct evsel *evsel)
{
	return evsel->heap_event && heap_ledger__is_open(&dispatcher->heap);
}

static void settle(struct dispatcher *dispatcher, struct pending_sample pending)
{
	struct sample_details details;
	struct sample sample;

	if (!sample__decode(&pending.evsel->layout, pending.record, &sample, &details)) {
		sample_totals__count_malformed(dispatcher->totals, pending.offset,
					       PERF_RECORD_SAMPLE);
		return;
	}
	dispatcher->totals->good_samples++;
	if (is_followed_allocation(dispatcher, pending.evsel))
		heap_ledger__add(&dispatcher->heap, pending, &sample);
	else if (pending.evsel == dispatcher->joined_waits)
		wait_pieces__add(&dispatcher->pieces, dispatcher->workers, dispatcher->machine,
				 pending, &sample);
	else if (sample__is_deferred(&sample) && !dispatcher->keeps_chains_apart)
		defer(dispatcher, pending, &sample);
	else
		send_patched(dispatcher, pending, &sample, &(u64_vec){ 0 });
}

void dispatcher__add(struct dispatcher *dispatcher, const struct record_header *record, u64 offset)
{
	struct pending_sample pending = { record, offset,
					  .evsel = evlist__event_of(dispatcher->evlist, record) };

	if (unlikely(!pending.evsel || record->size < pending.evsel->layout.sample.size))
		sample_totals__count_malformed(dispatcher->totals, offset, PERF_RECORD_SAMPLE);
	else if (unlikely(pending.evsel == dispatcher->joined_waits ||
			  is_followed_allocation(dispatcher, pending.evsel) ||
			  depends_on_other_records(&pending.evsel->layout, record)))
		settle(dispatcher, pending);
	else
		send(dispatcher, pending);
}

bool dispatcher__take_chain(struct dispatcher *dispatcher, const struct session_event *event)
{
	struct deferred_chain chain;

	if (!record__decode_deferred_chain(event->record, &chain))
		return false;
	for (size_t i = 0; i < dispatcher->deferred.len;) {
		const struct deferred_sample *waiting = &dispatcher->deferred.items[i];

		if (waiting->cookie == chain.cookie &&
		    (event->sample.tid == -1 || waiting->tid == event->sample.tid))
			complete_deferred(dispatcher, i, &chain);
		else
			i++;
	}
	return true;
}

void dispatcher__give_up(struct dispatcher *dispatcher, const s32 *tid)
{
	wait_pieces__give_up(&dispatcher->pieces, dispatcher->workers, dispatcher->machine, tid);
	for (size_t i = 0; i < dispatcher->deferred.len;) {
		if (!tid || dispatcher->deferred.items[i].tid == *tid)
			complete_deferred(dispatcher, i, &never_came);
		else
			i++;
	}
}

void dispatcher__free(struct dispatcher *dispatcher)
{
	vec_for_each(waiting, &dispatcher->deferred)
		free(waiting->record);
	vec_free(&dispatcher->deferred);
	heap_ledger__free(&dispatcher->heap);
	wait_pieces__free(&dispatcher->pieces);
	hashmap__free(&dispatcher->previous_count_by_id);
	vec_free(&dispatcher->previous_counts);
}
