#include "session/unwind-ahead.h"

/* Fewer samples than this are not worth waking a thread for. */
#define SHORTEST_RUN 48
#define LONGEST_RUN 2048
/* Neighbours share the pages that one fault brings in. */
#define TASKS_IN_A_CLAIM 16
/* Of a sample: its registers, and the innermost frames. */
#define USUAL_USED_BYTES 2048

struct unwind_task {
	const struct record_header *record;
	const struct unwind_worker *worker; /* whose chains hold the result; NULL if it has none */
	size_t start, length;
};

struct unwind_worker {
	struct job job;
	struct unwind_ahead *ahead;
	const struct evlist *evlist;
	struct unwinder unwinder;
	u64_vec chains;
};

static void do_task(struct unwind_worker *worker, struct unwind_task *task)
{
	const struct evsel *evsel = evlist__event_of(worker->evlist, task->record);
	struct sample_details details;
	const struct thread *thread;
	struct sample sample;

	if (!evsel || !sample__decode(&evsel->layout, task->record, &sample, &details) ||
	    !sample__can_be_unwound(&sample))
		return;
	thread = threads__find(&worker->unwinder.machine->threads, sample.tid);
	task->start = worker->chains.len;
	if (thread && thread->pid == sample.pid &&
	    unwinder__append_chain(&worker->unwinder, thread->process->space, &sample,
				   &worker->chains)) {
		task->worker = worker;
		task->length = worker->chains.len - task->start;
	}
}

static void work(struct job *job)
{
	struct unwind_worker *worker = container_of(job, struct unwind_worker, job);
	struct unwind_ahead *ahead = worker->ahead;
	size_t first;

	worker->chains.len = 0;
	/* Relaxed is enough: the pool's lock orders the tasks themselves. */
	while ((first = __atomic_fetch_add(&ahead->next_to_claim, TASKS_IN_A_CLAIM,
					   __ATOMIC_RELAXED)) < ahead->tasks.len) {
		size_t end = MIN(first + TASKS_IN_A_CLAIM, ahead->tasks.len);

		for (size_t i = first; i < end; i++)
			prefetch_record_end(ahead->tasks.items[i].record);
		for (size_t i = first; i < end; i++) {
			for (size_t line = 0; i + 1 < end && line < USUAL_USED_BYTES;
			     line += CACHE_LINE)
				prefetch((const char *)ahead->tasks.items[i + 1].record + line);
			do_task(worker, &ahead->tasks.items[i]);
		}
	}
}

struct unwind_ahead *unwind_ahead__new(struct machine *machine)
{
	struct unwind_ahead *ahead = xcalloc(1, sizeof(*ahead));
	unsigned int others = pool__default_workers();

	unwinder__init(&ahead->unwinder, machine, false);
	for (unsigned int i = 0; others && i <= others; i++) {
		struct unwind_worker *worker = xcalloc(1, sizeof(*worker));

		worker->job.run = work;
		worker->ahead = ahead;
		unwinder__init(&worker->unwinder, machine, true);
		vec_push(&ahead->workers, worker);
	}
	return ahead;
}

void unwind_ahead__forget(struct unwind_ahead *ahead)
{
	ahead->tasks.len = ahead->next_to_claim = ahead->next_to_deliver = 0;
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
		vec_push(&ahead->tasks, { .record = records[i].header });
	vec_for_each(worker, &ahead->workers)
		(*worker)->evlist = evlist;
	for (size_t i = 1; i < ahead->workers.len; i++)
		pool__submit(machine->pool, &ahead->workers.items[i]->job);
	work(&ahead->workers.items[0]->job);
	for (size_t i = 1; i < ahead->workers.len; i++)
		pool__wait(machine->pool, &ahead->workers.items[i]->job);
	return run;
}

const u64 *unwind_ahead__chain(struct unwind_ahead *ahead, const struct record_header *record,
			       const struct thread *thread, const struct sample *sample,
			       size_t *length)
{
	/* The tool may skip samples, or ask for one twice. */
	for (size_t i = ahead->next_to_deliver; i < ahead->tasks.len; i++) {
		const struct unwind_task *task = &ahead->tasks.items[i];

		if (task->record != record)
			continue;
		ahead->next_to_deliver = i;
		if (!task->worker)
			break;
		*length = task->length;
		return task->worker->chains.items + task->start;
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
