#include "format/data/features.h"

#include "base/text.h"
#include "format/abi/swap.h"

#define STRING_ALIGNMENT 64
#define ANONYMOUS_GROUP "{anon_group}"

const char *feature__name(unsigned int feature)
{
	static const char *const names[FEATURE_FIRST_AFTER_6_1] = {
		NULL,
		"TRACING_DATA",
		"BUILD_ID",
		"HOSTNAME",
		"OSRELEASE",
		"VERSION",
		"ARCH",
		"NRCPUS",
		"CPUDESC",
		"CPUID",
		"TOTAL_MEM",
		"CMDLINE",
		"EVENT_DESC",
		"CPU_TOPOLOGY",
		"NUMA_TOPOLOGY",
		"BRANCH_STACK",
		"PMU_MAPPINGS",
		"GROUP_DESC",
		"AUXTRACE",
		"STAT",
		"CACHE",
		"SAMPLE_TIME",
		"MEM_TOPOLOGY",
		"CLOCKID",
		"DIR_FORMAT",
		"BPF_PROG_INFO",
		"BPF_BTF",
		"COMPRESSED",
		"CPU_PMU_CAPS",
		"CLOCK_DATA",
		"HYBRID_TOPOLOGY",
		"PMU_CAPS",
	};

	return feature < ARRAY_SIZE(names) ? names[feature] : NULL;
}

struct strbuf *features__extend(struct feature_set *features, unsigned int feature)
{
	features->present[feature] = true;
	return &features->payloads[feature];
}

struct strbuf *features__begin(struct feature_set *features, unsigned int feature)
{
	strbuf__clear(&features->payloads[feature]);
	return features__extend(features, feature);
}

void features__free(struct feature_set *features)
{
	for (size_t i = 0; i < FEATURE_LIMIT; i++)
		strbuf__free(&features->payloads[i]);
	memset(features->present, 0, sizeof(features->present));
}

struct cursor features__cursor(const struct feature_set *features, unsigned int feature)
{
	const struct strbuf *payload = &features->payloads[feature];

	return cursor__over(payload->data, payload->len, features->swap);
}

const char *feature_read_string(struct cursor *cursor)
{
	u32 size = cursor__u32(cursor);
	const char *text = cursor__take(cursor, size);

	return text && memchr(text, '\0', size) ? text : "";
}

void feature_add_string(struct strbuf *payload, const char *text)
{
	strbuf__add_u32(payload, (u32)ALIGN_UP(strlen(text) + 1, STRING_ALIGNMENT));
	record__add_string(payload, text, STRING_ALIGNMENT);
}

const char *features__string(const struct feature_set *features, unsigned int feature)
{
	struct cursor cursor = features__cursor(features, feature);

	return feature_read_string(&cursor);
}

bool features__sample_times(const struct feature_set *features, u64 *first, u64 *last)
{
	struct cursor cursor = features__cursor(features, FEATURE_SAMPLE_TIME);

	*first = cursor__u64(&cursor);
	*last = cursor__u64(&cursor);
	return *last != 0 && *first <= *last;
}

static void describe_groups(struct feature_set *features, const struct evlist *evlist)
{
	struct strbuf *payload;
	STRBUF(entries);
	u32 count = 0;

	evlist__for_each(evsel, evlist) {
		if (evsel->nr_members < 2)
			continue;
		feature_add_string(&entries,
				   evsel->group_name ? evsel->group_name : ANONYMOUS_GROUP);
		strbuf__add_u32(&entries, evsel->index);
		strbuf__add_u32(&entries, evsel->nr_members);
		count++;
	}
	if (!count)
		return;
	payload = features__begin(features, FEATURE_GROUP_DESC);
	strbuf__add_u32(payload, count);
	strbuf__add(payload, entries.data, entries.len);
}

void features__describe_events(struct feature_set *features, const struct evlist *evlist)
{
	struct strbuf *payload = features__begin(features, FEATURE_EVENT_DESC);

	strbuf__add_u32(payload, evlist__count(evlist));
	strbuf__add_u32(payload, ATTR_SIZE);
	evlist__for_each(evsel, evlist) {
		attr__store(&evsel->attr, payload);
		strbuf__add_u32(payload, (u32)evsel->ids.len);
		feature_add_string(payload, evsel__name(evsel));
		strbuf__add(payload, evsel->ids.items, evsel->ids.len * sizeof(u64));
	}
	describe_groups(features, evlist);
}

void features__for_each_event(const struct feature_set *features,
			      void (*visit)(void *context, u32 index,
					    struct described_event *event),
			      void *context)
{
	struct cursor cursor = features__cursor(features, FEATURE_EVENT_DESC);
	u32 count = cursor__u32(&cursor);
	u32 attr_size = cursor__u32(&cursor);

	for (u32 i = 0; i < count; i++) {
		const void *attr = cursor__take(&cursor, attr_size);
		size_t ids_size = cursor__u32(&cursor) * sizeof(u64);
		struct described_event event = { .name = feature_read_string(&cursor) };
		const void *ids = cursor__take(&cursor, ids_size);

		if (!attr || !ids)
			return;
		attr__load(&event.attr, attr, attr_size, cursor.swap);
		event.ids = cursor__over(ids, ids_size, cursor.swap);
		visit(context, i, &event);
	}
}

static void name_event(void *context, u32 index, struct described_event *event)
{
	struct evlist *evlist = context;
	struct evsel *evsel = evlist__find_id(evlist, cursor__u64(&event->ids));

	if (!evsel)
		evsel = evlist__at(evlist, index);
	if (evsel && !evsel->name && *event->name)
		evsel__set_name(evsel, event->name);
}

void features__apply_to_events(const struct feature_set *features, struct evlist *evlist)
{
	struct cursor groups = features__cursor(features, FEATURE_GROUP_DESC);

	features__for_each_event(features, name_event, evlist);
	for (u32 left = cursor__u32(&groups); left && !groups.failed; left--) {
		const char *name = feature_read_string(&groups);
		u32 leader = cursor__u32(&groups);
		u32 count = cursor__u32(&groups);
		STRBUF(printable);

		text_add_printable(&printable, name, strlen(name));
		evlist__group(evlist, leader, count,
			      str_equal(name, ANONYMOUS_GROUP) ? NULL : printable.data);
	}
}
