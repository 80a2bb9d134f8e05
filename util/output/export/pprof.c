/*
 * pprof's profile.proto. A message's fields may come in any order, so each string, function and
 * location is written when a sample first needs it. Ids count up from 1, as some stores require.
 */
#include "base/text.h"
#include "output/export/formats.h"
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

struct pprof {
	const struct named_profile *profile;
	u32 event; /* or EVERY_EVENT */
	struct strbuf *out;
	struct intern_table strings;
	struct hashmap function_ids;
	struct intern_table locations;
	u32 main_mapping;
	VEC(struct strbuf) labels; /* by thread */
	struct strbuf sample, packed;
};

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

/* Stores know CPU time as "cpu", and join a type to its unit with a colon. */
static char *type_name(const struct sampled_event *event, bool is_alone)
{
	char *name = xstrdup(is_alone && event->is_time ? "cpu" : event->name);

	for (char *colon = strchr(name, ':'); colon; colon = strchr(colon, ':'))
		*colon = '_';
	return name;
}

/* Beside the other events, alloc_objects stands for heap-count. */
static bool has_columns(const struct pprof *pprof, u32 event)
{
	return event == pprof->event ||
	       (pprof->event == EVERY_EVENT &&
		pprof->profile->events.items[event].evsel->heap_event != HEAP_COUNT);
}

/* The first two pairs are those of Go's heap profiles. */
static void write_heap_types(struct pprof *pprof, const struct evsel *evsel, bool is_main)
{
	static const char *const types[NR_HEAP_EVENTS][2] = {
		[HEAP_ALLOCATED] = { "alloc_objects", "alloc_space" },
		[HEAP_LIVE] = { "inuse_objects", "inuse_space" },
		[HEAP_PEAK] = { "peak_objects", "peak_space" },
		[HEAP_MAPPED] = { "mmap_objects", "mmap_space" },
		[HEAP_STILL_MAPPED] = { "mmap_inuse_objects", "mmap_inuse_space" },
		[HEAP_FREED] = { "free_objects", "free_space" },
	};
	const char *const *pair = types[evsel->heap_event];

	write_value_type(pprof, PROFILE_SAMPLE_TYPE, pair[0], "count");
	write_value_type(pprof, PROFILE_SAMPLE_TYPE, pair[1], "bytes");
	if (!is_main)
		return;
	write_value_type(pprof, PROFILE_PERIOD_TYPE, "space", "bytes");
	add_string(pprof, pprof->out, PROFILE_DEFAULT_SAMPLE_TYPE, pair[1]);
}

static void write_types(struct pprof *pprof)
{
	const struct named_profile *profile = pprof->profile;
	bool is_alone = pprof->event != EVERY_EVENT || profile->events.len == 1;

	for (u32 i = 0; i < profile->events.len; i++) {
		const struct sampled_event *event = &profile->events.items[i];
		autofree char *type = type_name(event, is_alone);
		autofree char *counted = xasprintf("%s_samples", type);
		const char *unit = event->is_time ? "nanoseconds" : "count";
		bool is_main = is_alone || i == named_profile__main_event(profile);

		if (!has_columns(pprof, i))
			continue;
		if (evsel__is_bytes(event->evsel)) {
			write_heap_types(pprof, event->evsel, is_main);
			continue;
		}
		write_value_type(pprof, PROFILE_SAMPLE_TYPE, is_alone ? "samples" : counted,
				 "count");
		write_value_type(pprof, PROFILE_SAMPLE_TYPE, type, unit);
		if (!is_main)
			continue;
		write_value_type(pprof, PROFILE_PERIOD_TYPE, type, unit);
		protobuf__number(pprof->out, PROFILE_PERIOD, event->weight / event->count);
		add_string(pprof, pprof->out, PROFILE_DEFAULT_SAMPLE_TYPE, type);
	}
}

/* As pprof itself merges profiles: the earliest start, and the sum of the lengths. */
static void write_times(struct pprof *pprof)
{
	u64 start = 0, duration = 0;

	vec_for_each(recording, &pprof->profile->recordings) {
		if (recording->wall_time && (!start || recording->wall_time < start))
			start = recording->wall_time;
		duration += recording->last_time - recording->first_time;
	}
	protobuf__number(pprof->out, PROFILE_TIME, start);
	protobuf__number(pprof->out, PROFILE_DURATION, duration);
}

/* Readers take the first mapping for the program: here, that of the costliest stack. */
static u32 find_main_mapping(const struct named_profile *profile)
{
	const struct named_sample *costliest = profile->samples.items;
	const char *process;

	vec_for_each(sample, &profile->samples) {
		if (sample->weight > costliest->weight)
			costliest = sample;
	}
	process = profile->threads.items[costliest->thread].process;
	for (u32 i = 0; i < profile->mappings.len; i++) {
		if (str_starts_with(profile->binaries.items[profile->mappings.items[i].binary].name,
				    process))
			return i;
	}
	return 0;
}

/* Between the profile's order and the file's, in either direction. */
static u32 swap_main_mapping(const struct pprof *pprof, u32 index)
{
	if (index == pprof->main_mapping)
		return 0;
	return index ? index : pprof->main_mapping;
}

static void write_mappings(struct pprof *pprof)
{
	const struct named_profile *profile = pprof->profile;
	autofree bool *has_lines = xcalloc(profile->mappings.len + 1, sizeof(bool));
	STRBUF(message);

	vec_for_each(frame, &profile->frames) {
		if (frame->file && frame->mapping != NO_ID)
			has_lines[frame->mapping] = true;
	}
	for (u32 i = 0; i < profile->mappings.len; i++) {
		u32 index = swap_main_mapping(pprof, i);
		const struct named_mapping *mapping = &profile->mappings.items[index];
		const struct named_binary *binary = &profile->binaries.items[mapping->binary];
		struct build_id_text build_id = build_id__text(&binary->build_id);

		protobuf__number(&message, MAPPING_ID, i + 1);
		protobuf__number(&message, MAPPING_START, mapping->start);
		protobuf__number(&message, MAPPING_LIMIT, mapping->end);
		protobuf__number(&message, MAPPING_OFFSET, mapping->offset);
		add_string(pprof, &message, MAPPING_FILE, binary->path);
		add_string(pprof, &message, MAPPING_BUILD_ID, build_id.hex);
		protobuf__number(&message, MAPPING_HAS_FUNCTIONS, true);
		for (u32 field = MAPPING_HAS_FILES; field <= MAPPING_HAS_INLINES; field++)
			protobuf__number(&message, field, has_lines[index]);
		protobuf__nest(pprof->out, PROFILE_MAPPING, &message);
	}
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
				 swap_main_mapping(pprof, outer->mapping) + 1);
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

	for (size_t start = end; start--;) {
		if (start && named_profile__function_of(pprof->profile, frames[start])->inlined)
			continue;
		protobuf__varint(&pprof->packed, location_id(pprof, frames + start, end - start));
		end = start;
	}
}

static void add_label(struct pprof *pprof, struct strbuf *labels, const char *key, const char *text,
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

static struct strbuf make_labels(struct pprof *pprof, const struct named_thread *thread)
{
	struct strbuf labels = { 0 };

	add_label(pprof, &labels, "host", pprof->profile->recordings.items[thread->recording].host,
		  0);
	add_label(pprof, &labels, "process", thread->process, 0);
	add_label(pprof, &labels, "thread", thread->comm, 0);
	add_label(pprof, &labels, "pid", "", thread->pid);
	add_label(pprof, &labels, "tid", "", thread->tid);
	return labels;
}

static void write_sample(struct pprof *pprof, const struct named_sample *sample)
{
	const struct strbuf *labels = &pprof->labels.items[sample->thread];

	pack_locations(pprof, sample->stack);
	protobuf__nest(&pprof->sample, SAMPLE_LOCATIONS, &pprof->packed);
	for (u32 event = 0; event < pprof->profile->events.len; event++) {
		if (!has_columns(pprof, event))
			continue;
		protobuf__varint(&pprof->packed, event == sample->event ? sample->count : 0);
		protobuf__varint(&pprof->packed, event == sample->event ? sample->weight : 0);
	}
	protobuf__nest(&pprof->sample, SAMPLE_VALUES, &pprof->packed);
	strbuf__add(&pprof->sample, labels->data, labels->len);
	protobuf__nest(pprof->out, PROFILE_SAMPLE, &pprof->sample);
}

static void write_pprof(const struct named_profile *profile, u32 event,
			struct export_stream *stream)
{
	struct pprof pprof = { .profile = profile,
			       .event = event,
			       .out = &stream->text,
			       .main_mapping = find_main_mapping(profile) };

	string_index(&pprof, "");
	write_types(&pprof);
	write_times(&pprof);
	write_mappings(&pprof);
	vec_for_each(note, &profile->notes.list)
		protobuf__number(pprof.out, PROFILE_COMMENT, string_index(&pprof, note->text));
	vec_for_each(thread, &profile->threads)
		vec_push(&pprof.labels, make_labels(&pprof, thread));
	for (size_t i = 0; i < profile->samples.len && export_stream__relieve(stream); i++) {
		if (has_columns(&pprof, profile->samples.items[i].event))
			write_sample(&pprof, &profile->samples.items[i]);
	}
	intern__free(&pprof.strings);
	hashmap__free(&pprof.function_ids);
	intern__free(&pprof.locations);
	vec_for_each(labels, &pprof.labels)
		strbuf__free(labels);
	vec_free(&pprof.labels);
	strbuf__free(&pprof.sample);
	strbuf__free(&pprof.packed);
}

const struct export_format format_pprof = { .name = "pprof",
					    .with_lines = true,
					    .counts_objects = true,
					    .has_several_events = true,
					    .is_gzipped = true,
					    .write = write_pprof };
