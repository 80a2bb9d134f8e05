#include "cmd/record/sampling.h"

#include "base/log.h"

/* The kernel does not say how much of the user's allowance is left, so only mapping tells. */
static struct error *open_to_fit(struct record_options *options, int workload_pid,
				 struct counters *counters, ring_list *rings,
				 struct buffer_plan *plan)
{
	bool kernel_was_denied = false;

	TRY(buffers__plan(options, plan));
	for (;;) {
		TRY(counters__attach(counters, &options->evlist, &options->target, workload_pid,
				     COUNTERS_SAMPLE));
		counters->kernel_was_denied |= kernel_was_denied;
		counters->kept_apart = tracks_apart(options) ? options->tracker : NULL;
		TRY(rings__map(rings, counters, plan->ring_size, true));
		if (!rings->len || rings->items[0].is_apart ||
		    rings->items[0].size == plan->ring_size ||
		    !buffers__shrink(options, plan, rings->items[0].size))
			return buffers__check(options, plan);
		kernel_was_denied = counters->kernel_was_denied;
		rings__unmap(rings);
		counters__close(counters);
	}
}

struct error *sampling__open(struct record_options *options, int workload_pid,
			     struct counters *counters, ring_list *rings, struct buffer_plan *plan)
{
	TRY(open_to_fit(options, workload_pid, counters, rings, plan));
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
	return NULL;
}

/* A filling ring wakes every descriptor that writes to it. */
void sampling__watch(const struct record_options *options, const struct counters *counters,
		     watch_list *watched)
{
	for (size_t slot = 0; slot < counters__per_event(counters); slot++) {
		bool needs_shared_ring = tracks_apart(options);

		evlist__for_each(evsel, counters->evlist) {
			int fd = counters__of(counters, evsel)[slot];

			if (fd < 0 || (evsel != options->tracker && !needs_shared_ring))
				continue;
			vec_push(watched, { .fd = fd, .events = POLLIN });
			needs_shared_ring &= evsel == options->tracker;
		}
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
