#include "model/session/unwind-ahead.h"

/* Fewer samples than this are not worth waking a thread for. */
#define SHORTEST_RUN 12
#define LONGEST_RUN 2048
/* Few, since a program that allocates has a mapping record every few dozen samples. */
#define TASKS_IN_A_CLAIM 4
#define MOST_CLAIMS (LONGEST_RUN / TASKS_IN_A_CLAIM)
/* Of a sample: its registers, and the innermost frames. */
#define USUAL_USED_BYTES 2048

struct unwind_task {
	const struct record_header *record;
	const struct evsel *evsel;
	const struct address_space *space; /* NULL if the sample's thread is not known yet */
	u32 start, length; /* in its claim's chains; a length of 0 means no result */
};

struct unwind_claim {
	u64_vec chains;
	bool is_done; /* atomic */
};

struct unwind_worker {
	struct job job;
	struct unwind_ahead *ahead;
	struct unwinder unwinder;
	u64_vec chains;
};

static void do_task(struct unwind_worker *worker, struct unwind_task *task)
{
	size_t start = worker->chains.len;
	struct sample_details details;
	struct sample sample;

	if (task->space && sample__decode(&task->evsel->layout, task->record, &sample, &details) &&
	    sample__can_be_unwound(&sample) &&
	    unwinder__append_chain(&worker->unwinder, task->space, &sample, &worker->chains)) {
		task->start = (u32)start;
		task->length = (u32)(worker->chains.len - start);
	}
}

/* Returns false if none was left. */
static bool do_next_claim(struct unwind_worker *worker)
{
	struct unwind_ahead *ahead = worker->ahead;
	/* Relaxed is enough: the pool's lock orders the tasks themselves. */
	size_t first =
		__atomic_fetch_add(&ahead->next_to_claim, TASKS_IN_A_CLAIM, __ATOMIC_RELAXED);
	size_t end = MIN(first + TASKS_IN_A_CLAIM, ahead->tasks.len);
	struct unwind_task *tasks = ahead->tasks.items;
	struct unwind_claim *claim;

	if (first >= end)
		return false;
	worker->chains.len = 0;
	for (size_t i = first; i < end; i++)
		prefetch_record_end(tasks[i].record);
	for (size_t i = first; i < end; i++) {
		for (size_t line = 0; i + 1 < end && line < USUAL_USED_BYTES; line += CACHE_LINE)
			prefetch((const char *)tasks[i + 1].record + line);
		do_task(worker, &tasks[i]);
	}
	claim = &ahead->claims[first / TASKS_IN_A_CLAIM];
	claim->chains.len = 0;
	vec_append(&claim->chains, worker->chains.items, worker->chains.len);
	__atomic_store_n(&claim->is_done, true, __ATOMIC_RELEASE);
	return true;
}

static void work(struct job *job)
{
	while (do_next_claim(container_of(job, struct unwind_worker, job)))
		;
}

struct unwind_ahead *unwind_ahead__new(struct machine *machine)
{
	struct unwind_ahead *ahead = xcalloc(1, sizeof(*ahead));
	unsigned int others = pool__default_workers();

	ahead->claims = xcalloc(MOST_CLAIMS, sizeof(*ahead->claims));
	unwinder__init(&ahead->unwinder, machine, NULL);
	for (unsigned int i = 0; others && i <= others; i++) {
		struct unwind_worker *worker = xcalloc(1, sizeof(*worker));

		worker->job.run = work;
		worker->ahead = ahead;
		unwinder__init(&worker->unwinder, machine, &ahead->open_tables);
		vec_push(&ahead->workers, worker);
	}
	return ahead;
}

/* The first worker is the machine's own thread. */
static void wait_for_workers(struct unwind_ahead *ahead)
{
	for (size_t i = 1; i < ahead->workers.len; i++)
		pool__wait(ahead->unwinder.machine->pool, &ahead->workers.items[i]->job);
}

void unwind_ahead__forget(struct unwind_ahead *ahead)
{
	if (!ahead->tasks.len)
		return;
	__atomic_store_n(&ahead->next_to_claim, ahead->tasks.len, __ATOMIC_RELAXED);
	wait_for_workers(ahead);
	for (size_t i = 0; i * TASKS_IN_A_CLAIM < ahead->tasks.len; i++)
		ahead->claims[i].is_done = false;
	ahead->tasks.len = ahead->next_to_claim = ahead->next_to_deliver = 0;
}

static struct unwind_task make_task(const struct machine *machine, const struct evlist *evlist,
				    const struct record_header *record)
{
	struct unwind_task task = { .record = record, .evsel = evlist__event_of(evlist, record) };
	const struct fixed_fields *fields = task.evsel ? &task.evsel->layout.sample : NULL;
	const struct thread *thread;
	const u8 *ids;

	if (!fields || !fields->tid || record->size < fields->size)
		return task;
	ids = (const u8 *)record + fields->tid;
	thread = threads__find(&machine->threads, (s32)load_u32(ids + sizeof(u32)));
	/* A thread whose process is not known gets another space from the sample that names it. */
	if (thread && thread->pid != -1 && thread->pid == (s32)load_u32(ids))
		task.space = thread->process->space;
	return task;
}

size_t unwind_ahead__prepare(struct unwind_ahead *ahead, const struct evlist *evlist,
			     const struct queued_record *records, size_t count)
{
	const struct machine *machine = ahead->unwinder.machine;
	size_t run = 0;

	unwind_ahead__forget(ahead);
	if (!ahead->workers.len)
		return count;
	while (run < MIN(count, LONGEST_RUN) && records[run].header->type == PERF_RECORD_SAMPLE &&
	       records[run].time < machine->next_change)
		run++;
	if (run < SHORTEST_RUN)
		return MAX(run, 1);
	for (size_t i = 0; i < run; i++)
		vec_push(&ahead->tasks, make_task(machine, evlist, records[i].header));
	ahead->open_tables.len = 0;
	vec_append(&ahead->open_tables, machine->cfi_by_dso.items, machine->cfi_by_dso.len);
	for (size_t i = 1; i < ahead->workers.len; i++)
		pool__submit(machine->pool, &ahead->workers.items[i]->job);
	return run;
}

/* Rather than wait for the task, this thread takes on later ones. */
static const struct unwind_claim *await_claim(struct unwind_ahead *ahead, size_t task)
{
	const struct unwind_claim *claim = &ahead->claims[task / TASKS_IN_A_CLAIM];

	while (!__atomic_load_n(&claim->is_done, __ATOMIC_ACQUIRE)) {
		if (!do_next_claim(ahead->workers.items[0]))
			wait_for_workers(ahead);
	}
	return claim;
}

const u64 *unwind_ahead__chain(struct unwind_ahead *ahead, const struct record_header *record,
			       const struct thread *thread, const struct sample *sample,
			       size_t *length)
{
	/* The tool may skip samples, or ask for one twice. */
	for (size_t i = ahead->next_to_deliver; i < ahead->tasks.len; i++) {
		const struct unwind_task *task = &ahead->tasks.items[i];
		const struct unwind_claim *claim;

		if (task->record != record)
			continue;
		ahead->next_to_deliver = i;
		claim = await_claim(ahead, i);
		if (!task->length)
			break;
		*length = task->length;
		return claim->chains.items + task->start;
	}
	ahead->chain.len = 0;
	unwinder__append_chain(&ahead->unwinder, thread->process->space, sample, &ahead->chain);
	*length = ahead->chain.len;
	return ahead->chain.items;
}

void unwind_ahead__free(struct unwind_ahead *ahead)
{
	if (!ahead)
		return;
	unwind_ahead__forget(ahead);
	for (size_t i = 0; i < MOST_CLAIMS; i++)
		vec_free(&ahead->claims[i].chains);
	free(ahead->claims);
	vec_free(&ahead->open_tables);
	vec_for_each(worker, &ahead->workers) {
		unwinder__free(&(*worker)->unwinder);
		vec_free(&(*worker)->chains);
		free(*worker);
	}
	unwinder__free(&ahead->unwinder);
	vec_free(&ahead->workers);
	vec_free(&ahead->tasks);
	vec_free(&ahead->chain);
	free(ahead);
}
