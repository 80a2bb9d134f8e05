#include "analysis/waits/critical-path.h"

#include "base/search.h"

/* The samples on the path share out the time that it ran in a process. */
struct process_tally {
	u64 running, sampled;
	struct hashmap part_by_key;
};

struct walk {
	const struct wait_history *history;
	struct critical_path *path;
	VEC(struct process_tally) tallies; /* in step with the processes */
	struct intern_table titles;	   /* likewise */
	struct hashmap process_by_program, counted_pids;
};

static u32 process_at(struct walk *walk, const struct thread_history *thread, u64 time)
{
	const struct program_run *run = &vec_last(&thread->programs);
	u64 key;
	u32 index;

	while (run > thread->programs.items && run->since >= time)
		run--;
	key = pack_ids(run->program, run->process_comm);
	index = hashmap__get(&walk->process_by_program, key, (u32)thread->pid);
	if (index != NO_ID)
		return index;
	index = intern__add_str(&walk->titles, wait_history__title(walk->history, run));
	if (index == walk->path->processes.len) {
		vec_push(&walk->path->processes,
			 { wait_history__title(walk->history, run), .pid = thread->pid });
		vec_extend_to(&walk->tallies, index + 1UL, 0);
	}
	if (hashmap__get(&walk->counted_pids, (u32)thread->pid, index) == NO_ID)
		walk->path->processes.items[index].nr_processes++;
	hashmap__put(&walk->counted_pids, (u32)thread->pid, index, 0);
	hashmap__put(&walk->process_by_program, key, (u32)thread->pid, index);
	return index;
}

static void add_part(struct walk *walk, u32 index, u64 key, struct path_part part)
{
	struct path_process *process = &walk->path->processes.items[index];
	u32 place = hashmap__add(&walk->tallies.items[index].part_by_key, key, part.reason == NO_ID,
				 process->parts.len);

	if (place == process->parts.len)
		vec_append(&process->parts, &part, 1);
	else
		process->parts.items[place].time += part.time;
}

static void add_running_in_one_program(struct walk *walk, const struct thread_history *thread,
				       u64 from, u64 to)
{
	u32 index = process_at(walk, thread, to);

	walk->tallies.items[index].running += to - from;
	walk->path->processes.items[index].time += to - from;
	for (size_t i = vec_count_until(&thread->samples, time, to);
	     i-- && thread->samples.items[i].time > from;) {
		const struct cpu_sample *sample = &thread->samples.items[i];
		const u32_vec *names = &wait_history__place(walk->history, sample->place)->names;
		u32 function = names->len ? names->items[0] : NO_ID;

		walk->tallies.items[index].sampled += sample->period;
		add_part(walk, index, function,
			 (struct path_part){ function, NO_ID, sample->period });
	}
}

static void add_running(struct walk *walk, const struct thread_history *thread, u64 from, u64 to)
{
	for (size_t i = thread->programs.len; i-- && from < to;) {
		u64 since = i ? MAX(thread->programs.items[i].since, from) : from;

		if (since >= to)
			continue;
		add_running_in_one_program(walk, thread, since, to);
		to = since;
	}
}

static void add_wait(struct walk *walk, const struct thread_history *thread,
		     const struct wait_span *span, u64 until)
{
	const struct wait_reason *reason = wait_history__reason(walk->history, span);
	u32 site = reason->kind == WAIT_CPU ?
			   0 :
			   wait_history__place(walk->history, reason->place)->site;
	u32 index = process_at(walk, thread, until);

	walk->path->processes.items[index].time += until - span->start;
	add_part(walk, index, pack_ids(reason->kind, site),
		 (struct path_part){ NO_ID, span->reason, until - span->start });
}

/* A thread that waits to the end of the recording has no part in that end. */
static u64 last_activity(const struct wait_history *history, const struct thread_history *thread)
{
	const struct wait_span *last = thread->spans.len ? &vec_last(&thread->spans) : NULL;

	return last && last->end == thread->last &&
			       wait_history__reason(history, last)->never_ended ?
		       last->start :
		       thread->last;
}

static const struct thread_history *find_last_thread(const struct wait_history *history, u64 *time)
{
	const struct thread_history *last = NULL;

	*time = 0;
	vec_for_each(thread, &history->threads) {
		if (last_activity(history, thread) > *time) {
			*time = last_activity(history, thread);
			last = thread;
		}
	}
	return last;
}

/* Moves back over the thread's running time and one wait. Returns the thread that it goes on with.
 */
static const struct thread_history *step_back(struct walk *walk,
					      const struct thread_history *thread, u64 *time)
{
	const struct wait_history *history = walk->history;
	size_t before = thread_history__spans_until(thread, *time);
	const struct wait_span *span =
		before < thread->spans.len ? &thread->spans.items[before] : NULL;

	/* Only a loss leaves a waker waiting as it wakes another. */
	if (span && span->start < *time) {
		add_wait(walk, thread, span, *time);
		*time = span->start;
		return thread;
	}
	if (!before) {
		add_running(walk, thread, MIN(thread->first, *time), *time);
		*time = MIN(thread->first, *time);
		return thread->parent == NO_ID ? NULL : &history->threads.items[thread->parent];
	}
	span = &thread->spans.items[before - 1];
	add_running(walk, thread, span->end, *time);
	if (span->waker != NO_ID && &history->threads.items[span->waker] != thread) {
		/* A nanosecond earlier, so that a damaged recording cannot lead in a circle. */
		*time = span->end - 1;
		return &history->threads.items[span->waker];
	}
	add_wait(walk, thread, span, span->end);
	*time = MIN(span->start, span->end - 1);
	return thread;
}

static int compare_parts(const void *a, const void *b)
{
	const struct path_part *left = a, *right = b;

	return COMPARE(right->time, left->time)			?:
		       COMPARE(left->function, right->function) ?:
		       COMPARE(left->reason, right->reason);
}

static int compare_processes(const void *a, const void *b)
{
	const struct path_process *left = a, *right = b;

	return COMPARE(right->time, left->time) ?: strcmp(left->title, right->title);
}

static void conclude(struct walk *walk)
{
	for (size_t i = 0; i < walk->tallies.len; i++) {
		struct path_process *process = &walk->path->processes.items[i];
		struct process_tally *tally = &walk->tallies.items[i];

		vec_for_each(part, &process->parts) {
			if (part->reason == NO_ID && tally->sampled)
				part->time = (u64)((double)part->time * (double)tally->running /
						   (double)tally->sampled);
		}
		if (tally->running && !tally->sampled)
			vec_push(&process->parts, { NO_ID, NO_ID, tally->running });
		vec_sort(&process->parts, compare_parts);
		walk->path->time += process->time;
		hashmap__free(&tally->part_by_key);
	}
	vec_sort(&walk->path->processes, compare_processes);
}

void critical_path__find(struct critical_path *path, const struct wait_history *history)
{
	struct walk walk = { history, .path = path };
	u64 time;
	const struct thread_history *thread = find_last_thread(history, &time);

	*path = (struct critical_path){ 0 };
	while (thread && time > history->first)
		thread = step_back(&walk, thread, &time);
	conclude(&walk);
	vec_free(&walk.tallies);
	intern__free(&walk.titles);
	hashmap__free(&walk.process_by_program);
	hashmap__free(&walk.counted_pids);
}

void critical_path__free(struct critical_path *path)
{
	vec_for_each(process, &path->processes)
		vec_free(&process->parts);
	vec_free(&path->processes);
}
