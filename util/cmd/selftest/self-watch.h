/* What the self-tests share: events on the calling thread, and work whose counts are known. */
#pragma once

#include "capture/ring.h"

struct self_watch {
	struct evlist evlist;
	struct target target;
	struct counters counters;
	ring_list rings;
	struct strbuf records;
	const char *next, *end; /* of those, for record__next() */
	char *pages;		/* from self_watch__map_pages() */
	size_t nr_pages;
};

#define SELF_WATCH(name) __cleanup(self_watch__free) struct self_watch name = { 0 }

#define EXPECT(condition, ...)                          \
	do {                                            \
		if (!(condition))                       \
			return error__new(__VA_ARGS__); \
	} while (0)

/* Opens watch->evlist, disabled. For sampling it also maps rings of a single page. */
struct error *self_watch__open(struct self_watch *watch, enum counter_use use) __must_check;
/* Moves what the rings hold into watch->records, in place of the earlier ones. */
void self_watch__drain(struct self_watch *watch);

struct error *self_watch__map_pages(struct self_watch *watch, size_t count) __must_check;
/* Causes exactly one page fault, at the address that it returns. */
u64 self_watch__fault(struct self_watch *watch, size_t page);
void self_watch__free(struct self_watch *watch);
