#include <errno.h>

#include "cmd/selftest/self-watch.h"
#include "cmd/selftest/selftest.h"
#include "format/event/parse.h"

#define REPEATS 1000
#define LOOP_LENGTH 1000000ULL
/* The first attempt also faults in our own code, and the kernel may move pages at any time. */
#define ATTEMPTS 5

static volatile u64 watched_word;

/* Adds up the events, since a hybrid CPU has one for each kind of core. */
static struct error *read_total(const struct self_watch *watch, u64 *total)
{
	*total = 0;
	vec_for_each(fd, &watch->counters.fds) {
		u64 count = 0;

		if (*fd >= 0 && read(*fd, &count, sizeof(count)) != sizeof(count))
			return error__system(errno, "cannot read a count");
		*total += count;
	}
	return NULL;
}

static struct error *expect_count(struct self_watch *watch, void (*work)(struct self_watch *),
				  u64 least, u64 most)
{
	u64 before = 0, after = 0;

	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		before = after;
		TRY(counters__enable(&watch->counters, true));
		work(watch);
		TRY(counters__enable(&watch->counters, false));
		/* A disabled event must miss this. */
		work(watch);
		TRY(read_total(watch, &after));
		if (after - before >= least && after - before <= most)
			return NULL;
	}
	return error__new("counted %llu, not %s%llu", after - before, least < most ? "about " : "",
			  least);
}

static struct error *open_or_skip(struct self_watch *watch, const char *event,
				  struct test_context *context)
{
	TRY(evlist__parse(&watch->evlist, event));
	TRY(self_watch__open(watch, COUNTERS_COUNT));
	context->skipped = !counters__is_open(&watch->counters, evlist__at(&watch->evlist, 0));
	return context->skipped ? error__new("this machine lacks them") : NULL;
}

static void fault_pages(struct self_watch *watch)
{
	for (size_t page = 0; page < watch->nr_pages; page++)
		self_watch__fault(watch, page);
}

struct error *selftest_fault_counts(struct test_context *context)
{
	SELF_WATCH(watch);

	TRY(evlist__parse(&watch.evlist, "page-faults:u"));
	TRY(self_watch__map_pages(&watch, REPEATS));
	TRY(self_watch__open(&watch, COUNTERS_COUNT));
	return expect_count(&watch, fault_pages, REPEATS, REPEATS);
}

static void write_word(struct self_watch *watch)
{
	for (u64 i = 0; i < REPEATS; i++)
		watched_word = i;
}

struct error *selftest_breakpoint_counts(struct test_context *context)
{
	autofree char *event = xasprintf("mem:%p/8:w:u", (const volatile void *)&watched_word);
	SELF_WATCH(watch);

	TRY(open_or_skip(&watch, event, context));
	return expect_count(&watch, write_word, REPEATS, REPEATS);
}

static void run_loop(struct self_watch *watch)
{
#pragma GCC unroll 1
	for (u64 i = 0; i < LOOP_LENGTH; i++)
		__asm__ volatile("" : : "r"(i));
}

/* Each turn of the loop takes one branch, or two where the compiler does not optimize. */
struct error *selftest_branch_counts(struct test_context *context)
{
	SELF_WATCH(watch);

	TRY(open_or_skip(&watch, "branches:u", context));
	return expect_count(&watch, run_loop, LOOP_LENGTH, LOOP_LENGTH * 21 / 10);
}
