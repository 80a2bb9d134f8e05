#include "capture/ring.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

/* Pairs with the kernel's barrier in perf_output_put_handle(): records up to the head are whole. */
static u64 read_head(const struct ring *ring)
{
	return __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

static void copy_out(const struct ring *ring, u64 position, size_t size, struct strbuf *out)
{
	size_t start = position & (ring->size - 1);
	size_t before_wrap = MIN(size, ring->size - start);

	strbuf__add(out, ring->data + start, before_wrap);
	strbuf__add(out, ring->data, size - before_wrap);
}

size_t ring__drain(struct ring *ring, struct strbuf *records)
{
	u64 head = read_head(ring);
	u64 tail = ring->control->data_tail;
	size_t least_room;

	copy_out(ring, tail, head - tail, records);
	/* Pairs with the kernel's read of the tail in perf_output_begin(): we are done with those
	 * bytes. */
	__atomic_store_n(&ring->control->data_tail, head, __ATOMIC_RELEASE);
	least_room = ring->size - MIN(read_head(ring) - tail, ring->size);
	/* The kernel puts a record of its losses before the first one that fits again. */
	ring->came_near_full |= least_room <= 2UL * RECORD_MAX_SIZE;
	return least_room;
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

/* Returns 0 or an errno value. Without write access there is no tail for the kernel to respect. */
static int map_ring(ring_list *rings, int fd, size_t size, bool overwrites)
{
	size_t page_size = (size_t)getpagesize();
	char *memory = mmap(NULL, page_size + size, PROT_READ | (overwrites ? 0 : PROT_WRITE),
			    MAP_SHARED, fd, 0);

	if (memory == MAP_FAILED)
		return errno;
	vec_push(rings, { .control = (struct perf_event_mmap_page *)memory,
			  .data = memory + page_size,
			  .size = size,
			  .overwrites = overwrites });
	return 0;
}

/* Returns 0 or an errno value. The first descriptor owns a ring, and the others write to it. */
static int map_cpu(ring_list *rings, const struct counters *counters, size_t cpu, size_t size)
{
	size_t nr_threads = counters->target->threads.len;
	int owners[2] = { -1, -1 }; /* by direction */

	evlist__for_each(evsel, counters->evlist) {
		int *owner = &owners[evsel->attr.write_backward];

		for (size_t thread = 0; thread < nr_threads; thread++) {
			int fd = counters__of(counters, evsel)[cpu * nr_threads + thread];
			int code = 0;

			if (fd >= 0 && *owner >= 0) {
				code = ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, *owner) ? errno : 0;
			} else if (fd >= 0) {
				code = map_ring(rings, fd, size, evsel->attr.write_backward);
				*owner = fd;
			}
			if (code)
				return code;
		}
	}
	return 0;
}

struct error *rings__map(ring_list *rings, const struct counters *counters, size_t size,
			 bool may_shrink)
{
	struct error *error;
	int code;

	for (;; size /= 2) {
		code = 0;
		for (size_t cpu = 0; cpu < counters->nr_cpus && !code; cpu++)
			code = map_cpu(rings, counters, cpu, size);
		if (!code)
			return NULL;
		rings__unmap(rings);
		if (!may_shrink || (code != EPERM && code != ENOMEM) ||
		    size <= (size_t)getpagesize())
			break;
	}
	error = error__system(code, "cannot map a %zu KiB buffer for each CPU", size >> 10);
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
