#include "cmd/record/unsampled.h"

#include "base/clock.h"
#include "cmd/record/stack-sample.h"
#include "cmd/record/ticked-threads.h"
#include "format/abi/unsampled.h"

#define FEWEST_PERIODS 4
/* Reading the counts of very many threads takes at most this part of the time. */
#define REST_FOR_EACH_NS 500
#define SHORTEST_REST_NS NSEC_PER_SEC

/* NULL where whole CPUs are sampled, which misses nothing. */
static const struct evsel *clock_of_tasks(const struct record_options *options)
{
	return options->steward && !target__is_cpu_wide(&options->target) ?
		       evlist__at(&options->evlist, 0) :
		       NULL;
}

static u64 period_of(const struct evsel *clock)
{
	return NSEC_PER_SEC / clock->attr.sample_freq;
}

static u32 microseconds(u64 time)
{
	return time / NSEC_PER_USEC & INT32_MAX;
}

/* It misses no more than it lived. */
static void note_exit(struct unsampled_time *unsampled, const struct task_record *task, u64 most_ns)
{
	u32 birth = hashmap__get(&unsampled->birth_by_tid, (u32)task->tid, 0);

	if (birth == NO_ID)
		return;
	hashmap__remove(&unsampled->birth_by_tid, (u32)task->tid, 0);
	unsampled->most_missed_ns +=
		MIN(((microseconds(task->time) - birth) & INT32_MAX) * NSEC_PER_USEC, most_ns);
}

void unsampled_time__follow(struct unsampled_time *unsampled, const struct collector *collector,
			    const struct strbuf *batch, size_t start)
{
	const struct record_options *options = collector->options;
	const struct evsel *clock = clock_of_tasks(options);
	struct task_record task;
	u64 most_per_thread;

	if (!clock)
		return;
	/* A thread has an event on each CPU, and each of those counts a period of its own. */
	most_per_thread = period_of(clock) * collector->counters->nr_cpus;
	records__for_each(record, batch, start) {
		if (record->type == PERF_RECORD_FORK && record__decode_task(record, &task) &&
		    task.time)
			hashmap__put(&unsampled->birth_by_tid, (u32)task.tid, 0,
				     microseconds(task.time));
		else if (record->type == PERF_RECORD_SAMPLE && !(record->misc & MISC_FROM_HELPER) &&
			 evlist__event_of(&options->evlist, record) == clock)
			unsampled->accounted_ns +=
				load_u64((const u8 *)record + clock->layout.sample.period);
	}
	/* The rings of several CPUs are not in order yet. */
	records__for_each(record, batch, start) {
		if (record->type == PERF_RECORD_EXIT && record__decode_task(record, &task))
			note_exit(unsampled, &task, most_per_thread);
	}
}

/* Each count includes those of the threads that inherited it. */
static u64 counted_ns(const struct counters *counters, const struct evsel *clock)
{
	const int *fds = counters__of(counters, clock);
	u64 total = 0, words[8];

	for (size_t slot = 0; slot < counters__per_event(counters); slot++) {
		if (fds[slot] >= 0 && read(fds[slot], words, sizeof(words)) > 0)
			total += words[0];
	}
	return total;
}

static void add_samples(const struct evsel *clock, u64 time, u64 count, struct strbuf *batch)
{
	const struct sample sample = { .pid = UNSAMPLED_PID,
				       .tid = UNSAMPLED_PID,
				       .time = time,
				       .id = clock->ids.items[0],
				       .period = period_of(clock),
				       .misc = PERF_RECORD_MISC_USER };
	size_t start = record__begin_comm(
		batch, &(struct comm_record){ sample.pid, sample.tid, UNSAMPLED_NAME, false });

	sample_layout__add_trailer(&clock->layout, &sample, batch);
	record__end(batch, start);
	while (count--)
		stack_sample__add(clock, &sample, &(struct user_state){ .stack = "" }, batch);
}

void unsampled_time__make_up(struct unsampled_time *unsampled, struct collector *collector,
			     bool at_end, struct strbuf *batch)
{
	const struct evsel *clock = clock_of_tasks(collector->options);
	u64 began = monotonic_ns(), counted, periods;

	if (!clock || unsampled->most_missed_ns < FEWEST_PERIODS * period_of(clock) ||
	    (!at_end && began < unsampled->next_reading_ns))
		return;
	counted = counted_ns(collector->counters, clock);
	periods = MIN(counted - MIN(unsampled->accounted_ns, counted), unsampled->most_missed_ns) /
		  period_of(clock);
	if (periods)
		add_samples(clock, rings__newest_time(&collector->rings), periods, batch);
	unsampled->most_missed_ns %= period_of(clock);
	unsampled->next_reading_ns =
		began + MAX((monotonic_ns() - began) * REST_FOR_EACH_NS, SHORTEST_REST_NS);
}

void unsampled_time__free(struct unsampled_time *unsampled)
{
	hashmap__free(&unsampled->birth_by_tid);
}
