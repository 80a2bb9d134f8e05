/* The optional sections of a recording's header, as bytes. All zeroes is an empty set. */
#pragma once

#include "base/vec.h"
#include "format/abi/record.h"
#include "format/data/format.h"
#include "format/event/evlist.h"

enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID,
	FEATURE_HOSTNAME,
	FEATURE_OSRELEASE,
	FEATURE_VERSION,
	FEATURE_ARCH,
	FEATURE_NRCPUS,
	FEATURE_CPUDESC,
	FEATURE_CPUID,
	FEATURE_TOTAL_MEM,
	FEATURE_CMDLINE,
	FEATURE_EVENT_DESC,
	FEATURE_CPU_TOPOLOGY,
	FEATURE_NUMA_TOPOLOGY,
	FEATURE_BRANCH_STACK,
	FEATURE_PMU_MAPPINGS,
	FEATURE_GROUP_DESC,
	FEATURE_AUXTRACE,
	FEATURE_STAT,
	FEATURE_CACHE,
	FEATURE_SAMPLE_TIME,
	FEATURE_MEM_TOPOLOGY,
	FEATURE_CLOCKID,
	FEATURE_DIR_FORMAT,
	FEATURE_BPF_PROG_INFO,
	FEATURE_BPF_BTF,
	FEATURE_COMPRESSED,
	FEATURE_CPU_PMU_CAPS,
	FEATURE_CLOCK_DATA,
	FEATURE_HYBRID_TOPOLOGY,
	FEATURE_PMU_CAPS,
	FEATURE_FIRST_AFTER_6_1,
};

struct feature_set {
	struct strbuf payloads[FEATURE_LIMIT];
	bool present[FEATURE_LIMIT];
	bool swap; /* the payloads are in the other byte order */
};

/* "HOSTNAME", or NULL for a feature newer than perf 6.1. */
const char *feature__name(unsigned int feature);

/* Marks the feature present and returns its emptied payload, to be filled. */
struct strbuf *features__begin(struct feature_set *features, unsigned int feature);
/* Like features__begin(), but keeps what the payload holds. */
struct strbuf *features__extend(struct feature_set *features, unsigned int feature);
void features__free(struct feature_set *features);

/* Over the payload; over nothing if the feature is absent. */
struct cursor features__cursor(const struct feature_set *features, unsigned int feature);
/* The text of a feature that is one string, such as the host name; "" if it is absent. */
const char *features__string(const struct feature_set *features, unsigned int feature);
/* Returns false if the recording does not say when its samples began and ended. */
bool features__sample_times(const struct feature_set *features, u64 *first, u64 *last);

/* The form of strings inside payloads. The result points into the payload, or is "". */
const char *feature_read_string(struct cursor *cursor);
void feature_add_string(struct strbuf *payload, const char *text);

/* Stores the names and groups of the events. */
void features__describe_events(struct feature_set *features, const struct evlist *evlist);
/* The reverse: names and groups the events as the features say. */
void features__apply_to_events(const struct feature_set *features, struct evlist *evlist);

/* An entry of FEATURE_EVENT_DESC, pointing into the payload. */
struct described_event {
	struct perf_event_attr attr;
	const char *name;
	struct cursor ids;
};

/* Calls @visit for each whole entry. */
void features__for_each_event(const struct feature_set *features,
			      void (*visit)(void *context, u32 index,
					    struct described_event *event),
			      void *context);
