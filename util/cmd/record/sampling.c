#include "cmd/record/sampling.h"

#include "base/log.h"
#include "capture/priority.h"
#include "cmd/record/unwind-records.h"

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
		counters->kept_apart[0] = tracks_apart(options) ? options->tracker : NULL;
		/* Without samples, switches need not be lost with the samples of other events. */
		if (tracks_apart(options) && options->switches &&
		    options->switches->attr.exclude_kernel)
			counters->kept_apart[1] = options->switches;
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
	/* The command has been forked, and keeps the CPUs that it had. */
	if (options->threads.affinity.len)
		TRY(thread_keep_on_cpus(0, &options->threads.affinity));
	/* Before the rings take all the memory that this user may lock. */
	if (!options->clock.given)
		event_clock__compare(CLOCK_REALTIME, &options->first_clock_reading);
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
		vec_for_each(ring, rings) {
			if (evsel->is_unwound_early && !ring->is_apart)
				ring->copy_record = add_without_unused_stack;
		}
	}
	return NULL;
}
