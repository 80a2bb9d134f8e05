#include "record/sampling.h"

#include <errno.h>
#include <sched.h>

#include "base/log.h"

#define DEFAULT_RING_SIZE (512UL << 10)
/* Threads may switch a hundred times as often as they are sampled. */
#define OFF_CPU_RING_SIZE (8UL << 20)
/* Room for a tenth of a second of samples that carry a copy of the stack. */
#define SAMPLES_IN_A_LARGE_RING 512

static size_t choose_ring_size(const struct record_options *options)
{
	size_t size = options->off_cpu ? OFF_CPU_RING_SIZE : DEFAULT_RING_SIZE;

	if (options->ring_size)
		return options->ring_size;
	evlist__for_each(evsel, &options->evlist) {
		while (size < (size_t)evsel->attr.sample_stack_user * SAMPLES_IN_A_LARGE_RING)
			size *= 2;
	}
	return size;
}

struct error *sampling__open(struct record_options *options, int workload_pid,
			     struct counters *counters, ring_list *rings)
{
	size_t size;

	TRY(counters__attach(counters, &options->evlist, &options->target, workload_pid,
			     COUNTERS_SAMPLE));
	options->tracker->stays_on = evsel__is_dummy(options->tracker);
	if (counters->kernel_was_denied)
		log_warning("time in the kernel is not measured, since kernel.perf_event_paranoid "
			    "is %d; set it to 1, or run as root, to see it",
			    counters->paranoid_level);
	evlist__for_each(evsel, &options->evlist) {
		if (!evsel->is_default && !counters__is_open(counters, evsel))
			log_warning("'%s' is not recorded, since it counts on none of these CPUs",
				    evsel__name(evsel));
	}
	TRY(rings__map(rings, counters, choose_ring_size(options), true));
	size = rings->len ? vec_last(rings).size : 0;
	if (size < options->ring_size)
		log_warning("the buffers are %zu KiB, not %zu, since no more memory may be locked; "
			    "raise 'ulimit -l' or kernel.perf_event_mlock_kb",
			    size >> 10, options->ring_size >> 10);
	return NULL;
}

void sampling__watch(const struct record_options *options, const struct counters *counters,
		     watch_list *watched)
{
	for (size_t slot = 0; slot < counters__per_event(counters); slot++) {
		int fd = counters__of(counters, options->tracker)[slot];

		if (fd >= 0)
			vec_push(watched, { .fd = fd, .events = POLLIN });
	}
}

size_t sampling__forget_exited(watch_list *watched, size_t first)
{
	size_t alive = first;

	for (size_t i = first; i < watched->len; i++) {
		if (!(watched->items[i].revents & (POLLHUP | POLLERR)))
			watched->items[alive++] = watched->items[i];
	}
	watched->len = alive;
	return alive - first;
}

struct error *sampling__raise_priority(int priority)
{
	struct sched_param parameters = { .sched_priority = priority };

	if (priority && sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &parameters))
		return error__remedy(
			error__system(errno, "cannot take real-time priority %d", priority),
			"it runs from 1 to 99, and needs root or 'ulimit -r'");
	return NULL;
}
