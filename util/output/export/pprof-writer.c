/*
 * pprof's profile.proto. A message's fields may come in any order, so each string, function and
 * location is written when a sample first needs it. Ids count up from 1, as some stores require.
 */
#include "output/export/pprof-writer.h"

#include "output/export/protobuf.h"

// clang-format off
enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION, PROFILE_FUNCTION,
       PROFILE_STRING, PROFILE_TIME = 9, PROFILE_DURATION, PROFILE_PERIOD_TYPE, PROFILE_PERIOD,
       PROFILE_COMMENT, PROFILE_DEFAULT_SAMPLE_TYPE };
enum { VALUE_TYPE = 1, VALUE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_STRING, LABEL_NUM };
enum { MAPPING_ID = 1, MAPPING_START, MAPPING_LIMIT, MAPPING_OFFSET, MAPPING_FILE, MAPPING_BUILD_ID,
       MAPPING_HAS_FUNCTIONS, MAPPING_HAS_FILES, MAPPING_HAS_LINES, MAPPING_HAS_INLINES };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };
// clang-format on

static u32 string_index(struct pprof *pprof, const char *text)
{
	size_t known = intern__count(&pprof->strings);
	u32 index = intern__add_str(&pprof->strings, text);

	if (index == known)
		protobuf__bytes(pprof->out, PROFILE_STRING, text, strlen(text));
	return index;
}

static void add_string(struct pprof *pprof, struct strbuf *message, u32 field, const char *text)
{
	protobuf__number(message, field, string_index(pprof, text ? text : ""));
}

static void write_value_type(struct pprof *pprof, u32 field, const char *type, const char *unit)
{
	STRBUF(message);

	add_string(pprof, &message, VALUE_TYPE, type);
	add_string(pprof, &message, VALUE_UNIT, unit);
	protobuf__nest(pprof->out, field, &message);
}

void pprof__start(struct pprof *pprof, const struct named_profile *profile, struct strbuf *out)
{
	*pprof = (struct pprof){ .profile = profile, .out = out };
	string_index(pprof, "");
}

void pprof__free(struct pprof *pprof)
{
	intern__free(&pprof->strings);
	hashmap__free(&pprof->function_ids);
	hashmap__free(&pprof->mapping_ids);
	intern__free(&pprof->locations);
	free(pprof->has_lines);
	strbuf__free(&pprof->sample);
	strbuf__free(&pprof->packed);
}

void pprof__add_sample_type(struct pprof *pprof, const char *type, const char *unit)
{
	write_value_type(pprof, PROFILE_SAMPLE_TYPE, type, unit);
}

void pprof__set_period(struct pprof *pprof, const char *type, const char *unit, u64 period)
{
	write_value_type(pprof, PROFILE_PERIOD_TYPE, type, unit);
	protobuf__number(pprof->out, PROFILE_PERIOD, period);
}

void pprof__set_default_type(struct pprof *pprof, const char *type)
{
	add_string(pprof, pprof->out, PROFILE_DEFAULT_SAMPLE_TYPE, type);
}

void pprof__set_times(struct pprof *pprof, u64 start, u64 duration)
{
	protobuf__number(pprof->out, PROFILE_TIME, start);
	protobuf__number(pprof->out, PROFILE_DURATION, duration);
}

void pprof__add_comment(struct pprof *pprof, const char *text)
{
	add_string(pprof, pprof->out, PROFILE_COMMENT, text);
}

static bool has_lines(struct pprof *pprof, u32 mapping)
{
	if (!pprof->has_lines) {
		pprof->has_lines = xcalloc(pprof->profile->mappings.len, sizeof(bool));
		vec_for_each(frame, &pprof->profile->frames) {
			if (frame->file && frame->mapping != NO_ID)
				pprof->has_lines[frame->mapping] = true;
		}
	}
	return pprof->has_lines[mapping];
}

u32 pprof__add_mapping(struct pprof *pprof, u32 index)
{
	const struct named_mapping *mapping = &pprof->profile->mappings.items[index];
	const struct named_binary *binary = &pprof->profile->binaries.items[mapping->binary];
	size_t known = pprof->mapping_ids.len;
	u32 id = hashmap__add(&pprof->mapping_ids, index, 0, known + 1);
	struct build_id_text build_id;
	STRBUF(message);

	if (id <= known)
		return id;
	build_id = build_id__text(&binary->build_id);
	protobuf__number(&message, MAPPING_ID, id);
	protobuf__number(&message, MAPPING_START, mapping->start);
	protobuf__number(&message, MAPPING_LIMIT, mapping->end);
	protobuf__number(&message, MAPPING_OFFSET, mapping->offset);
	add_string(pprof, &message, MAPPING_FILE, binary->path);
	add_string(pprof, &message, MAPPING_BUILD_ID, build_id.hex);
	protobuf__number(&message, MAPPING_HAS_FUNCTIONS, true);
	for (u32 field = MAPPING_HAS_FILES; field <= MAPPING_HAS_INLINES; field++)
		protobuf__number(&message, field, has_lines(pprof, index));
	protobuf__nest(pprof->out, PROFILE_MAPPING, &message);
	return id;
}

/* It gets no system name: pprof would shorten a C++ name that equals it, and so merge functions. */
static u32 function_id(struct pprof *pprof, const struct named_frame *frame)
{
	const char *name = pprof->profile->functions.items[frame->function].name;
	u32 name_index = string_index(pprof, name);
	size_t known = pprof->function_ids.len;
	u32 id = hashmap__add(&pprof->function_ids, (uintptr_t)frame->file, name_index, known + 1);
	STRBUF(message);

	if (id <= known)
		return id;
	protobuf__number(&message, FUNCTION_ID, id);
	protobuf__number(&message, FUNCTION_NAME, name_index);
	add_string(pprof, &message, FUNCTION_FILE, frame->file);
	protobuf__nest(pprof->out, PROFILE_FUNCTION, &message);
	return id;
}

/* @frames are a function and the calls inlined into it at one address. */
static u32 location_id(struct pprof *pprof, const u32 *frames, size_t count)
{
	const struct named_profile *profile = pprof->profile;
	const struct named_frame *outer = &profile->frames.items[frames[0]];
	size_t known = intern__count(&pprof->locations);
	u32 id = intern__add(&pprof->locations, frames, count * sizeof(u32)) + 1;
	u64 address = outer->address;
	STRBUF(message);
	STRBUF(line);

	if (id <= known)
		return id;
	protobuf__number(&message, LOCATION_ID, id);
	if (outer->mapping != NO_ID) {
		const struct named_mapping *mapping = &profile->mappings.items[outer->mapping];

		protobuf__number(&message, LOCATION_MAPPING,
				 pprof__add_mapping(pprof, outer->mapping));
		address += mapping->start - mapping->offset;
	}
	protobuf__number(&message, LOCATION_ADDRESS, address);
	while (count--) {
		const struct named_frame *frame = &profile->frames.items[frames[count]];

		protobuf__number(&line, LINE_FUNCTION, function_id(pprof, frame));
		protobuf__number(&line, LINE_NUMBER, frame->line);
		protobuf__nest(&message, LOCATION_LINE, &line);
	}
	protobuf__nest(pprof->out, PROFILE_LOCATION, &message);
	return id;
}

static void pack_locations(struct pprof *pprof, u32 stack)
{
	size_t end;
	const u32 *frames = named_profile__stack(pprof->profile, stack, &end);

	for (size_t start; end; end = start) {
		start = named_profile__start_of_call(pprof->profile, frames, end);
		protobuf__varint(&pprof->packed, location_id(pprof, frames + start, end - start));
	}
}

void pprof__add_label(struct pprof *pprof, struct strbuf *labels, const char *key, const char *text,
		      s64 number)
{
	STRBUF(message);

	if (!*text && !number)
		return;
	add_string(pprof, &message, LABEL_KEY, key);
	add_string(pprof, &message, LABEL_STRING, text);
	protobuf__number(&message, LABEL_NUM, (u64)number);
	protobuf__nest(labels, SAMPLE_LABEL, &message);
}

void pprof__add_sample(struct pprof *pprof, u32 stack, const u64 *values, size_t count,
		       const struct strbuf *labels)
{
	pack_locations(pprof, stack);
	protobuf__nest(&pprof->sample, SAMPLE_LOCATIONS, &pprof->packed);
	for (size_t i = 0; i < count; i++)
		protobuf__varint(&pprof->packed, values[i]);
	protobuf__nest(&pprof->sample, SAMPLE_VALUES, &pprof->packed);
	strbuf__add(&pprof->sample, labels->data, labels->len);
	protobuf__nest(pprof->out, PROFILE_SAMPLE, &pprof->sample);
}

const char *const *pprof_heap_types(enum heap_event event)
{
	static const char *const types[NR_HEAP_EVENTS][2] = {
		[HEAP_ALLOCATED] = { "alloc_objects", "alloc_space" },
		[HEAP_LIVE] = { "inuse_objects", "inuse_space" },
		[HEAP_PEAK] = { "peak_objects", "peak_space" },
		[HEAP_MAPPED] = { "mmap_objects", "mmap_space" },
		[HEAP_STILL_MAPPED] = { "mmap_inuse_objects", "mmap_inuse_space" },
		[HEAP_FREED] = { "free_objects", "free_space" },
	};

	return types[event];
}
