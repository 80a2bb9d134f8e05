#include "analysis/waits/idle.h"

#define MOST_RUNNING_PERCENT 2
#define LEAST_WAITING_PERCENT 80
#define SMALLEST_POOL 3

bool wait_reason__is_for_others(const struct wait_reason *reason)
{
	return reason->kind == WAIT_CHILD || reason->kind == WAIT_THREAD_END;
}

static bool may_be_for_work(const struct wait_history *history, const struct wait_reason *reason)
{
	const struct code_place *place = wait_history__place(history, reason->place);

	if (reason->kind == WAIT_LOCK && place->idiom.lock_kind != LOCK_OF_UNKNOWN_KIND)
		return place->idiom.lock_kind == LOCK_CONDITION ||
		       place->idiom.lock_kind == LOCK_SEMAPHORE;
	return reason->kind != WAIT_DISK && reason->kind != WAIT_FILE && reason->kind != WAIT_CPU &&
	       reason->kind != WAIT_UNKNOWN && !place->mentions_lock;
}

bool wait_reason__is_runtimes_rest(const struct wait_history *history,
				   const struct wait_reason *reason)
{
	return wait_history__place(history, reason->place)->idiom.is_runtimes_own &&
	       may_be_for_work(history, reason);
}

struct usual_wait {
	u32 site; /* or NO_ID */
	bool is_woken_by_threads, is_runtimes_rest;
};

/* The site where it spends nearly all of its life waiting for work, if there is one. */
static struct usual_wait find_usual_wait(const struct wait_history *history,
					 const struct thread_history *thread, u64_vec *by_site)
{
	struct usual_wait usual = { .site = NO_ID };
	u64 life = thread->last - thread->first, rest = 0;

	if (thread->time[STATE_RUNNING] > life / 100 * MOST_RUNNING_PERCENT)
		return usual;
	vec_for_each(span, &thread->spans) {
		const struct wait_reason *reason = wait_history__reason(history, span);
		u32 site = wait_history__place(history, reason->place)->site;

		if (!may_be_for_work(history, reason))
			continue;
		rest += wait_reason__is_runtimes_rest(history, reason) ? wait_span__length(span) :
									 0;
		by_site->items[site] += wait_span__length(span);
		if (by_site->items[site] >= life / 100 * LEAST_WAITING_PERCENT)
			usual.site = site;
		usual.is_woken_by_threads |= !wait_reason__is_timed(history, reason) &&
					     !reason->never_ended &&
					     !wait_reason__is_for_others(reason);
	}
	vec_for_each(span, &thread->spans)
		by_site->items[wait_history__place(history,
						   wait_history__reason(history, span)->place)
				       ->site] = 0;
	usual.is_runtimes_rest = rest && rest >= life / 100 * LEAST_WAITING_PERCENT;
	return usual;
}

static bool *find_wakers(const struct wait_history *history)
{
	bool *is_waker = xcalloc(history->threads.len + 1, sizeof(bool));

	vec_for_each(thread, &history->threads) {
		vec_for_each(span, &thread->spans) {
			if (span->waker != NO_ID &&
			    !wait_reason__is_for_others(wait_history__reason(history, span)))
				is_waker[span->waker] = true;
		}
	}
	return is_waker;
}

/* One of a pool that all wait at one site, or one that has nothing to do with any other. */
bool *wait_history__find_idle(const struct wait_history *history)
{
	size_t count = history->threads.len, nr_sites = intern__count(&history->places.sites);
	autofree struct usual_wait *usual = xcalloc(count + 1, sizeof(*usual));
	autofree u32 *pool_sizes = xcalloc(nr_sites + 1, sizeof(u32));
	autofree bool *is_waker = find_wakers(history);
	bool *is_idle = xcalloc(count + 1, sizeof(bool));
	autovec u64_vec by_site = { 0 };
	size_t nr_idle = 0;

	vec_extend_to(&by_site, nr_sites + 1, 0);
	for (size_t i = 0; i < count; i++) {
		usual[i] = find_usual_wait(history, &history->threads.items[i], &by_site);
		if (usual[i].site != NO_ID)
			pool_sizes[usual[i].site]++;
	}
	for (size_t i = 0; i < count; i++) {
		is_idle[i] =
			usual[i].site != NO_ID &&
			(pool_sizes[usual[i].site] >= SMALLEST_POOL ||
			 (!usual[i].is_woken_by_threads && !is_waker[i] && history->has_wakers));
		is_idle[i] |= usual[i].is_runtimes_rest;
		nr_idle += is_idle[i];
	}
	/* Then waiting is all that the program does. */
	if (nr_idle == count)
		memset(is_idle, 0, count * sizeof(bool));
	return is_idle;
}
