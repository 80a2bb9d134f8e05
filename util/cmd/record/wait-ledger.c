#include "cmd/record/wait-ledger.h"

struct delay_account {
	s32 tid;
	bool has_exited;
	u64 last_count;
	u64 explained; /* the part of the kernel's count that is not left to share out */
	VEC(struct wait) held;
};

static struct delay_account *find_account(const struct wait_ledger *ledger, s32 tid)
{
	u32 index = hashmap__get(&ledger->account_by_tid, (u32)tid, 0);

	return index == NO_ID ? NULL : &ledger->accounts.items[index];
}

static void write_held(struct wait_ledger *ledger, struct delay_account *account)
{
	vec_for_each(wait, &account->held) {
		ledger->write(ledger->context, wait);
		vec_free(&wait->chain);
		strbuf__free(&wait->cause);
	}
	vec_free(&account->held);
}

static void start_account(struct wait_ledger *ledger, s32 tid, u64 count)
{
	u32 index = hashmap__add(&ledger->account_by_tid, (u32)tid, 0, ledger->accounts.len);

	vec_extend_to(&ledger->accounts, index + 1, 0);
	write_held(ledger, &ledger->accounts.items[index]);
	ledger->accounts.items[index] =
		(struct delay_account){ .tid = tid, .last_count = count, .explained = count };
}

void wait_ledger__open(struct wait_ledger *ledger, s32 tid)
{
	start_account(ledger, tid, 0);
}

void wait_ledger__note_exit(struct wait_ledger *ledger, s32 tid)
{
	struct delay_account *account = find_account(ledger, tid);

	if (account)
		account->has_exited = true;
}

void wait_ledger__distrust_count(struct wait_ledger *ledger, s32 tid)
{
	struct delay_account *account = find_account(ledger, tid);

	if (account)
		account->last_count = ~0ULL;
}

static u64 doubt_of(const struct wait *wait)
{
	return wait->runnable_from - wait->asleep_until;
}

void wait_ledger__add(struct wait_ledger *ledger, const struct wait *wait, bool has_ended)
{
	struct delay_account *account = find_account(ledger, wait->tid);
	struct wait copy = *wait;

	if (account)
		account->explained += wait->end - wait->runnable_from;
	if (!account || !has_ended || !doubt_of(wait)) {
		ledger->write(ledger->context, wait);
		return;
	}
	copy.chain = (u64_vec){ 0 };
	vec_append(&copy.chain, wait->chain.items, wait->chain.len);
	copy.cause = (struct strbuf){ 0 };
	strbuf__add(&copy.cause, wait->cause.data, wait->cause.len);
	vec_push(&account->held, copy);
}

static int compare_doubts(const void *a, const void *b)
{
	return COMPARE(doubt_of(a), doubt_of(b));
}

/*
 * How long a woken thread queues does not depend on how long it slept. So the waits get equal
 * shares, and what a short one has no room for goes to the longer ones.
 */
static void share_out(struct delay_account *account, u64 count)
{
	size_t left = account->held.len;

	vec_sort(&account->held, compare_doubts);
	vec_for_each(wait, &account->held) {
		u64 unexplained = count - MIN(account->explained, count);
		u64 even_share = unexplained / left--;
		u64 share = MIN(even_share, doubt_of(wait));

		account->explained += share;
		wait->runnable_from -= share;
		wait->asleep_until = wait->runnable_from;
	}
}

void wait_ledger__settle(struct wait_ledger *ledger, s32 tid, u64 total_delay)
{
	struct delay_account *account = find_account(ledger, tid);

	/* A count that falls is another thread's, which has taken over the id by exec. */
	if (!account || total_delay < account->last_count) {
		start_account(ledger, tid, total_delay);
		return;
	}
	account->last_count = total_delay;
	share_out(account, total_delay);
	write_held(ledger, account);
}

void wait_ledger__give_up(struct wait_ledger *ledger, u64 time)
{
	for (size_t i = ledger->accounts.len; i--;) {
		struct delay_account *account = &ledger->accounts.items[i];
		s32 tid = account->tid;

		if (account->held.len && account->held.items[0].end < time)
			write_held(ledger, account);
		if (!account->has_exited || account->held.len)
			continue;
		*account = ledger->accounts.items[--ledger->accounts.len];
		hashmap__put(&ledger->account_by_tid, (u32)account->tid, 0, (u32)i);
		hashmap__remove(&ledger->account_by_tid, (u32)tid, 0);
	}
}

u64 wait_ledger__oldest_time(const struct wait_ledger *ledger)
{
	u64 oldest = ~0ULL;

	vec_for_each(account, &ledger->accounts) {
		if (account->held.len)
			oldest = MIN(oldest, account->held.items[0].asleep_until);
	}
	return oldest;
}

void wait_ledger__free(struct wait_ledger *ledger)
{
	vec_for_each(account, &ledger->accounts) {
		vec_for_each(wait, &account->held) {
			vec_free(&wait->chain);
			strbuf__free(&wait->cause);
		}
		vec_free(&account->held);
	}
	vec_free(&ledger->accounts);
	hashmap__free(&ledger->account_by_tid);
}
