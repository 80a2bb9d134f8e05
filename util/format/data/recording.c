#include "format/data/recording.h"

#include <traceevent/event-parse.h>

#include "base/recording-magic.h"
#include "format/abi/swap.h"
#include "format/data/tracing-data.h"

#define HEADER_SIZE_WITHOUT_FEATURES offsetof(struct file_header, features)

static bool is_header_size(u64 size)
{
	return size == PIPE_HEADER_SIZE || size == HEADER_SIZE_WITHOUT_FEATURES ||
	       size == sizeof(struct file_header);
}

static struct error *foreign_file(const u8 *bytes, size_t size)
{
	static const struct {
		const char *magic, *remedy;
	} wrappers[] = {
		{ "\x1f\x8b", "it is compressed: unpack it with gunzip" },
		{ "\x28\xb5\x2f\xfd", "it is compressed: unpack it with unzstd" },
		{ "\xfd"
		  "7zXZ",
		  "it is compressed: unpack it with unxz" },
		{ "BZh", "it is compressed: unpack it with bunzip2" },
		{ "\x7f"
		  "ELF",
		  "it is a program: profile it with 'perf record'" },
	};
	struct error *error = error__new("not a perf.data file");

	for (size_t i = 0; i < ARRAY_SIZE(wrappers); i++) {
		size_t length = strlen(wrappers[i].magic);

		if (size >= length && memcmp(bytes, wrappers[i].magic, length) == 0)
			return error__remedy(error, "%s", wrappers[i].remedy);
	}
	return error;
}

struct error *recording__read_magic(struct recording *recording, const void *bytes, size_t size)
{
	struct cursor cursor = cursor__over(bytes, size, false);
	u64 magic = cursor__u64(&cursor);
	u64 header_size = cursor__u64(&cursor);

	if (!size)
		return error__new("the file is empty");
	recording->is_sysprof = bytes_start_sysprof(bytes, size);
	if (recording->is_sysprof)
		return NULL;
	if (magic == FILE_MAGIC || magic == __builtin_bswap64(FILE_MAGIC)) {
		recording->version = 1;
		recording->swap = magic != FILE_MAGIC;
	} else if (magic == load_u64(OLDEST_FILE_MAGIC)) {
		recording->swap = !is_header_size(header_size);
	} else {
		return foreign_file(bytes, size);
	}
	if (cursor.failed)
		return error__new("the file is cut off at offset %zu, inside its header", size);
	if (recording->swap)
		header_size = __builtin_bswap64(header_size);
	if (!is_header_size(header_size) &&
	    (header_size < sizeof(struct file_header) || header_size > UINT16_MAX))
		return error__new("damaged at offset 8: no header is %llu bytes long", header_size);
	recording->is_pipe = header_size == PIPE_HEADER_SIZE;
	recording->features.swap = recording->swap;
	return NULL;
}

static struct file_section read_section(struct cursor *cursor)
{
	struct file_section section;

	section.offset = cursor__u64(cursor);
	section.size = cursor__u64(cursor);
	return section;
}

/* The cursor has failed already if the section does not lie in the file. */
static struct cursor section_cursor(const struct mapping *file, struct file_section section,
				    bool swap)
{
	if (section.offset > file->size || section.size > file->size - section.offset)
		return (struct cursor){ .next = file->bytes, .end = file->bytes, .failed = true };
	return cursor__over(file->bytes + section.offset, section.size, swap);
}

static struct cursor cursor_from(const struct mapping *file, u64 offset, bool swap)
{
	return section_cursor(file, (struct file_section){ offset, file->size - offset }, swap);
}

static struct error *add_event(struct recording *recording, const void *attr_bytes,
			       size_t attr_size, struct cursor ids)
{
	struct evlist *evlist = &recording->evlist;
	struct perf_event_attr attr;
	struct evsel *evsel;

	if (evlist__count(evlist) >= MOST_EVENTS)
		return error__new("it has more than the limit of %d events", MOST_EVENTS);
	recording->nr_ids += cursor__left(&ids) / sizeof(u64);
	if (recording->nr_ids > MOST_EVENT_IDS)
		return error__new("it has more than the limit of %u event ids", MOST_EVENT_IDS);
	attr__load(&attr, attr_bytes, attr_size, recording->swap);
	evsel = evlist__add(evlist, &attr, NULL);
	while (cursor__left(&ids) >= sizeof(u64))
		evlist__add_id(evlist, evsel, cursor__u64(&ids));
	return NULL;
}

static struct error *read_attrs(struct recording *recording, const struct mapping *file,
				const struct file_header *header)
{
	struct cursor attrs = section_cursor(file, header->attrs, recording->swap);
	size_t attr_size = header->attr_size - sizeof(struct file_section);

	if (attr_size < PERF_ATTR_SIZE_VER0 || attr_size > LARGEST_ATTR)
		return error__new("damaged at offset %zu: no event description is %llu bytes long",
				  offsetof(struct file_header, attr_size), header->attr_size);
	if (attrs.failed)
		return error__new("its events should be described at offset %llu, but it is "
				  "damaged or cut off at %zu",
				  header->attrs.offset, file->size);
	if (cursor__left(&attrs) < header->attr_size)
		return error__new("damaged at offset %zu: it describes no event",
				  offsetof(struct file_header, attrs));
	while (cursor__left(&attrs) >= header->attr_size) {
		const void *attr = cursor__take(&attrs, attr_size);
		struct cursor ids = section_cursor(file, read_section(&attrs), recording->swap);

		if (ids.failed)
			return error__new(
				"damaged at offset %zu: an event's ids lie outside the file",
				(size_t)(attrs.next - file->bytes));
		TRY(add_event(recording, attr, attr_size, ids));
	}
	return NULL;
}

static bool keep_feature(struct recording *recording, const struct mapping *file, u64 feature,
			 struct file_section section)
{
	struct cursor payload = section_cursor(file, section, false);

	/* Real features do not overlap, so together they cannot be much larger than the file. */
	if (payload.failed || feature >= FEATURE_LIMIT || section.size > LARGEST_FEATURE ||
	    recording->feature_bytes > 2 * file->size)
		return false;
	recording->feature_bytes += section.size;
	strbuf__add(features__begin(&recording->features, (unsigned int)feature), payload.next,
		    section.size);
	return true;
}

static bool read_early_features(struct recording *recording, const struct mapping *file,
				const struct file_header *header)
{
	struct cursor index =
		cursor_from(file, header->attrs.offset + header->attrs.size, recording->swap);

	if (cursor__u64(&index) != EARLY_FEATURES_MAGIC)
		return false;
	for (u64 left = cursor__u64(&index); left && !index.failed; left--) {
		u64 feature = cursor__u64(&index);
		struct file_section section = read_section(&index);

		if (feature < FEATURE_LIMIT && !recording->features.present[feature])
			keep_feature(recording, file, feature, section);
	}
	return true;
}

static bool has_feature_bit(const struct file_header *header, unsigned int feature)
{
	return header->features[feature / 64] >> (feature % 64) & 1;
}

/* A 32-bit machine of the other byte order wrote 32-bit words. Most features are low. */
static void mend_feature_bits(struct file_header *header)
{
	u64 first = header->features[0];

	if (__builtin_popcount((u32)first) >= __builtin_popcount((u32)(first >> 32)))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(header->features); i++)
		header->features[i] = header->features[i] << 32 | header->features[i] >> 32;
}

/* As after "cat a b". Upstream leaves a few unused bytes at the end of a file. */
static bool starts_another(const struct mapping *file, u64 offset)
{
	const u64 magic = FILE_MAGIC, most_unused = 4096;

	return offset < file->size &&
	       memmem(file->bytes + offset, MIN(file->size - offset, most_unused), &magic,
		      sizeof(magic));
}

static void read_features(struct recording *recording, const struct mapping *file,
			  const struct file_header *header)
{
	struct cursor table =
		cursor_from(file, header->data.offset + header->data.size, recording->swap);
	bool any = false, any_early = false;
	u64 end = header->data.offset + header->data.size;

	for (unsigned int feature = 0; feature < FEATURE_LIMIT && header->data.size; feature++) {
		struct file_section section;

		if (!has_feature_bit(header, feature))
			continue;
		any = true;
		section = read_section(&table);
		if (table.failed || !keep_feature(recording, file, feature, section))
			recording->lost_features = true;
		else if (section.offset < header->data.offset)
			any_early = true;
		end = MAX(end, section.offset + section.size);
	}
	recording->is_followed = any && !recording->lost_features && starts_another(file, end);
	/* Our recorder's last step moves every feature after the data. */
	if ((!any || any_early || recording->lost_features) &&
	    read_early_features(recording, file, header))
		recording->unfinished |= !any || any_early;
}

static void name_tracepoint(struct recording *recording, struct cursor *entry, size_t name_size)
{
	u64 config = cursor__u64(entry);
	const char *name = cursor__take(entry, name_size);

	evlist__for_each(evsel, &recording->evlist) {
		if (name && evsel__is(evsel, PERF_TYPE_TRACEPOINT, config) && !evsel->name) {
			autofree char *copy = xstrndup(name, name_size);

			evsel__set_name(evsel, copy);
		}
	}
}

static void read_event_types(struct recording *recording, const struct mapping *file,
			     const struct file_header *header)
{
	const size_t name_size = 64;
	struct cursor entries = section_cursor(file, header->event_types, recording->swap);

	if (recording->features.present[FEATURE_EVENT_DESC])
		return;
	for (u32 left = MIN(evlist__count(&recording->evlist), 4096);
	     left && cursor__left(&entries); left--)
		name_tracepoint(recording, &entries, name_size);
}

struct error *recording__read_header(struct recording *recording, const struct mapping *file)
{
	struct cursor cursor = cursor_from(file, 0, recording->swap);
	struct file_header header = { 0 };

	header.magic = cursor__u64(&cursor);
	header.size = cursor__u64(&cursor);
	header.attr_size = cursor__u64(&cursor);
	header.attrs = read_section(&cursor);
	header.data = read_section(&cursor);
	header.event_types = read_section(&cursor);
	for (size_t i = 0; i < ARRAY_SIZE(header.features) && header.size >= sizeof(header); i++)
		header.features[i] = cursor__u64(&cursor);
	if (cursor.failed)
		return error__new("the file is cut off at offset %zu, inside its header",
				  file->size);
	TRY(read_attrs(recording, file, &header));
	if (header.data.offset < header.size || header.data.offset > file->size)
		return error__new("its records should start at offset %llu, but it is damaged or "
				  "cut off at %zu",
				  header.data.offset, file->size);
	recording->data = header.data;
	recording->unfinished = header.data.size == 0;
	if (recording->swap)
		mend_feature_bits(&header);
	recording->has_parts = has_feature_bit(&header, FEATURE_DIR_FORMAT);
	read_features(recording, file, &header);
	read_event_types(recording, file, &header);
	return NULL;
}

static struct error *absorb_attr(struct recording *recording, struct cursor body)
{
	struct cursor peek = body;
	const void *attr;
	u32 size;

	cursor__u32(&peek);
	size = cursor__u32(&peek);
	size = size ? size : PERF_ATTR_SIZE_VER0;
	attr = cursor__take(&body, size);
	if (!attr || size < PERF_ATTR_SIZE_VER0)
		return error__new("an event description claims to be %u bytes long", size);
	return add_event(recording, attr, size, body);
}

static void absorb_feature(struct recording *recording, struct cursor body)
{
	u64 feature = cursor__u64(&body);

	/* An empty feature past the writer's last one marks the end of the features. Ours is not
	 * empty. */
	if (!body.failed && feature < FEATURE_LIMIT && feature != FEATURE_FIRST_AFTER_6_1 &&
	    (cursor__left(&body) || feature == FEATURE_BRANCH_STACK))
		strbuf__add(features__begin(&recording->features, (unsigned int)feature), body.next,
			    cursor__left(&body));
}

/* perf 7 names its tool events in their order, each with the id 0. */
static struct evsel *event_to_name(const struct evlist *evlist, u64 id)
{
	bool has_tools = false;

	for (struct evsel *evsel = id ? NULL : evlist__at(evlist, 0); evsel;
	     evsel = evlist__at(evlist, evsel->index + 1)) {
		if (evsel->attr.type == UPSTREAM_TOOL_TYPE && !evsel->name)
			return evsel;
		has_tools |= evsel->attr.type == UPSTREAM_TOOL_TYPE;
	}
	return has_tools ? NULL : evlist__event_of_id(evlist, id);
}

static void absorb_event_update(struct recording *recording, struct cursor body)
{
	u64 kind = cursor__u64(&body);
	struct evsel *evsel = event_to_name(&recording->evlist, cursor__u64(&body));
	const char *name = cursor__cstring(&body);

	if (evsel && kind == EVENT_UPDATE_NAME && *name)
		evsel__set_name(evsel, name);
}

struct error *recording__absorb(struct recording *recording, const struct record_header *record)
{
	struct cursor body = record__body(record);

	switch (record->type) {
	case RECORD_ATTR:
		body.swap = recording->swap;
		return absorb_attr(recording, body);
	case RECORD_FEATURE:
		absorb_feature(recording, body);
		break;
	case RECORD_EVENT_TYPE:
		name_tracepoint(recording, &body, cursor__left(&body) - sizeof(u64));
		break;
	case RECORD_EVENT_UPDATE:
		absorb_event_update(recording, body);
		break;
	default:
		break;
	}
	return NULL;
}

void recording__complete_events(struct recording *recording)
{
	const struct strbuf *tracing = &recording->features.payloads[FEATURE_TRACING_DATA];

	features__apply_to_events(&recording->features, &recording->evlist);
	if (!recording->tracing && tracing->len) {
		struct error *error =
			tracing_data__parse(&recording->tracing, tracing->data, tracing->len);

		error__warn(error__context(error, "the tracepoint formats are damaged"));
	}
	if (recording->tracing)
		tracing_data__attach(recording->tracing, &recording->evlist);
}

bool recording__lacks_formats(const struct recording *recording)
{
	evlist__for_each(evsel, &recording->evlist) {
		if (evsel->attr.type == PERF_TYPE_TRACEPOINT && !evsel->format)
			return true;
	}
	return false;
}

void recording__free(struct recording *recording)
{
	evlist__free(&recording->evlist);
	features__free(&recording->features);
	tep_free(recording->tracing);
}
