#include "format/data/portable-header.h"

#include "format/data/tracing-data.h"

/*
 * What the features of the other byte order hold, so that they can be turned: 4 and 8 are numbers,
 * s is a string, and * is a count of times that the rest repeats. Others are left out.
 */
static const char *const feature_shapes[FEATURE_FIRST_AFTER_6_1] = {
	[FEATURE_HOSTNAME] = "s",
	[FEATURE_OSRELEASE] = "s",
	[FEATURE_VERSION] = "s",
	[FEATURE_ARCH] = "s",
	[FEATURE_NRCPUS] = "44",
	[FEATURE_CPUDESC] = "s",
	[FEATURE_CPUID] = "s",
	[FEATURE_TOTAL_MEM] = "8",
	[FEATURE_CMDLINE] = "*s",
	[FEATURE_NUMA_TOPOLOGY] = "*488s",
	[FEATURE_BRANCH_STACK] = "",
	[FEATURE_PMU_MAPPINGS] = "*4s",
	[FEATURE_STAT] = "",
	[FEATURE_CLOCKID] = "8",
	[FEATURE_CPU_PMU_CAPS] = "*ss",
	[FEATURE_CLOCK_DATA] = "4488",
	[FEATURE_HYBRID_TOPOLOGY] = "*ss",
};

/* These describe the old file's layout, or are written anew. */
static const bool is_left_out[FEATURE_FIRST_AFTER_6_1] = {
	[FEATURE_EVENT_DESC] = true, [FEATURE_GROUP_DESC] = true, [FEATURE_SAMPLE_TIME] = true,
	[FEATURE_AUXTRACE] = true,   [FEATURE_DIR_FORMAT] = true, [FEATURE_COMPRESSED] = true,
};

void portable_header__adapt_events(struct evlist *evlist)
{
	evlist__for_each(evsel, evlist) {
		evsel->attr.defer_callchain = evsel->attr.defer_output = 0;
		evsel->attr.later_flags = 0;
		evsel->attr.aux_action = 0;
	}
}

static bool turn_feature(struct cursor from, const char *shape, struct strbuf *to)
{
	u32 repeats = 1;

	if (*shape == '*') {
		shape++;
		repeats = cursor__u32(&from);
		strbuf__add_u32(to, repeats);
	}
	for (; repeats && !from.failed; repeats--) {
		for (const char *item = shape; *item; item++) {
			if (*item == 's')
				feature_add_string(to, feature_read_string(&from));
			else if (*item == '4')
				strbuf__add_u32(to, cursor__u32(&from));
			else
				strbuf__add_u64(to, cursor__u64(&from));
		}
	}
	return !from.failed;
}

static void copy_build_ids(const struct feature_set *from, struct feature_set *to)
{
	struct cursor entries = features__cursor(from, FEATURE_BUILD_ID);
	struct build_id_record entry;

	while (cursor__left(&entries) && record__decode_build_id(&entries, &entry))
		record__add_build_id(features__extend(to, FEATURE_BUILD_ID), 0, &entry);
}

static void copy_tracing_data(const struct recording *from, struct feature_set *to)
{
	const struct strbuf *formats = &from->features.payloads[FEATURE_TRACING_DATA];

	if (recording__lacks_formats(from))
		tracing_data__make_up(&from->evlist, features__begin(to, FEATURE_TRACING_DATA));
	else if (formats->len)
		strbuf__add(features__begin(to, FEATURE_TRACING_DATA), formats->data, formats->len);
}

void portable_header__copy_features(const struct recording *from, struct feature_set *to)
{
	const struct feature_set *features = &from->features;

	copy_tracing_data(from, to);
	copy_build_ids(features, to);
	features__describe_events(to, &from->evlist);
	for (unsigned int feature = FEATURE_HOSTNAME; feature < FEATURE_FIRST_AFTER_6_1;
	     feature++) {
		const struct strbuf *payload = &features->payloads[feature];
		const char *shape = feature_shapes[feature];

		if (!features->present[feature] || is_left_out[feature])
			continue;
		if (!features->swap)
			strbuf__add(features__begin(to, feature), payload->data, payload->len);
		else if (shape)
			to->present[feature] = turn_feature(features__cursor(features, feature),
							    shape, features__begin(to, feature));
	}
}
