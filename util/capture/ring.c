#include "capture/ring.h"

#include <errno.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "capture/event-clock.h"

#define LARGEST_RING_APART (256UL << 10)
/* More than a short record with the kernel's LOST record, which must fit before it. */
#define ROOM_FOR_A_RECORD 256UL
/* Of a sample, besides its copy of the stack. */
#define ROOM_FOR_CHAINS 2048UL

/* Pairs with the kernel's barrier in perf_output_put_handle(): records up to the head are whole. */
static u64 read_head(const struct ring *ring)
{
	return __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

size_t ring__unread(const struct ring *ring)
{
	return read_head(ring) - ring->control->data_tail;
}

static void copy_out(const struct ring *ring, u64 position, size_t size, struct strbuf *out)
{
	size_t start = position & (ring->size - 1);
	size_t before_wrap = MIN(size, ring->size - start);

	strbuf__add(out, ring->data + start, before_wrap);
	strbuf__add(out, ring->data, size - before_wrap);
}

/* A header is aligned, and so never wraps. */
static const struct record_header *record_at(const struct ring *ring, u64 position,
					     struct strbuf *scratch)
{
	size_t start = position & (ring->size - 1);
	const struct record_header *record = (const void *)(ring->data + start);

	if (likely(start + record->size <= ring->size))
		return record;
	strbuf__clear(scratch);
	copy_out(ring, position, record->size, scratch);
	return (const void *)scratch->data;
}

static void copy_each(const struct ring *ring, u64 position, u64 head, struct strbuf *out)
{
	STRBUF(scratch);

	while (position < head) {
		const struct record_header *record = record_at(ring, position, &scratch);

		ring->copy_record(ring->events, record, out);
		position += record->size;
	}
}

static u64 time_at(const struct ring *ring, u64 position)
{
	STRBUF(scratch);

	return evlist__time_of(ring->events, record_at(ring, position, &scratch));
}

/* Returns the time of the last record that left room for any other; the first surely came whole. */
static u64 scan_headers(struct ring *ring, u64 tail, u64 head)
{
	u64 last = tail, last_safe = tail;

	for (u64 next = tail; next < head;) {
		const struct record_header *record =
			(const void *)(ring->data + (next & (ring->size - 1)));

		last = next;
		next += record->size;
		ring->largest_record = MAX(ring->largest_record, record->size + ROOM_FOR_A_RECORD);
		if (next - tail + ring->largest_record <= ring->size)
			last_safe = last;
	}
	ring->latest_time = time_at(ring, last);
	return time_at(ring, last_safe);
}

bool ring__drain(struct ring *ring, struct strbuf *records, struct loss *gap)
{
	u64 head = read_head(ring);
	u64 tail = ring->control->data_tail;

	if (head == tail)
		return false;
	if (ring->copy_record)
		copy_each(ring, tail, head, records);
	else
		copy_out(ring, tail, head - tail, records);
	gap->since = scan_headers(ring, tail, head);
	/* Pairs with the kernel's read of the tail in perf_output_begin(): the bytes are free. */
	__atomic_store_n(&ring->control->data_tail, head, __ATOMIC_RELEASE);
	/* The new tail must be visible to perf_output_begin() before we ask how far it got. */
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	if (read_head(ring) - tail + MIN(ring->largest_record, ring->size / 2) <= ring->size)
		return false;
	gap->until =
		MAX(ring->latest_time, ring->owner->attr.use_clockid ? evsel__now(ring->owner) : 0);
	return true;
}

void rings__drain(ring_list *rings, struct strbuf *records)
{
	vec_for_each(ring, rings) {
		struct loss gap = { 0 };

		if (ring__drain(ring, records, &gap))
			loss__add_record(&gap, ring->owner, records);
	}
}

u64 rings__newest_time(ring_list *rings)
{
	u64 newest = 0;

	vec_for_each(ring, rings) {
		u64 head = read_head(ring);

		if (!ring->overwrites && head != ring->control->data_tail)
			scan_headers(ring, ring->control->data_tail, head);
		newest = MAX(newest, ring->latest_time);
	}
	return newest;
}

/* The head counts down from 0 and marks the newest record, so the copy runs from new to old. */
void ring__copy_latest(struct ring *ring, struct strbuf *records)
{
	autovec VEC(const struct record_header *) found = { 0 };
	u64 head = read_head(ring);
	size_t intact, offset = 0, largest = 0;
	STRBUF(copy);

	copy_out(ring, head, MIN(ring->copied_head - head, ring->size), &copy);
	ring->copied_head = head;
	/* What the kernel has written since the copy began lies over the oldest bytes. */
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	intact = ring->size - MIN(head - read_head(ring), ring->size);
	while (offset + sizeof(struct record_header) <= MIN(copy.len, intact)) {
		const struct record_header *record = (const void *)(copy.data + offset);

		largest = MAX(largest, record->size);
		offset += record->size;
		if (record->size < sizeof(*record) || offset > copy.len ||
		    offset + largest > intact)
			break;
		vec_push(&found, record);
	}
	for (; found.len; found.len--)
		strbuf__add(records, vec_last(&found), vec_last(&found)->size);
}

size_t ring_size_apart(size_t size)
{
	return MAX(MIN(size / 8, LARGEST_RING_APART), (size_t)getpagesize());
}

/* Returns 0 or an errno value. Without write access there is no tail for the kernel to respect. */
static int map_ring(ring_list *rings, int fd, struct ring ring)
{
	size_t page_size = (size_t)getpagesize();
	char *memory = mmap(NULL, page_size + ring.size,
			    PROT_READ | (ring.overwrites ? 0 : PROT_WRITE), MAP_SHARED, fd, 0);

	if (memory == MAP_FAILED)
		return errno;
	ring.control = (struct perf_event_mmap_page *)memory;
	ring.data = memory + page_size;
	vec_push(rings, ring);
	return 0;
}

static void expect_records(struct ring *ring, const struct evsel *evsel)
{
	bool has_chains = evsel__samples(evsel, PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK);
	size_t sample = evsel->attr.sample_stack_user + (has_chains ? ROOM_FOR_CHAINS : 0);
	size_t mapping = evsel->attr.mmap ? PATH_MAX : 0;

	ring->has_mappings |= evsel->attr.mmap;
	ring->largest_record = MAX(ring->largest_record, MAX(sample, mapping) + ROOM_FOR_A_RECORD);
}

/* Returns 0 or an errno value. The first descriptor owns the ring, and the others write to it. */
static int map_kind(ring_list *rings, const struct counters *counters, struct ring kind)
{
	size_t nr_slots = counters__slots_per_ring(counters);
	int owner = -1;

	evlist__for_each(evsel, counters->evlist) {
		if (evsel->attr.write_backward != kind.overwrites ||
		    counters__keep_apart(counters, evsel) != kind.is_apart)
			continue;
		for (size_t slot = 0; slot < nr_slots; slot++) {
			int fd = counters__of(counters, evsel)[kind.run * nr_slots + slot];
			int code;

			if (fd < 0)
				continue;
			if (owner >= 0) {
				code = ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, owner) ? errno : 0;
			} else {
				kind.owner = evsel;
				code = map_ring(rings, fd, kind);
				owner = fd;
			}
			if (code)
				return code;
			expect_records(&vec_last(rings), evsel);
		}
	}
	return 0;
}

/* The rings apart come last, so that no drain has a sample without the mappings before it. */
static int map_all(ring_list *rings, const struct counters *counters, size_t size)
{
	const struct ring kinds[] = { { .size = size },
				      { .size = size, .overwrites = true },
				      { .size = ring_size_apart(size), .is_apart = true } };
	int code = 0;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct ring kind = kinds[i];

		kind.events = counters->evlist;
		for (; kind.run < counters__nr_runs(counters) && !code; kind.run++)
			code = map_kind(rings, counters, kind);
	}
	return code;
}

struct error *rings__map(ring_list *rings, const struct counters *counters, size_t size,
			 bool may_shrink)
{
	struct error *error;
	int code;

	for (;; size /= 2) {
		code = map_all(rings, counters, size);
		if (!code)
			return NULL;
		rings__unmap(rings);
		if (!may_shrink || (code != EPERM && code != ENOMEM) ||
		    size <= (size_t)getpagesize())
			break;
	}
	error = error__system(code, "cannot map a %zu KiB buffer for each %s", size >> 10,
			      counters->per_cpu ? "CPU" : "thread");
	if (code == EPERM || code == ENOMEM)
		return error__remedy(
			error,
			"use a smaller -m, or raise 'ulimit -l' or kernel.perf_event_mlock_kb");
	return error;
}

void rings__unmap(ring_list *rings)
{
	vec_for_each(ring, rings)
		munmap(ring->control, (size_t)getpagesize() + ring->size);
	vec_free(rings);
}

/* A filling ring wakes every descriptor that writes to it. */
void counters__watch(const struct counters *counters, const struct evsel *tracker,
		     watch_list *watched)
{
	for (size_t slot = 0; slot < counters__per_event(counters); slot++) {
		bool needs_shared_ring = counters->kept_apart[0] != NULL;

		evlist__for_each(evsel, counters->evlist) {
			int fd = counters__of(counters, evsel)[slot];

			if (fd < 0 || (evsel != tracker && (!needs_shared_ring ||
							    counters__keep_apart(counters, evsel))))
				continue;
			vec_push(watched, { .fd = fd, .events = POLLIN });
			needs_shared_ring &= evsel == tracker;
		}
	}
}

size_t watch_list__forget_exited(watch_list *watched, size_t first)
{
	size_t alive = first;

	for (size_t i = first; i < watched->len; i++) {
		if (!(watched->items[i].revents & (POLLHUP | POLLERR)))
			watched->items[alive++] = watched->items[i];
	}
	watched->len = alive;
	return alive - first;
}
