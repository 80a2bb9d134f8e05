#include "format/data/pipe-header.h"

#define LARGEST_BODY (RECORD_MAX_SIZE - 3 * sizeof(u64))

static struct error *add_attr(struct evsel *evsel, struct strbuf *out)
{
	size_t ids_size = evsel->ids.len * sizeof(u64);
	size_t start;

	if (ATTR_SIZE + ids_size > LARGEST_BODY)
		return error__remedy(
			error__new("'%s' is open on too many threads and CPUs for pipe mode",
				   evsel__name(evsel)),
			"write to a file");
	start = record__begin(out, RECORD_ATTR, 0);
	attr__store(&evsel->attr, out);
	strbuf__add(out, evsel->ids.items, ids_size);
	record__end(out, start);
	return NULL;
}

static void add_feature(unsigned int feature, const struct strbuf *payload, struct strbuf *out)
{
	size_t start = record__begin(out, RECORD_FEATURE, 0);

	strbuf__add_u64(out, feature);
	strbuf__add(out, payload->data, payload->len);
	strbuf__fill(out, '\0', -payload->len % sizeof(u64));
	record__end(out, start);
}

/*
 * perf 6.1 waits for this feature number before it prints the header and forms groups, and ignores
 * the contents. To perf 7 it means the scheduler's domains, so it lists each CPU with none.
 */
static void add_end_of_features(const struct feature_set *features, struct strbuf *out)
{
	struct cursor counts = features__cursor(features, FEATURE_NRCPUS);
	u32 available = cursor__u32(&counts), online = cursor__u32(&counts);
	STRBUF(domains);

	strbuf__add_u32(&domains, 0); /* the version of /proc/schedstat */
	strbuf__add_u32(&domains, 1); /* the most domains of a CPU */
	for (u32 cpu = 0; cpu < MIN(available, online) && domains.len < LARGEST_BODY - sizeof(u64);
	     cpu++) {
		strbuf__add_u32(&domains, cpu);
		strbuf__add_u32(&domains, 0);
	}
	add_feature(FEATURE_FIRST_AFTER_6_1, &domains, out);
}

static void add_name(struct evsel *evsel, struct strbuf *out)
{
	size_t start = record__begin(out, RECORD_EVENT_UPDATE, 0);

	strbuf__add_u64(out, EVENT_UPDATE_NAME);
	strbuf__add_u64(out, evsel->ids.len ? evsel->ids.items[0] : 0);
	record__add_string(out, evsel__name(evsel), sizeof(u64));
	record__end(out, start);
}

static void add_tracing_data(const struct strbuf *payload, struct strbuf *out)
{
	size_t padded_size = ALIGN_UP(payload->len, sizeof(u64));
	size_t start = record__begin(out, RECORD_TRACING_DATA, 0);

	strbuf__add_u32(out, (u32)padded_size);
	strbuf__add_u32(out, 0);
	record__end(out, start);
	strbuf__add(out, payload->data, payload->len);
	strbuf__fill(out, '\0', padded_size - payload->len);
}

static void add_build_ids(const struct feature_set *features, struct strbuf *out)
{
	struct cursor entries = features__cursor(features, FEATURE_BUILD_ID);
	struct build_id_record entry;

	while (cursor__left(&entries) && record__decode_build_id(&entries, &entry))
		record__add_build_id(out, RECORD_BUILD_ID, &entry);
}

struct error *pipe_header__format(const struct evlist *evlist, const struct feature_set *features,
				  struct strbuf *out)
{
	strbuf__add_u64(out, FILE_MAGIC);
	strbuf__add_u64(out, PIPE_HEADER_SIZE);
	evlist__for_each(evsel, evlist)
		TRY(add_attr(evsel, out));
	for (unsigned int feature = FEATURE_HOSTNAME; feature < FEATURE_FIRST_AFTER_6_1;
	     feature++) {
		if (features->present[feature] && features->payloads[feature].len <= LARGEST_BODY)
			add_feature(feature, &features->payloads[feature], out);
	}
	add_end_of_features(features, out);
	/* Upstream's stat report does not skip the formats in a pipe, and needs none there. */
	if (features->present[FEATURE_TRACING_DATA] && !features->present[FEATURE_STAT])
		add_tracing_data(&features->payloads[FEATURE_TRACING_DATA], out);
	if (features->payloads[FEATURE_EVENT_DESC].len > LARGEST_BODY) {
		evlist__for_each(evsel, evlist)
			add_name(evsel, out);
	}
	add_build_ids(features, out);
	return NULL;
}
