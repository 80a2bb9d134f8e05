#include "cmd/record/long-waits.h"

#include "base/clock.h"
#include "capture/event-clock.h"
#include "cmd/record/sleepers.h"

/* The recorder looks every 8 ms, so it reads every wait of 10 ms, and none that is much shorter. */
#define SHORTEST_READ_NS NSEC_PER_MSEC
/* For each look. Those that do not get their turn have it at a later one. */
#define MOST_READING_NS (2 * NSEC_PER_MSEC)

struct blocked_thread {
	s32 pid, tid;
	u64 since;
	bool is_blocked;
};

/* Rings are drained one after another, so a thread's records need not come in order. */
static void note_switch(struct long_waits *waits, const struct sample *at, bool is_blocked)
{
	u32 index = hashmap__add(&waits->unread_by_tid, (u32)at->tid, 0, waits->unread.len);

	vec_extend_to(&waits->unread, index + 1UL, 0);
	if (waits->unread.items[index].since <= at->time)
		waits->unread.items[index] =
			(struct blocked_thread){ at->pid, at->tid, at->time, is_blocked };
}

static void note_switches(struct long_waits *waits, const struct record_options *options,
			  const struct strbuf *batch, size_t start)
{
	const u16 ways = PERF_RECORD_MISC_SWITCH_OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
	struct sample_details details;
	struct sample at;

	records__for_each(record, batch, start) {
		if (record->type == PERF_RECORD_SWITCH &&
		    evlist__event_of(&options->evlist, record) == options->switches &&
		    sample__decode(&options->switches->layout, record, &at, &details))
			note_switch(waits, &at,
				    (record->misc & ways) == PERF_RECORD_MISC_SWITCH_OUT);
	}
}

static int compare_ages(const void *a, const void *b)
{
	return COMPARE(((const struct blocked_thread *)a)->since,
		       ((const struct blocked_thread *)b)->since);
}

void long_waits__read(struct long_waits *waits, const struct record_options *options,
		      struct python_capture *python, struct strbuf *batch, size_t start)
{
	u64 now = evsel__now(options->switches), deadline = 0;
	size_t kept = 0;

	note_switches(waits, options, batch, start);
	vec_sort(&waits->unread, compare_ages);
	hashmap__free(&waits->unread_by_tid);
	vec_for_each(thread, &waits->unread) {
		if (!thread->is_blocked)
			continue;
		if (thread->since + SHORTEST_READ_NS <= now) {
			u64 spent = clock_now_ns(CLOCK_THREAD_CPUTIME_ID);

			deadline = deadline ?: spent + MOST_READING_NS;
			if (spent < deadline) {
				sleepers__add_stack(options->switches, python, thread->pid,
						    thread->tid, batch);
				continue;
			}
		}
		hashmap__put(&waits->unread_by_tid, (u32)thread->tid, 0, (u32)kept);
		waits->unread.items[kept++] = *thread;
	}
	waits->unread.len = kept;
}

void long_waits__free(struct long_waits *waits)
{
	vec_free(&waits->unread);
	hashmap__free(&waits->unread_by_tid);
}
