#include "model/session/workers.h"

#include "model/stacks/interpreter.h"

/* Long enough that handing one over costs little, and short enough for a CPU's own cache. */
#define LONGEST_BATCH 2048
#define LONGEST_BATCH_OF_TEXT 256
/* Of the records in all batches, whose pages of the file stay in memory. */
#define MOST_BYTES_UNDER_WAY (16UL << 20)
#define MOST_BATCH_BYTES (512UL << 10)
#define RECORDS_AHEAD 4

static void apply_patch(struct session_event *event, const struct sample_patch *patch)
{
	event->waker = patch->waker;
	if (patch->evsel) {
		event->evsel = patch->evsel;
		event->sample.id = patch->id;
		event->sample.period = patch->period;
	}
	if (patch->chain) {
		event->sample.callchain = patch->chain;
		event->sample.callchain_length = patch->chain_length;
	}
}

static inline void deliver(struct tool *tool, struct session *session,
			   const struct selection *selection, struct worker *worker,
			   const struct pending_sample *pending, u64 number)
{
	struct sample_details details;
	struct session_event event;

	if (unlikely(!sample__decode(&pending->evsel->layout, pending->record, &event.sample,
				     &details))) {
		sample_totals__count_malformed(&worker->totals, pending->offset,
					       PERF_RECORD_SAMPLE);
		return;
	}
	event.record = pending->record;
	event.offset = pending->offset;
	event.recorded_as = event.evsel = pending->evsel;
	event.thread = pending->thread;
	event.waker = NULL;
	event.worker = worker;
	event.number = number;
	event.state = STATE_RUNNING;
	if (unlikely(pending->patch))
		apply_patch(&event, pending->patch);
	else
		worker->totals.good_samples++;
	if (unlikely(event.thread->language) && !worker->shows_interpreter)
		sample__hide_interpreter(&event.sample, &worker->resolver, event.thread,
					 &worker->shown_chain);
	if (selection__take(selection, &event) && tool->sample)
		tool->sample(tool, session, &event);
}

/* The start has the fields and the chain, and the end says how much of a stack copy is used. */
static inline void prefetch_record(const struct record_header *record)
{
	const size_t lines = 6;

	for (size_t line = 1; line < lines && line * CACHE_LINE < record->size; line++)
		prefetch((const char *)record + line * CACHE_LINE);
	prefetch((const char *)record + record->size - 1);
}

static void work(struct conveyor *conveyor, unsigned int lane, u64 item, struct strbuf *text)
{
	struct workers *workers = container_of(conveyor, struct workers, conveyor);
	const struct batch *batch = &workers->batches[item % conveyor->window];
	const struct pending_sample *samples = batch->samples.items;
	struct worker *worker = workers->list.items[lane];
	/* The session's thread keeps writing beside these. */
	const struct workers shared = { .session = workers->session,
					.selection = workers->selection,
					.tool = workers->tool };
	size_t count = batch->samples.len;
	u64 first_number = batch->first_number;

	worker->batch = item;
	worker->text = text;
	for (size_t i = 0; i < count; i++) {
		prefetch(samples[MIN(i + 2UL * RECORDS_AHEAD, count - 1)].record);
		prefetch_record(samples[MIN(i + RECORDS_AHEAD, count - 1)].record);
		deliver(shared.tool, shared.session, shared.selection, worker, &samples[i],
			first_number + i);
	}
}

void workers__start(struct workers *workers, struct session *session, struct machine *machine,
		    const struct selection *selection, struct tool *tool,
		    const struct worker *model)
{
	*workers =
		(struct workers){ .session = session,
				  .machine = machine,
				  .selection = selection,
				  .tool = tool,
				  .batch_length = tool->out ? LONGEST_BATCH_OF_TEXT : LONGEST_BATCH,
				  .stamp = 1 };
	if (tool->is_parallel) {
		conveyor__start(&workers->conveyor, machine->store->commons.pool, MOST_THREADS,
				work, tool->out);
		workers->batches = xcalloc(workers->conveyor.window, sizeof(*workers->batches));
		workers->batch_bytes =
			MIN(MOST_BYTES_UNDER_WAY / workers->conveyor.window, MOST_BATCH_BYTES);
	}
	for (unsigned int i = 0; i < MAX(workers->conveyor.nr_lanes, 1); i++) {
		struct worker *worker = memcpy(xmalloc(sizeof(*worker)), model, sizeof(*worker));

		worker->index = i;
		worker->text = tool->out ? &tool->out->text : NULL;
		unwinder__init(&worker->chains.unwinder, machine);
		vec_push(&workers->list, worker);
	}
}

static void empty_batch(struct batch *batch)
{
	vec_for_each(thread, &batch->threads)
		thread_snapshot__release(*thread);
	batch->samples.len = batch->threads.len = batch->bytes = 0;
	arena__reset(&batch->storage);
}

static struct batch *open_batch(struct workers *workers)
{
	struct batch *batch =
		&workers->batches[workers->conveyor.nr_added % workers->conveyor.window];

	empty_batch(batch);
	vec_reserve(&batch->samples, workers->batch_length);
	batch->first_number = workers->nr_samples;
	batch->least_offset = ~0ULL;
	workers->stamp++;
	return workers->open = batch;
}

static void close_batch(struct workers *workers)
{
	workers->nr_samples += workers->open ? workers->open->samples.len : 0;
	if (steal(workers->open) && !conveyor__add(&workers->conveyor))
		workers->output_failed = true;
}

static const struct thread_snapshot *hold_for_batch(struct batch *batch,
						    struct thread_snapshot thread)
{
	struct thread_snapshot *snapshot = arena__copy(&batch->storage, &thread, sizeof(thread));

	thread_snapshot__hold(snapshot);
	vec_push(&batch->threads, snapshot);
	return snapshot;
}

static void take_snapshot(struct workers *workers, struct thread *thread)
{
	thread->snapshot =
		hold_for_batch(workers->open, machine__snapshot(workers->machine, thread));
	thread->snapshot_stamp = workers->stamp;
}

static void keep_copies(struct workers *workers, struct pending_sample *sample)
{
	struct arena *storage = &workers->open->storage;
	struct sample_patch *patch;

	sample->record = arena__copy(storage, sample->record, sample->record->size);
	if (!sample->patch)
		return;
	sample->patch = patch = arena__copy(storage, sample->patch, sizeof(*patch));
	if (patch->waking_thread && patch->waking_thread->snapshot_stamp != workers->stamp)
		take_snapshot(workers, patch->waking_thread);
	patch->waker = patch->waking_thread ? patch->waking_thread->snapshot : NULL;
	if (patch->chain)
		patch->chain =
			arena__copy(storage, patch->chain, patch->chain_length * sizeof(u64));
}

static void deliver_at_once(struct workers *workers, struct pending_sample sample,
			    const struct thread *thread)
{
	struct thread_snapshot snapshot =
		thread ? machine__snapshot(workers->machine, thread) : *sample.patch->as_it_was;
	struct thread_snapshot waker;
	struct sample_patch patch;

	if (sample.patch && sample.patch->waking_thread) {
		patch = *sample.patch;
		waker = machine__snapshot(workers->machine, patch.waking_thread);
		patch.waker = &waker;
		sample.patch = &patch;
	}
	sample.thread = &snapshot;
	workers->list.items[0]->text = workers->tool->out ? &workers->tool->out->text : NULL;
	deliver(workers->tool, workers->session, workers->selection, workers->list.items[0],
		&sample, workers->nr_samples++);
	workers->output_failed = workers->tool->out && !output__relieve(workers->tool->out);
}

void workers__add_slowly(struct workers *workers, struct pending_sample sample,
			 struct thread *thread)
{
	struct batch *batch = workers->open;

	/* A thread that ran when the recording began has no record of its switch in. */
	if (unlikely(thread && thread->presence == PRESENCE_UNKNOWN && !sample.evsel->is_off_cpu)) {
		threads__set_on_cpu(&workers->machine->threads, thread, true);
		workers__expect_change(workers);
	}
	if (!workers->tool->is_parallel) {
		deliver_at_once(workers, sample, thread);
		return;
	}
	if (unlikely(!batch))
		batch = open_batch(workers);
	if (thread && thread->snapshot_stamp != workers->stamp)
		take_snapshot(workers, thread);
	if (unlikely(workers->copies_records || sample.patch))
		keep_copies(workers, &sample);
	batch__push(batch, sample.record, sample.offset, sample.evsel,
		    thread ? thread->snapshot : hold_for_batch(batch, *sample.patch->as_it_was),
		    sample.patch);
	if (unlikely(batch->samples.len == workers->batch_length ||
		     batch->bytes >= workers->batch_bytes))
		close_batch(workers);
}

void workers__drain(struct workers *workers)
{
	if (!workers->batches)
		return;
	close_batch(workers);
	conveyor__drain(&workers->conveyor);
	for (unsigned int i = 0; i < workers->conveyor.window; i++)
		empty_batch(&workers->batches[i]);
}

u64 workers__least_offset(const struct workers *workers)
{
	u64 least = ~0ULL;

	for (unsigned int i = 0; workers->batches && i < workers->conveyor.window; i++) {
		if (workers->batches[i].samples.len)
			least = MIN(least, workers->batches[i].least_offset);
	}
	return least;
}

void workers__forget_code(struct workers *workers)
{
	vec_for_each(slot, &workers->list) {
		struct worker *worker = *slot;

		resolver__free(&worker->resolver);
		chain_finder__free(&worker->chains);
		stack_health__free(&worker->health);
		survey__free(&worker->leaves);
	}
}

void workers__free(struct workers *workers)
{
	workers__drain(workers);
	if (workers->batches)
		conveyor__end(&workers->conveyor);
	for (unsigned int i = 0; workers->batches && i < workers->conveyor.window; i++) {
		vec_free(&workers->batches[i].samples);
		vec_free(&workers->batches[i].threads);
		arena__free(&workers->batches[i].storage);
	}
	free(workers->batches);
	workers__forget_code(workers);
	vec_for_each(worker, &workers->list) {
		stack__free(&(*worker)->stack);
		stack__free(&(*worker)->waker_stack);
		vec_free(&(*worker)->shown_chain);
		vec_free(&(*worker)->shown_waker_chain);
		vec_free(&(*worker)->totals.events);
		free(*worker);
	}
	vec_free(&workers->list);
	*workers = (struct workers){ 0 };
}
