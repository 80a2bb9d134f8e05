#include "format/event/loss-advice.h"

const char *evlist__advice_on_losses(const struct evlist *evlist)
{
	bool has_frequency = false;

	evlist__for_each(evsel, evlist) {
		const struct perf_event_attr *attr = &evsel->attr;
		bool has_copies =
			attr->sample_stack_user || attr->sample_max_stack == UNWOUND_MAX_STACK;

		has_frequency |= attr->freq && !evsel__is_dummy(evsel);
		if (attr->type == PERF_TYPE_TRACEPOINT && !attr->freq && has_copies)
			return "a larger -c";
	}
	return has_frequency ? "a lower -F" : "a larger -c";
}
