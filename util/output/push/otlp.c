/* OpenTelemetry's profiles, v1development, over OTLP/HTTP. Field numbers differ between versions.
 */
#include "base/hash.h"
#include "base/version.h"
#include "output/export/protobuf.h"
#include "output/push/protobuf-reader.h"
#include "output/push/protocol.h"

#define OTLP_VERSION "1.10.0"
#define OTLP_MEDIA_TYPE "application/x-protobuf"

// clang-format off
enum { REQUEST_RESOURCE_PROFILES = 1, REQUEST_DICTIONARY };
enum table { MAPPINGS = 1, LOCATIONS, FUNCTIONS, LINKS, STRINGS, ATTRIBUTES, STACKS, TABLES_END };
enum { RESOURCE_PROFILES_RESOURCE = 1, RESOURCE_PROFILES_SCOPE_PROFILES };
enum { RESOURCE_ATTRIBUTE = 1 };
enum { SCOPE_PROFILES_SCOPE = 1, SCOPE_PROFILES_PROFILE };
enum { SCOPE_NAME = 1, SCOPE_VERSION };
enum { ATTRIBUTE_KEY = 1, ATTRIBUTE_VALUE };
enum { ANY_STRING = 1 };
enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_TIME, PROFILE_DURATION, PROFILE_PERIOD_TYPE,
       PROFILE_PERIOD, PROFILE_ID };
enum { VALUE_TYPE = 1, VALUE_UNIT };
enum { SAMPLE_STACK = 1, SAMPLE_VALUES = 4 };
enum { STACK_LOCATIONS = 1 };
enum { MAPPING_START = 1, MAPPING_LIMIT, MAPPING_OFFSET, MAPPING_FILE, MAPPING_ATTRIBUTES };
enum { LOCATION_MAPPING = 1, LOCATION_ADDRESS, LOCATION_LINE, LOCATION_ATTRIBUTES };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_NAME = 1, FUNCTION_FILE = 3 };
enum { RESPONSE_PARTIAL_SUCCESS = 1 };
enum { PARTIAL_REJECTED = 1, PARTIAL_MESSAGE };
enum { STATUS_MESSAGE = 2 };
// clang-format on

/* An entry is known by its encoding, so none is there twice. The first of each table is empty. */
struct dictionary {
	const struct named_profile *profile;
	struct intern_table tables[TABLES_END];
	struct strbuf encoded;
	struct intern_table calls; /* runs of frames */
	u32_vec locations;	   /* by call */
};

static u32 add_entry(struct dictionary *dictionary, enum table table, const void *bytes,
		     size_t size)
{
	size_t known = intern__count(&dictionary->tables[table]);
	u32 index = intern__add(&dictionary->tables[table], bytes, size);

	if (index == known)
		protobuf__bytes(&dictionary->encoded, table, bytes, size);
	return index;
}

static u32 add_message(struct dictionary *dictionary, enum table table,
		       const struct strbuf *message)
{
	return add_entry(dictionary, table, strbuf__str(message), message->len);
}

static void put_string(struct dictionary *dictionary, struct strbuf *message, u32 field,
		       const char *text)
{
	protobuf__number(message, field, add_entry(dictionary, STRINGS, text, strlen(text)));
}

static void put_one_packed(struct strbuf *message, u32 field, u64 value)
{
	protobuf__varint(message, field << 3 | PROTOBUF_BYTES);
	protobuf__varint(message, (u64)(70 - __builtin_clzll(value | 1)) / 7);
	protobuf__varint(message, value);
}

static void put_attribute_value(struct strbuf *attribute, const char *value)
{
	STRBUF(any);

	protobuf__string(&any, ANY_STRING, value);
	protobuf__nest(attribute, ATTRIBUTE_VALUE, &any);
}

static void put_attribute(struct dictionary *dictionary, struct strbuf *message, u32 field,
			  const char *key, const char *value)
{
	STRBUF(attribute);

	put_string(dictionary, &attribute, ATTRIBUTE_KEY, key);
	put_attribute_value(&attribute, value);
	put_one_packed(message, field, add_message(dictionary, ATTRIBUTES, &attribute));
}

/* @range is NULL where frames have no addresses. */
static u32 add_mapping(struct dictionary *dictionary, u32 binary_index,
		       const struct named_mapping *range)
{
	const struct named_binary *binary = &dictionary->profile->binaries.items[binary_index];
	struct build_id_text build_id = build_id__text(&binary->build_id);
	STRBUF(message);

	if (range) {
		protobuf__number(&message, MAPPING_START, range->start);
		protobuf__number(&message, MAPPING_LIMIT, range->end);
		protobuf__number(&message, MAPPING_OFFSET, range->offset);
	}
	put_string(dictionary, &message, MAPPING_FILE, binary->path);
	if (binary->build_id.size)
		put_attribute(dictionary, &message, MAPPING_ATTRIBUTES,
			      "process.executable.build_id.gnu", build_id.hex);
	return add_message(dictionary, MAPPINGS, &message);
}

static void put_line(struct dictionary *dictionary, struct strbuf *location, u32 frame_index)
{
	const struct named_frame *frame = &dictionary->profile->frames.items[frame_index];
	STRBUF(function);
	STRBUF(line);

	put_string(dictionary, &function, FUNCTION_NAME,
		   dictionary->profile->functions.items[frame->function].name);
	put_string(dictionary, &function, FUNCTION_FILE, frame->file ?: "");
	protobuf__number(&line, LINE_FUNCTION, add_message(dictionary, FUNCTIONS, &function));
	protobuf__number(&line, LINE_NUMBER, frame->line);
	protobuf__nest(location, LOCATION_LINE, &line);
}

/* @frames are a function and the calls inlined into it at one address. */
static u32 add_location(struct dictionary *dictionary, const u32 *frames, size_t count)
{
	const struct named_profile *profile = dictionary->profile;
	const struct named_frame *outer = &profile->frames.items[frames[0]];
	const struct named_function *function = &profile->functions.items[outer->function];
	const struct named_mapping *range =
		outer->mapping == NO_ID ? NULL : &profile->mappings.items[outer->mapping];
	STRBUF(message);

	if (function->binary != NO_ID)
		protobuf__number(&message, LOCATION_MAPPING,
				 add_mapping(dictionary, function->binary, range));
	protobuf__number(&message, LOCATION_ADDRESS,
			 outer->address + (range ? range->start - range->offset : 0));
	while (count--)
		put_line(dictionary, &message, frames[count]);
	if (function->kind == CODE_USER || function->kind == CODE_KERNEL)
		put_attribute(dictionary, &message, LOCATION_ATTRIBUTES, "profile.frame.type",
			      function->kind == CODE_USER ? "native" : "kernel");
	return add_message(dictionary, LOCATIONS, &message);
}

static u32 add_stack(struct dictionary *dictionary, u32 stack)
{
	size_t end;
	const u32 *frames = named_profile__stack(dictionary->profile, stack, &end);
	STRBUF(packed);
	STRBUF(message);

	for (size_t start; end; end = start) {
		u32 call;

		start = named_profile__start_of_call(dictionary->profile, frames, end);
		call = intern__add(&dictionary->calls, frames + start, (end - start) * sizeof(u32));
		if (call == dictionary->locations.len)
			vec_push(&dictionary->locations,
				 add_location(dictionary, frames + start, end - start));
		protobuf__varint(&packed, dictionary->locations.items[call]);
	}
	protobuf__nest(&message, STACK_LOCATIONS, &packed);
	return add_message(dictionary, STACKS, &message);
}

static void put_value_type(struct dictionary *dictionary, struct strbuf *profile, u32 field,
			   const char *type, const char *unit)
{
	STRBUF(message);

	put_string(dictionary, &message, VALUE_TYPE, type);
	put_string(dictionary, &message, VALUE_UNIT, unit);
	protobuf__nest(profile, field, &message);
}

static void put_sample(struct strbuf *profile, u32 stack, u64 value)
{
	STRBUF(sample);

	protobuf__number(&sample, SAMPLE_STACK, stack);
	put_one_packed(&sample, SAMPLE_VALUES, value);
	protobuf__nest(profile, PROFILE_SAMPLE, &sample);
}

static void put_label(struct strbuf *resource, const char *key, const char *value)
{
	STRBUF(attribute);

	if (!*value)
		return;
	protobuf__string(&attribute, ATTRIBUTE_KEY, key);
	put_attribute_value(&attribute, value);
	protobuf__nest(resource, RESOURCE_ATTRIBUTE, &attribute);
}

static void put_resource(struct strbuf *out, const struct series_run *run)
{
	STRBUF(resource);

	for (enum own_label own = 0; own < NR_OWN_LABELS; own++)
		put_label(&resource, own_label__key(own, true), run->series->labels[own]);
	vec_for_each(label, &run->set->given->others)
		put_label(&resource, label->key, label->value);
	protobuf__nest(out, RESOURCE_PROFILES_RESOURCE, &resource);
}

/* The id is the same when a request is repeated, so that a store can tell. */
static void finish_profile(struct strbuf *scope_profiles, struct strbuf *profile,
			   const struct series_run *run, const struct strbuf *resource)
{
	struct wide_hash parts[2], id;

	protobuf__fixed64(profile, PROFILE_TIME, series_run__time(run));
	protobuf__number(profile, PROFILE_DURATION, run->set->duration);
	parts[0] = hash_bytes_wide(resource->data, resource->len);
	parts[1] = hash_bytes_wide(profile->data, profile->len);
	id = hash_bytes_wide(parts, sizeof(parts));
	protobuf__bytes(profile, PROFILE_ID, &id, sizeof(id));
	protobuf__nest(scope_profiles, SCOPE_PROFILES_PROFILE, profile);
}

/* Takes rows of the current series until the request is full. A profile has one type of value. */
static void put_series(struct dictionary *dictionary, struct series_run *run,
		       struct strbuf *request)
{
	const struct series *series = run->series;
	const struct value_types *types = &run->set->types.items[series->event];
	size_t first_row = run->row;
	STRBUF(out);
	STRBUF(scope);
	STRBUF(scope_profiles);
	STRBUF(weights);
	STRBUF(objects);

	put_resource(&out, run);
	put_value_type(dictionary, &weights, PROFILE_SAMPLE_TYPE, types->type, types->unit);
	if (types->period || types->counts_objects)
		put_value_type(dictionary, &weights, PROFILE_PERIOD_TYPE, types->period_type,
			       types->unit);
	protobuf__number(&weights, PROFILE_PERIOD, types->period);
	if (types->counts_objects) {
		put_value_type(dictionary, &objects, PROFILE_SAMPLE_TYPE, types->count_type,
			       "count");
		put_value_type(dictionary, &objects, PROFILE_PERIOD_TYPE, types->period_type,
			       types->unit);
	}
	do {
		const struct series_row *row = series_run__take(run);
		u32 stack = add_stack(dictionary, row->stack);

		put_sample(&weights, stack, row->weight);
		if (types->counts_objects)
			put_sample(&objects, stack, row->count);
	} while (run->series == series && run->row - first_row < FULL_REQUEST_ROWS &&
		 request->len + dictionary->encoded.len + weights.len + objects.len <
			 FULL_REQUEST_BYTES);
	protobuf__string(&scope, SCOPE_NAME, "perf");
	protobuf__string(&scope, SCOPE_VERSION, FULL_VERSION);
	protobuf__nest(&scope_profiles, SCOPE_PROFILES_SCOPE, &scope);
	finish_profile(&scope_profiles, &weights, run, &out);
	if (types->counts_objects)
		finish_profile(&scope_profiles, &objects, run, &out);
	protobuf__nest(&out, RESOURCE_PROFILES_SCOPE_PROFILES, &scope_profiles);
	protobuf__nest(request, REQUEST_RESOURCE_PROFILES, &out);
}

static void encode(struct series_run *run, struct strbuf *body)
{
	struct dictionary dictionary = { .profile = &run->set->profile };
	STRBUF(request);

	for (enum table table = MAPPINGS; table < TABLES_END; table++)
		add_entry(&dictionary, table, "", 0);
	do
		put_series(&dictionary, run, &request);
	while (run->series < run->end && !run->row &&
	       request.len + dictionary.encoded.len < FULL_REQUEST_BYTES);
	protobuf__nest(&request, REQUEST_DICTIONARY, &dictionary.encoded);
	add_gzipped(body, &request);
	for (enum table table = MAPPINGS; table < TABLES_END; table++)
		intern__free(&dictionary.tables[table]);
	strbuf__free(&dictionary.encoded);
	intern__free(&dictionary.calls);
	vec_free(&dictionary.locations);
}

static struct store_remark read_remark(const struct http_answer *answer)
{
	struct cursor message = cursor__over(answer->body.data, answer->body.len, false);
	struct store_remark remark = { 0 };
	u32 text_field = STATUS_MESSAGE;
	struct cursor text;

	if (!str_equal(answer->media_type, OTLP_MEDIA_TYPE))
		return remark;
	if (answer->status / 100 == 2) {
		message = protobuf__find(message, RESPONSE_PARTIAL_SUCCESS).bytes;
		remark.nr_rejected = protobuf__find(message, PARTIAL_REJECTED).number;
		text_field = PARTIAL_MESSAGE;
	}
	text = protobuf__find(message, text_field).bytes;
	if (cursor__left(&text))
		remark.text = xstrndup((const char *)text.next, cursor__left(&text));
	return remark;
}

const struct push_protocol protocol_otlp = {
	.name = "otlp",
	.path = "/v1development/profiles",
	.media_type = OTLP_MEDIA_TYPE,
	.user_agent = "perf/" FULL_VERSION " OTLP/" OTLP_VERSION,
	.header = "Content-Encoding: gzip",
	.has_dotted_keys = true,
	.mixes_series = true,
	.retries_only_busy = true,
	.encode = encode,
	.read_remark = read_remark,
};
