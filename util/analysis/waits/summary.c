#include "analysis/waits/summary.h"

#include "analysis/waits/idle.h"

/* A waker's own wait explains a stall if it covers this much of it. */
#define LEAST_EXPLAINING_PERCENT 25

enum {
	OF_WAITER,
	OF_WAKER
};

struct grouping {
	wait_groups *groups;
	struct hashmap group_by_key, share_by_key;
};

static void add_share(struct grouping *grouping, u32 group, u32 side, u64 key,
		      struct wait_share share)
{
	struct wait_group *whole = &grouping->groups->items[group];
	wait_shares *shares = side == OF_WAITER ? &whole->waiters : &whole->wakers;
	u32 index = hashmap__add(&grouping->share_by_key, key, group * 2 + side, shares->len);
	struct wait_share *known;

	if (index == shares->len) {
		vec_append(shares, &share, 1);
		return;
	}
	known = &shares->items[index];
	share.time += known->time;
	if (wait_span__length(share.span) > wait_span__length(known->span))
		*known = share;
	known->time = share.time;
}

static u32 site_of(const struct wait_history *history, u32 place)
{
	return wait_history__place(history, place)->site;
}

/* Wakers with a stack go by it, and the others by their name. */
static u64 waker_key(const struct wait_history *history, const struct wait_span *span)
{
	const struct wait_reason *reason = wait_history__reason(history, span);

	if (wait_history__place(history, reason->waker_place)->names.len)
		return pack_ids(NR_WAKER_KINDS + 1, site_of(history, reason->waker_place));
	if (span->waker != NO_ID)
		return pack_ids(NR_WAKER_KINDS + 2, history->threads.items[span->waker].comm);
	return pack_ids(reason->never_ended ? NR_WAKER_KINDS : reason->waker_kind,
			reason->stranger);
}

/* @count is 0 for one real wait. */
static void add_to_group(struct grouping *grouping, const struct wait_history *history, u64 key,
			 u32 scope, struct wait_share share, u32 count)
{
	u32 index = hashmap__add(&grouping->group_by_key, key, scope, grouping->groups->len);
	struct wait_group *group;

	vec_extend_to(grouping->groups, index + 1UL, 0);
	group = &grouping->groups->items[index];
	group->has_other_objects |=
		group->waiters.len &&
		!wait_reason__has_same_object(
			wait_history__reason(history, group->waiters.items[0].span),
			wait_history__reason(history, share.span));
	group->time += share.time;
	group->count += MAX(count, 1);
	group->longest = MAX(group->longest, count ? 0 : share.time);
	add_share(grouping, index, OF_WAITER,
		  site_of(history, wait_history__reason(history, share.span)->place), share);
	add_share(grouping, index, OF_WAKER, waker_key(history, share.span), share);
}

struct summing {
	struct wait_summary *summary;
	struct summary_request request;
	struct grouping causes, locks;
};

static void keep_if_among_longest(struct summing *summing, u32 thread, const struct wait_span *span)
{
	__typeof__(summing->summary->stalls) *stalls = &summing->summary->stalls;
	size_t place = stalls->len;

	while (place &&
	       wait_span__length(stalls->items[place - 1].links[0].span) < wait_span__length(span))
		place--;
	if (place >= summing->request.most_stalls)
		return;
	if (stalls->len < summing->request.most_stalls)
		vec_push(stalls, { 0 });
	memmove(stalls->items + place + 1, stalls->items + place,
		(stalls->len - place - 1) * sizeof(struct stall));
	stalls->items[place] = (struct stall){ 1, { { thread, span } } };
}

static void add_wait(struct summing *summing, u32 thread, const struct wait_span *span, u32 count)
{
	struct wait_summary *summary = summing->summary;
	const struct wait_history *history = summary->history;
	const struct wait_reason *reason = wait_history__reason(history, span);
	const struct wait_share share = { wait_span__length(span), thread, span };
	bool is_lock = reason->kind == WAIT_LOCK;

	if ((wait_reason__is_for_others(reason) ||
	     wait_reason__is_runtimes_rest(history, reason)) &&
	    !summing->request.with_idle)
		return;
	/* A thread is preempted anywhere, so that has no site. */
	add_to_group(&summing->causes, history,
		     pack_ids(reason->kind == WAIT_CPU ? 0 : site_of(history, reason->place),
			      reason->kind == WAIT_CALL ? reason->call : 0),
		     reason->kind, share, count);
	/* Locks without a name are told apart by who waits. */
	if (is_lock && !*code_places__text(&history->places, reason->object))
		add_to_group(&summing->locks, history, site_of(history, reason->place), NO_ID,
			     share, count);
	else if (is_lock)
		add_to_group(&summing->locks, history, pack_ids(reason->object, reason->program),
			     reason->process, share, count);
	if (reason->kind != WAIT_CPU && reason->waker_kind == WAKER_UNKNOWN &&
	    !reason->never_ended) {
		summary->unknown_time += share.time;
		summary->unknown_count += MAX(count, 1);
	}
	/* A sleep is as long as it was asked to be. */
	if (!count && !wait_reason__is_timed(history, reason))
		keep_if_among_longest(summing, thread, span);
}

/* The waker's wait that covers most of the time from @start until it woke @span; or NULL. */
static const struct wait_span *find_explanation(const struct wait_history *history,
						const struct wait_span *span, u64 start)
{
	const struct thread_history *waker = &history->threads.items[span->waker];
	u64 most = (span->end - start) / 100 * LEAST_EXPLAINING_PERCENT;
	const struct wait_span *best = NULL;

	for (size_t i = thread_history__spans_until(waker, span->end);
	     i-- && waker->spans.items[i].end > start;) {
		const struct wait_span *own = &waker->spans.items[i];
		u64 covered = own->end - MAX(own->start, start);

		if (covered > most) {
			most = covered;
			best = own;
		}
	}
	return best;
}

static void follow_wakers(const struct wait_history *history, struct stall *stall)
{
	const struct wait_span *span = stall->links[0].span, *next;
	u64 start = span->start;

	while (stall->length < LONGEST_CHAIN_OF_WAKERS && span->waker != NO_ID &&
	       (next = find_explanation(history, span, start))) {
		stall->links[stall->length++] = (struct stall_link){ span->waker, next };
		start = MAX(start, next->start);
		span = next;
	}
}

static int compare_shares(const void *a, const void *b)
{
	const struct wait_share *left = a, *right = b;

	return COMPARE(right->time, left->time) ?: COMPARE(left->span->start, right->span->start);
}

static int compare_groups(const void *a, const void *b)
{
	const struct wait_group *left = a, *right = b;

	return COMPARE(right->time, left->time) ?:
		       compare_shares(left->waiters.items, right->waiters.items);
}

static void finish_grouping(struct grouping *grouping)
{
	vec_for_each(group, grouping->groups) {
		vec_sort(&group->waiters, compare_shares);
		vec_sort(&group->wakers, compare_shares);
	}
	vec_sort(grouping->groups, compare_groups);
	hashmap__free(&grouping->group_by_key);
	hashmap__free(&grouping->share_by_key);
}

static int compare_threads(const void *a, const void *b, void *context)
{
	const struct wait_summary *summary = context;
	u32 left = *(const u32 *)a, right = *(const u32 *)b;
	const struct thread_history *threads = summary->history->threads.items;

	return COMPARE(summary->is_idle[left], summary->is_idle[right]) ?:
		       COMPARE(threads[right].time[STATE_RUNNING], threads[left].time[STATE_RUNNING]) ?:
		       COMPARE(left, right);
}

static bool is_chosen(const struct wait_history *history, const struct sample_filter *filter,
		      const struct thread_history *thread)
{
	return thread->last > thread->first &&
	       filter__takes_task(filter, thread->pid, thread->tid) &&
	       filter__takes_comm(
		       filter, comms__name(&history->session->machine.threads.comms, thread->comm));
}

void wait_summary__init(struct wait_summary *summary, const struct wait_history *history,
			struct summary_request request)
{
	struct summing summing = {
		summary, request, { .groups = &summary->causes }, { .groups = &summary->locks }
	};

	*summary = (struct wait_summary){ history, .is_idle = wait_history__find_idle(history) };
	for (u32 index = 0; index < history->threads.len; index++) {
		const struct thread_history *thread = &history->threads.items[index];

		if (!is_chosen(history, request.filter, thread))
			continue;
		vec_push(&summary->threads, index);
		summary->is_idle[index] &= !request.with_idle && !request.filter->tids.len;
		if (summary->is_idle[index])
			continue;
		vec_for_each(span, &thread->spans)
			add_wait(&summing, index, span, 0);
		vec_for_each(sum, &thread->sums)
			add_wait(&summing, index, &sum->span, sum->count);
	}
	finish_grouping(&summing.causes);
	finish_grouping(&summing.locks);
	vec_for_each(stall, &summary->stalls)
		follow_wakers(history, stall);
	if (summary->threads.len)
		qsort_r(summary->threads.items, summary->threads.len, sizeof(u32), compare_threads,
			summary);
	if (history->has_wakers && !history->has_sums)
		critical_path__find(&summary->path, history);
}

static void free_groups(wait_groups *groups)
{
	vec_for_each(group, groups) {
		vec_free(&group->waiters);
		vec_free(&group->wakers);
	}
	vec_free(groups);
}

void wait_summary__free(struct wait_summary *summary)
{
	free(summary->is_idle);
	vec_free(&summary->threads);
	free_groups(&summary->causes);
	free_groups(&summary->locks);
	vec_free(&summary->stalls);
	critical_path__free(&summary->path);
}
