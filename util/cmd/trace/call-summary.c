#include "cmd/trace/call-summary.h"

static struct thread_summary *thread_of(struct call_summary *summary, struct tracee *tracee)
{
	if (unlikely(tracee->summary_id == NO_ID)) {
		tracee->summary_id = summary->is_total ? 0 : (u32)summary->threads.len;
		if (tracee->summary_id == summary->threads.len)
			vec_push(&summary->threads,
				 { .tid = tracee->tid, .comm = xstrdup(tracee->comm) });
	}
	return &summary->threads.items[tracee->summary_id];
}

void call_summary__count_event(struct call_summary *summary, struct tracee *tracee)
{
	thread_of(summary, tracee)->events++;
}

static void count_failure(struct call_statistics *statistics, int code)
{
	statistics->failures++;
	vec_for_each(known, &statistics->errnos) {
		if (known->code == code) {
			known->count++;
			return;
		}
	}
	vec_push(&statistics->errnos, { code, 1 });
}

void call_summary__count_call(struct call_summary *summary, struct tracee *tracee,
			      const struct syscall *syscall, u64 duration, s64 result)
{
	struct thread_summary *thread = thread_of(summary, tracee);
	u32 index = hashmap__add(&summary->call_by_ids, syscall->index, tracee->summary_id,
				 thread->calls.len);
	struct call_statistics *statistics;

	if (index == thread->calls.len)
		vec_push(&thread->calls, { .syscall = syscall, .shortest = NO_DURATION });
	statistics = &thread->calls.items[index];
	statistics->calls++;
	if (result_errno(result))
		count_failure(statistics, result_errno(result));
	if (duration == NO_DURATION)
		return;
	statistics->total += duration;
	statistics->shortest = MIN(statistics->shortest, duration);
	statistics->longest = MAX(statistics->longest, duration);
	running_mean__add(&statistics->durations, (double)duration);
}

void call_summary__rename(struct call_summary *summary, const struct tracee *tracee)
{
	struct thread_summary *thread;

	if (tracee->summary_id == NO_ID)
		return;
	thread = &summary->threads.items[tracee->summary_id];
	free(thread->comm);
	thread->comm = xstrdup(tracee->comm);
}

static int busiest_first(const void *a, const void *b)
{
	const struct thread_summary *first = a, *second = b;

	return COMPARE(second->events, first->events) ?: COMPARE(first->tid, second->tid);
}

static int longest_first(const void *a, const void *b)
{
	const struct call_statistics *first = a, *second = b;

	return COMPARE(second->total, first->total) ?:
		       COMPARE(first->syscall->index, second->syscall->index);
}

static int by_code(const void *a, const void *b)
{
	return COMPARE(((const struct errno_count *)a)->code,
		       ((const struct errno_count *)b)->code);
}

static void print_call(struct call_statistics *statistics, bool with_errnos, struct strbuf *out)
{
	const double millisecond = NSEC_PER_MSEC;

	strbuf__addf(out, "   %-15s %8llu %6llu ", statistics->syscall->name, statistics->calls,
		     statistics->failures);
	if (statistics->durations.count)
		strbuf__addf(out, "%9.3f %9.3f %9.3f %9.3f %9.2f%%\n",
			     (double)statistics->total / millisecond,
			     (double)statistics->shortest / millisecond,
			     statistics->durations.mean / millisecond,
			     (double)statistics->longest / millisecond,
			     running_mean__error_percent(&statistics->durations));
	else
		strbuf__addf(out, "%9s %9s %9s %9s %10s\n", "?", "?", "?", "?", "?");
	if (!with_errnos)
		return;
	vec_sort(&statistics->errnos, by_code);
	vec_for_each(failure, &statistics->errnos) {
		strbuf__add_str(out, "\t\t\t\t");
		errno_add_name(failure->code, out);
		strbuf__addf(out, ": %llu\n", failure->count);
	}
}

void call_summary__print(struct call_summary *summary, bool with_errnos, u32 most_rows,
			 struct output *output)
{
	struct strbuf *out = &output->text;
	u64 events = 0;

	vec_for_each(thread, &summary->threads)
		events += thread->events;
	vec_sort(&summary->threads, busiest_first);
	strbuf__add_str(out, "\n Summary of events:\n\n");
	vec_for_each(thread, &summary->threads) {
		if (summary->is_total)
			strbuf__addf(out, " total, %llu events\n\n", events);
		else
			strbuf__addf(out, " %s (%d), %llu events, %.1f%%\n\n", thread->comm,
				     thread->tid, thread->events,
				     100.0 * (double)thread->events / (double)events);
		strbuf__add_str(out, "   syscall            calls  errors  total       min       "
				     "avg       max       stddev\n"
				     "                                     (msec)    (msec)    "
				     "(msec)    (msec)        (%)\n"
				     "   --------------- --------  ------ -------- --------- "
				     "--------- ---------     ------\n");
		vec_sort(&thread->calls, longest_first);
		for (size_t i = 0; i < thread->calls.len && (!most_rows || i < most_rows); i++)
			print_call(&thread->calls.items[i], with_errnos, out);
		strbuf__add_str(out, "\n\n");
		output__relieve(output);
	}
}

void call_summary__free(struct call_summary *summary)
{
	vec_for_each(thread, &summary->threads) {
		vec_for_each(statistics, &thread->calls)
			vec_free(&statistics->errnos);
		vec_free(&thread->calls);
		free(thread->comm);
	}
	vec_free(&summary->threads);
	hashmap__free(&summary->call_by_ids);
}
