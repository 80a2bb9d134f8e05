#include "format/data/recording-kind.h"

static bool is_only_counted(const struct perf_event_attr *attr)
{
	/* In a pipe, upstream leaves a counted tracepoint the fields that its samples would have.
	 */
	bool has_idle_fields =
		!attr->sample_id_all && attr->read_format & PERF_FORMAT_TOTAL_TIME_RUNNING;

	return !attr->sample_period &&
	       (has_idle_fields || !(attr->sample_type & ~PERF_SAMPLE_IDENTIFIER));
}

bool recording_holds_counts(const struct recording *recording)
{
	/* A stream has no features, but its events show that they were only counted. */
	evlist__for_each(evsel, &recording->evlist) {
		if (!is_only_counted(&evsel->attr))
			return recording->features.present[FEATURE_STAT];
	}
	return true;
}
