#include "capture/ring.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

void ring__drain(struct ring *ring, struct strbuf *records)
{
	/* Pairs with the kernel's barrier in perf_output_put_handle(): records before the head are
	 * whole. */
	u64 head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
	u64 tail = ring->control->data_tail;
	size_t start = tail & (ring->size - 1);
	size_t before_wrap = MIN(head - tail, ring->size - start);

	strbuf__add(records, ring->data + start, before_wrap);
	strbuf__add(records, ring->data, head - tail - before_wrap);
	/* Pairs with the kernel's read of the tail in perf_output_begin(): we are done with those
	 * bytes. */
	__atomic_store_n(&ring->control->data_tail, head, __ATOMIC_RELEASE);
}

/* Returns 0 or an errno value. The CPU's first descriptor owns the ring, and the others write to
 * it. */
static int map_cpu(ring_list *rings, const struct counters *counters, size_t cpu, size_t size)
{
	size_t nr_threads = counters->target->threads.len;
	size_t page_size = (size_t)getpagesize();
	int owner = -1;

	evlist__for_each(evsel, counters->evlist) {
		for (size_t thread = 0; thread < nr_threads; thread++) {
			int fd = counters__of(counters, evsel)[cpu * nr_threads + thread];
			char *memory;

			if (fd >= 0 && owner >= 0 && ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, owner))
				return errno;
			if (fd < 0 || owner >= 0)
				continue;
			memory = mmap(NULL, page_size + size, PROT_READ | PROT_WRITE, MAP_SHARED,
				      fd, 0);
			if (memory == MAP_FAILED)
				return errno;
			vec_push(rings, { (struct perf_event_mmap_page *)memory, memory + page_size,
					  size });
			owner = fd;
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
