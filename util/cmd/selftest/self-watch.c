#include "cmd/selftest/self-watch.h"

#include <errno.h>
#include <sys/mman.h>

#include "base/thread.h"

struct error *self_watch__open(struct self_watch *watch, enum counter_use use)
{
	evlist__for_each(evsel, &watch->evlist) {
		evsel->attr.disabled = evsel__is_leader(evsel);
		evsel->attr.sample_id_all = use == COUNTERS_SAMPLE;
	}
	vec_push(&watch->target.tids, thread_own_tid());
	TRY(target__resolve(&watch->target, 0));
	TRY(counters__open(&watch->counters, &watch->evlist, &watch->target, use));
	if (use == COUNTERS_SAMPLE)
		TRY(rings__map(&watch->rings, &watch->counters, (size_t)getpagesize(), false));
	return NULL;
}

void self_watch__drain(struct self_watch *watch)
{
	strbuf__clear(&watch->records);
	rings__drain(&watch->rings, &watch->records);
	watch->next = strbuf__str(&watch->records);
	watch->end = watch->next + watch->records.len;
}

struct error *self_watch__map_pages(struct self_watch *watch, size_t count)
{
	size_t size = count * (size_t)getpagesize();
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		return error__system(errno, "cannot map memory");
	/* With huge pages one fault would serve many pages. A kernel without them refuses. */
	madvise(pages, size, MADV_NOHUGEPAGE);
	watch->pages = pages;
	watch->nr_pages = count;
	return NULL;
}

/* A sanitizer's checks would fault too. */
__attribute__((noinline, no_sanitize("address"))) u64 self_watch__fault(struct self_watch *watch,
									size_t page)
{
	size_t size = (size_t)getpagesize();
	volatile char *address = watch->pages + page * size;

	*address = 1;
	madvise(watch->pages + page * size, size, MADV_DONTNEED);
	return (uintptr_t)address;
}

void self_watch__free(struct self_watch *watch)
{
	if (watch->pages)
		munmap(watch->pages, watch->nr_pages * (size_t)getpagesize());
	strbuf__free(&watch->records);
	rings__unmap(&watch->rings);
	counters__close(&watch->counters);
	target__free(&watch->target);
	evlist__free(&watch->evlist);
}
