#include "format/event/loss-advice.h"

#include "base/text.h"

/* Their readers pair each hit with another event's, which -c would make impossible. */
#define PAIRED_TRACEPOINTS \
	"raw_syscalls:sys_exit sched:sched_waking sched:sched_wakeup lock:contention_end"

static bool has_paired_events(const struct evlist *evlist)
{
	evlist__for_each(evsel, evlist) {
		if (!evsel->attr.freq && str_is_among(evsel->tracepoint	  ?:
							      evsel->name ?:
									    "",
						      PAIRED_TRACEPOINTS))
			return true;
	}
	return false;
}

const char *evlist__advice_on_losses(const struct evlist *evlist)
{
	const char *for_fewer_hits =
		has_paired_events(evlist) ? "a narrower target" : "a larger -c";
	bool has_frequency = false;

	evlist__for_each(evsel, evlist) {
		const struct perf_event_attr *attr = &evsel->attr;
		bool has_copies =
			attr->sample_stack_user || attr->sample_max_stack == UNWOUND_MAX_STACK;

		has_frequency |= attr->freq && !evsel__is_dummy(evsel);
		if (attr->type == PERF_TYPE_TRACEPOINT && !attr->freq && has_copies)
			return for_fewer_hits;
	}
	return has_frequency ? "a lower -F" : for_fewer_hits;
}
