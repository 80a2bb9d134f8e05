#include "model/session/heap-ledger.h"

#include "base/search.h"
#include "model/stacks/interpreter.h"

struct allocation {
	struct thread_snapshot
		thread; /* held, so that its stack resolves after the process is gone */
	u64 offset, number;
	u64 bytes; /* of a mapping, what is left of it */
	u32 site;  /* NO_ID unless the filters choose it */
	bool is_kept_as_leak;
	struct evsel *evsel;
	struct record_header record[];
};

struct mapped_piece {
	u64 start, end;
	struct allocation *mapping;
};

struct heap_process {
	s32 pid;
	struct hashmap threads; /* by id, since not every thread's start is in the recording */
	u32 nr_threads;
	allocation_list live;
	u64_vec addresses; /* in step */
	struct hashmap live_by_address;
	VEC(struct mapped_piece) pieces; /* by address */
};

void heap_ledger__init(struct heap_ledger *ledger, const struct evlist *events,
		       struct workers *workers, struct machine *machine,
		       const struct selection *selection)
{
	const time_ranges *ranges = &selection->time_ranges;
	const struct sample_filter *filter = &selection->options->filter;
	struct heap_ledger made = { .workers = workers,
				    .machine = machine,
				    .ranges = ranges,
				    .options = selection->options };

	evlist__for_each(evsel, events)
		made.events[evsel->heap_event] = evsel;
	for (enum heap_event event = HEAP_ALLOCATED; event < NR_HEAP_EVENTS; event++) {
		if (!made.events[event])
			return;
	}
	made.last_time = ranges->len ? 0 : ~0ULL;
	vec_for_each(range, ranges)
		made.last_time = MAX(made.last_time, range->last);
	heap_trends__init(&made.trends, ranges->len ? ranges->items[0].first : 0);
	if (filter->dsos.len || filter__looks_at_symbols(filter)) {
		made.resolver = xcalloc(1, sizeof(*made.resolver));
		made.resolver->rules.with_symbols = filter__looks_at_symbols(filter);
	}
	*ledger = made;
}

static bool is_chosen(const struct heap_ledger *ledger, u64 time)
{
	return !ledger->ranges->len || time_ranges__contain(ledger->ranges, time);
}

static struct thread_snapshot thread_of(const struct heap_ledger *ledger,
					const struct sample *sample)
{
	return machine__snapshot(ledger->machine,
				 threads__get(&ledger->machine->threads, sample->pid, sample->tid));
}

/* The others are still followed, since a view's percentages and the peak's time are of all. */
static bool passes_filters(const struct heap_ledger *ledger, const struct sample *sample)
{
	const struct sample_filter *filter = &ledger->options->filter;
	const int_vec *cpus = &ledger->options->cpus;
	const struct thread_snapshot thread = thread_of(ledger, sample);
	autovec u64_vec chain = { 0 };
	struct sample shown = *sample;
	frame_id leaf;

	if (!filter__takes_task(filter, sample->pid, sample->tid) ||
	    !filter__takes_comm(filter, thread.name) ||
	    (cpus->len && sample->cpu >= 0 && !int_vec__contains(cpus, sample->cpu)))
		return false;
	if (!ledger->resolver)
		return true;
	if (!ledger->workers->list.items[0]->shows_interpreter)
		sample__hide_interpreter(&shown, ledger->resolver, &thread, &chain);
	leaf = resolver__frame(ledger->resolver, &thread, shown.cpumode, shown.ip);
	return filter__takes_frame(filter, resolver__at(ledger->resolver, leaf));
}

/* @bytes wraps around for a free. */
static void note_change(struct heap_ledger *ledger, const struct allocation *allocation, u64 time,
			u64 bytes)
{
	bool is_mapping = allocation->evsel->heap_event == HEAP_MAPPED;

	ledger->live_bytes += is_mapping ? 0 : bytes;
	if (allocation->site == NO_ID)
		return;
	ledger->chosen_live_bytes += is_mapping ? 0 : bytes;
	heap_trends__change(&ledger->trends, allocation->site, time, bytes);
}

static void add_thread(struct heap_process *process, s32 tid)
{
	process->nr_threads += hashmap__get(&process->threads, (u32)tid, 0) == NO_ID;
	hashmap__put(&process->threads, (u32)tid, 0, 0);
}

/* Returns whether it was the last. */
static bool remove_thread(struct heap_process *process, s32 tid)
{
	if (hashmap__get(&process->threads, (u32)tid, 0) == NO_ID)
		return false;
	hashmap__remove(&process->threads, (u32)tid, 0);
	return --process->nr_threads == 0;
}

static struct heap_process *process_of(struct heap_ledger *ledger, s32 pid)
{
	u32 index = hashmap__add(&ledger->process_by_pid, (u32)pid, 0, ledger->processes.len);

	if (index == ledger->processes.len) {
		vec_push(&ledger->processes, xcalloc(1, sizeof(struct heap_process)));
		vec_last(&ledger->processes)->pid = pid;
		add_thread(vec_last(&ledger->processes), pid);
	}
	return ledger->processes.items[index];
}

static struct allocation *keep(struct heap_ledger *ledger, struct pending_sample pending,
			       const struct sample *sample, u64 bytes)
{
	struct allocation *allocation = xmalloc(sizeof(*allocation) + pending.record->size);

	*allocation =
		(struct allocation){ thread_of(ledger, sample), pending.offset,
				     ledger->nr_allocations++, bytes, .evsel = pending.evsel };
	thread_snapshot__hold(&allocation->thread);
	memcpy(allocation->record, pending.record, pending.record->size);
	allocation->site =
		passes_filters(ledger, sample) ?
			heap_trends__site_of(&ledger->trends, sample, &allocation->thread) :
			NO_ID;
	note_change(ledger, allocation, sample->time, bytes);
	return allocation;
}

static void discard(struct allocation *allocation)
{
	thread_snapshot__release(&allocation->thread);
	free(allocation);
}

static void send_as(struct heap_ledger *ledger, const struct allocation *allocation,
		    enum heap_event event)
{
	const struct sample_patch patch = { ledger->events[event], .period = allocation->bytes,
					    .as_it_was = &allocation->thread };

	if (ledger->totals.has_lost_frees)
		return;
	ledger->totals.of[event] +=
		event == HEAP_PEAK || allocation->site == NO_ID ? 0 : allocation->bytes;
	workers__add_slowly(ledger->workers,
			    (struct pending_sample){ allocation->record, allocation->offset,
						     allocation->evsel, .patch = &patch },
			    NULL);
}

static void discard_all(allocation_list *list)
{
	vec_for_each(allocation, list)
		discard(*allocation);
	list->len = 0;
}

static void note_level(struct heap_ledger *ledger, u64 time)
{
	if (!is_chosen(ledger, time))
		return;
	heap_trends__note_level(&ledger->trends, time, ledger->chosen_live_bytes);
	if (ledger->live_bytes <= ledger->peak_bytes)
		return;
	ledger->peak_bytes = ledger->live_bytes;
	ledger->totals.of[HEAP_PEAK] = ledger->chosen_live_bytes;
	ledger->totals.peak_time = time;
	ledger->nr_at_peak = ledger->nr_allocations;
	discard_all(&ledger->gone_since_peak);
}

/* The chosen time begins with what was live before it. Call this before each change. */
static void note_first_level(struct heap_ledger *ledger, u64 time)
{
	if (ledger->ranges->len && !ledger->trends.levels.len && ledger->live_bytes &&
	    time >= ledger->ranges->items[0].first)
		note_level(ledger, ledger->ranges->items[0].first);
}

static void retire(struct heap_ledger *ledger, struct allocation *allocation, u64 time)
{
	note_change(ledger, allocation, time, -allocation->bytes);
	if (allocation->number < ledger->nr_at_peak)
		vec_push(&ledger->gone_since_peak, allocation);
	else
		discard(allocation);
}

static void release(struct heap_ledger *ledger, struct heap_process *process, u64 address, u64 time)
{
	u32 index = hashmap__get(&process->live_by_address, address, 0);

	if (index == NO_ID)
		return;
	/* The chosen time may begin at its highest. */
	note_level(ledger, time);
	retire(ledger, process->live.items[index], time);
	process->live.items[index] = process->live.items[--process->live.len];
	process->addresses.items[index] = process->addresses.items[--process->addresses.len];
	hashmap__put(&process->live_by_address, process->addresses.items[index], 0, index);
	hashmap__remove(&process->live_by_address, address, 0);
	note_level(ledger, time);
}

static void allocate(struct heap_ledger *ledger, struct pending_sample pending,
		     const struct sample *sample, u64 address)
{
	struct heap_process *process = process_of(ledger, sample->pid);
	struct allocation *allocation;

	/* It was freed in a way that the helper does not see. */
	release(ledger, process, address, sample->time);
	allocation = keep(ledger, pending, sample, sample->period);
	hashmap__put(&process->live_by_address, address, 0, (u32)process->live.len);
	vec_push(&process->live, allocation);
	vec_push(&process->addresses, address);
	note_level(ledger, sample->time);
}

static void insert_piece(struct heap_process *process, size_t index, struct mapped_piece piece)
{
	vec_push(&process->pieces, { 0 });
	memmove(process->pieces.items + index + 1, process->pieces.items + index,
		(process->pieces.len - index - 1) * sizeof(piece));
	process->pieces.items[index] = piece;
}

static void shrink_mapping(struct heap_ledger *ledger, struct allocation *mapping, u64 bytes,
			   u64 time)
{
	note_change(ledger, mapping, time, -bytes);
	mapping->bytes -= bytes;
	if (!mapping->bytes)
		discard(mapping);
}

/* Returns the index at which a piece in that range belongs. */
static size_t unmap(struct heap_ledger *ledger, struct heap_process *process, u64 start, u64 end,
		    u64 time)
{
	size_t index = vec_count_until(&process->pieces, end, start);

	while (index < process->pieces.len && process->pieces.items[index].start < end) {
		struct mapped_piece *place = &process->pieces.items[index], piece = *place;

		memmove(place, place + 1, (--process->pieces.len - index) * sizeof(piece));
		if (piece.start < start)
			insert_piece(process, index++,
				     (struct mapped_piece){ piece.start, start, piece.mapping });
		if (piece.end > end)
			insert_piece(process, index,
				     (struct mapped_piece){ end, piece.end, piece.mapping });
		shrink_mapping(ledger, piece.mapping, MIN(piece.end, end) - MAX(piece.start, start),
			       time);
	}
	return index;
}

static void follow(struct heap_ledger *ledger, struct pending_sample pending,
		   const struct sample *sample, struct heap_range range)
{
	enum heap_event event = pending.evsel->heap_event;
	u64 end = range.address + MIN(range.size, ~range.address);
	struct heap_process *process;
	size_t index;

	if (event == HEAP_ALLOCATED) {
		allocate(ledger, pending, sample, range.address);
		return;
	}
	process = process_of(ledger, sample->pid);
	if (end == range.address) {
		if (event == HEAP_FREED)
			release(ledger, process, range.address, sample->time);
		return;
	}
	index = unmap(ledger, process, range.address, end, sample->time);
	if (event != HEAP_MAPPED)
		return;
	insert_piece(process, index,
		     (struct mapped_piece){ range.address, end,
					    keep(ledger, pending, sample, end - range.address) });
}

static void send_now(struct heap_ledger *ledger, struct pending_sample pending,
		     const struct sample *sample, enum heap_event event, u64 period)
{
	const struct sample_patch patch = { ledger->events[event], sample->id, .period = period };

	ledger->totals.of[event] +=
		is_chosen(ledger, sample->time) && passes_filters(ledger, sample) ? period : 0;
	workers__add(ledger->workers, pending.record, pending.offset, pending.evsel, &patch,
		     threads__get(&ledger->machine->threads, sample->pid, sample->tid));
}

void heap_ledger__add(struct heap_ledger *ledger, struct pending_sample pending,
		      const struct sample *sample)
{
	const struct heap_range *range = sample__heap_range(sample);
	enum heap_event event = pending.evsel->heap_event;

	if (!range || (event != HEAP_ALLOCATED && event != HEAP_MAPPED && event != HEAP_FREED))
		return;
	if (event != HEAP_FREED)
		send_now(ledger, pending, sample, event, sample->period);
	if (event == HEAP_ALLOCATED)
		send_now(ledger, pending, sample, HEAP_COUNT, range->count);
	note_first_level(ledger, sample->time);
	if (sample->time <= ledger->last_time)
		follow(ledger, pending, sample, *range);
}

static int compare_numbers(const void *a, const void *b)
{
	return COMPARE((*(struct allocation *const *)a)->number,
		       (*(struct allocation *const *)b)->number);
}

/* It is claimed only at the end, when it is known that no free was lost. */
static void keep_as_leak(struct heap_ledger *ledger, const struct allocation *allocation)
{
	size_t size = sizeof(*allocation) + allocation->record->size;

	vec_push(&ledger->leaks, memcpy(xmalloc(size), allocation, size));
	thread_snapshot__hold(&vec_last(&ledger->leaks)->thread);
}

/* With @is_leaked, what it still has is live at the end. */
static void empty_process(struct heap_ledger *ledger, struct heap_process *process, u64 time,
			  bool is_leaked)
{
	vec_sort(&process->live, compare_numbers);
	vec_for_each(allocation, &process->live) {
		if (is_leaked)
			keep_as_leak(ledger, *allocation);
		retire(ledger, *allocation, time);
	}
	vec_for_each(piece, &process->pieces) {
		struct allocation *mapping = piece->mapping;

		/* A mapping in several pieces is sent once. */
		if (is_leaked && !mapping->is_kept_as_leak)
			keep_as_leak(ledger, mapping);
		mapping->is_kept_as_leak = true;
		shrink_mapping(ledger, mapping, piece->end - piece->start, time);
	}
	vec_free(&process->live);
	vec_free(&process->addresses);
	vec_free(&process->pieces);
	hashmap__free(&process->live_by_address);
}

static void end_process(struct heap_ledger *ledger, struct heap_process *process, u64 time,
			bool is_leaked)
{
	u32 index = hashmap__get(&ledger->process_by_pid, (u32)process->pid, 0);

	empty_process(ledger, process, time, is_leaked);
	ledger->processes.items[index] = ledger->processes.items[--ledger->processes.len];
	hashmap__put(&ledger->process_by_pid, (u32)ledger->processes.items[index]->pid, 0, index);
	hashmap__remove(&ledger->process_by_pid, (u32)process->pid, 0);
	hashmap__free(&process->threads);
	free(process);
}

void heap_ledger__note(struct heap_ledger *ledger, const struct session_event *event)
{
	const struct record_header *record = event->record;
	u64 time = event->sample.time;
	struct heap_process *process;
	struct comm_record comm;
	struct task_record task;

	if (record->type == PERF_RECORD_LOST_SAMPLES && event->evsel == ledger->events[HEAP_FREED])
		ledger->totals.has_lost_frees = true;
	if (record->type == PERF_RECORD_FORK && record__decode_task(record, &task))
		add_thread(process_of(ledger, task.pid), task.tid);
	note_first_level(ledger, time);
	if (!time || time > ledger->last_time)
		return;
	if (record->type == PERF_RECORD_COMM && record__decode_comm(record, &comm) &&
	    comm.is_exec) {
		note_level(ledger, time);
		end_process(ledger, process_of(ledger, comm.pid), time, false);
		note_level(ledger, time);
	} else if (record->type == PERF_RECORD_EXIT && record__decode_task(record, &task)) {
		process = process_of(ledger, task.pid);
		if (!remove_thread(process, task.tid))
			return;
		note_level(ledger, time);
		end_process(ledger, process, time, is_chosen(ledger, time));
		note_level(ledger, time);
	}
}

void heap_ledger__finish(struct heap_ledger *ledger)
{
	u64 last = MIN(ledger->last_time, ledger->machine->now);

	note_level(ledger, last);
	heap_trends__finish(&ledger->trends, last);
	while (ledger->processes.len)
		end_process(ledger, vec_last(&ledger->processes), last, true);
	vec_sort(&ledger->gone_since_peak, compare_numbers);
	vec_for_each(allocation, &ledger->gone_since_peak)
		send_as(ledger, *allocation, HEAP_PEAK);
	vec_for_each(leak, &ledger->leaks)
		send_as(ledger, *leak,
			(*leak)->evsel->heap_event == HEAP_MAPPED ? HEAP_STILL_MAPPED : HEAP_LIVE);
}

void heap_ledger__free(struct heap_ledger *ledger)
{
	while (ledger->processes.len)
		end_process(ledger, vec_last(&ledger->processes), 0, false);
	discard_all(&ledger->gone_since_peak);
	discard_all(&ledger->leaks);
	vec_free(&ledger->leaks);
	vec_free(&ledger->processes);
	vec_free(&ledger->gone_since_peak);
	hashmap__free(&ledger->process_by_pid);
	heap_trends__free(&ledger->trends);
	if (ledger->resolver)
		resolver__free(ledger->resolver);
	free(ledger->resolver);
}
