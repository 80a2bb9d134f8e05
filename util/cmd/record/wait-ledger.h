/*
 * Divides waits whose wake-up was not seen into blocked and runnable time, so that each thread's
 * runnable time adds up to the kernel's own count of its delays in getting a CPU.
 */
#pragma once

#include "base/hashmap.h"
#include "base/strbuf.h"
#include "base/vec.h"

/* Blocked from @start, in an unknown state from @asleep_until, runnable from @runnable_from. */
struct wait {
	s32 pid, tid, cpu;
	u64 cgroup; /* or 0 */
	u64 start, asleep_until, runnable_from, end;
	bool counts;   /* the events were enabled */
	bool is_piece; /* of a longer one */
	u64_vec chain;
	struct strbuf cause; /* encoded, or empty */
};

struct delay_account;

/* Set @write and @context, and leave the rest zero. */
struct wait_ledger {
	void (*write)(void *context, const struct wait *wait);
	void *context;

	/* Private. */
	VEC(struct delay_account) accounts;
	struct hashmap account_by_tid;
};

/* For a new thread, whose count starts at 0. */
void wait_ledger__open(struct wait_ledger *ledger, s32 tid);
void wait_ledger__note_exit(struct wait_ledger *ledger, s32 tid);
/* The thread has had delays that no wait shows, so its next count starts the account again. */
void wait_ledger__distrust_count(struct wait_ledger *ledger, s32 tid);
/* Writes the wait at once, unless it @has_ended in doubt and a later count may settle it. */
void wait_ledger__add(struct wait_ledger *ledger, const struct wait *wait, bool has_ended);
/* Takes the kernel's count for a thread, and writes the waits that were held for it. */
void wait_ledger__settle(struct wait_ledger *ledger, s32 tid, u64 total_delay);
/* Writes, as they are, the held waits of each thread whose first ended before @time. */
void wait_ledger__give_up(struct wait_ledger *ledger, u64 time);
/* No held wait will give a sample with an earlier time. All ones if none is held. */
u64 wait_ledger__oldest_time(const struct wait_ledger *ledger);
/* Drops all counts, and the waits that are still held. The ledger may be used again. */
void wait_ledger__free(struct wait_ledger *ledger);
