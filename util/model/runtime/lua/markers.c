#include "model/runtime/lua/markers.h"

#include <limits.h>

#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"
#include "binary/unwind/unwind.h"

#define MARKER_ADDRESS (1ULL << 52)
#define MARKER_PREFIX "perf:"
#define LONGEST_INTERVAL_NS (1ULL << 53)
#define LONGEST_NAME 256
#define MOST_KNOWN_FRAMES (2U << 20) /* 16 MiB */

bool stream_entry__is_marker(const struct stream_entry *entry)
{
	return entry->kind == ENTRY_NATIVE && entry->address == MARKER_ADDRESS &&
	       str_starts_with(strbuf__str(&entry->name), MARKER_PREFIX);
}

/* Moves past a number and the space after it. A failure leaves @fields NULL, and gives 0. */
static inline u64 take_number(const char **fields)
{
	u64 value = 0;
	const char *end = *fields ? scan_hex(*fields, &value) : NULL;

	*fields = end && *end == ' ' ? end + 1 : end && !*end ? end : NULL;
	return *fields ? value : 0;
}

/* "-" is none, and a long one is cut. */
static struct build_id take_build_id(const char **fields)
{
	size_t length = *fields ? strcspn(*fields, " ") : 0;
	autofree char *hex = xstrndup(*fields ?: "", MIN(length, 2UL * BUILD_ID_MOST_BYTES));
	struct build_id id = { 0 };
	bool is_valid = !length || str_equal(hex, "-") || build_id__parse(hex, &id);

	*fields = is_valid && *fields && (*fields)[length] ? *fields + length + 1 : NULL;
	return id;
}

/* The prototype of the first frame, or 0. */
static u64 first_prototype(const char *frames)
{
	return *frames++ == 'l' ? take_number(&frames) : 0;
}

static bool take_frame(struct markers *markers, char kind, u64 number, const char *callers)
{
	u64 address;

	switch (kind) {
	case 'n':
	case 'c':
		address = native_code__find(markers->native, number).address;
		break;
	case 'l':
		address = lua_code__function(markers->lua, number, NULL);
		break;
	case 'b':
		address = lua_code__builtin(markers->lua, number);
		break;
	case 't':
		address = lua_code__trace(markers->lua, number, first_prototype(callers));
		break;
	case 'x':
		address = CUT_STACK_MARKER +
			  (number && number < NR_STACK_ENDS ? number : STACK_NO_UNWIND_DATA);
		break;
	default:
		return false;
	}
	vec_push(&markers->stack, address);
	return true;
}

static bool parse_stack(struct markers *markers, const char *fields)
{
	while (*fields) {
		char kind = *fields++;
		u64 number = take_number(&fields);

		if (!fields || !take_frame(markers, kind, number, fields))
			return false;
	}
	return true;
}

void markers__forget_stacks(struct markers *markers)
{
	hashmap__free(&markers->known_by_text);
	markers->known_stacks.len = 0;
}

/* Most stacks have been seen before, and 96 bits of hash stand for their text. */
static bool take_stack(struct markers *markers, const char *fields)
{
	struct wide_hash hash = hash_bytes_wide(fields, strlen(fields));
	u32 start = hashmap__get(&markers->known_by_text, hash.low, (u32)hash.high);
	u64_vec *stack = &markers->stack, *known = &markers->known_stacks;

	stack->len = 0;
	if (start != NO_ID) {
		vec_append(stack, known->items + start + 1, known->items[start]);
		return true;
	}
	if (!parse_stack(markers, fields))
		return false;
	/* Samples with an undefined function are counted as they are parsed. */
	if (!stack->len || markers->lua->met_undefined)
		return true;
	if (known->len > MOST_KNOWN_FRAMES)
		markers__forget_stacks(markers);
	hashmap__put(&markers->known_by_text, hash.low, (u32)hash.high, (u32)known->len);
	vec_push(known, stack->len);
	vec_append(known, stack->items, stack->len);
	return true;
}

static bool take_interval(struct markers *markers, const char *fields)
{
	markers->interval_ns = take_number(&fields);
	markers->native->has_fillers = markers->lua->names_builtins = true;
	return markers->interval_ns && markers->interval_ns < LONGEST_INTERVAL_NS;
}

static bool take_weight(struct markers *markers, const char *fields)
{
	markers->weight_ns = take_number(&fields);
	return markers->weight_ns && markers->weight_ns < LONGEST_INTERVAL_NS;
}

static bool take_process(struct markers *markers, const char *fields)
{
	u64 pid = take_number(&fields);
	u64 tid = take_number(&fields);

	if (!fields || pid > INT32_MAX || tid > INT32_MAX)
		return false;
	markers->pid = (s32)pid;
	markers->tid = (s32)tid;
	free(markers->comm);
	markers->comm = xstrndup(fields, strnlen(fields, LONGEST_NAME));
	return true;
}

static bool take_vm(struct markers *markers, const char *fields)
{
	markers->native->vm_start = take_number(&fields);
	markers->native->vm_end = take_number(&fields);
	return fields != NULL;
}

static bool take_object(struct markers *markers, const char *fields)
{
	struct native_object object;

	object.start = take_number(&fields);
	object.end = take_number(&fields);
	object.bias = take_number(&fields);
	object.build_id = take_build_id(&fields);
	if (!fields || object.start >= object.end || object.end > FIRST_LUA_ADDRESS ||
	    strlen(fields) >= PATH_MAX)
		return false;
	object.path = *fields ? fields : "[unknown]";
	native_code__add_object(markers->native, &object);
	return true;
}

static bool take_builtin(struct markers *markers, const char *fields)
{
	u64 id = take_number(&fields);

	if (!fields || !*fields)
		return false;
	lua_code__define_builtin(markers->lua, id, fields);
	return true;
}

static bool take_function(struct markers *markers, const char *fields)
{
	u64 prototype = take_number(&fields);

	return fields && *fields && lua_code__name_prototype(markers->lua, prototype, fields);
}

static bool take_stripped(struct markers *markers, const char *fields)
{
	u64 prototype = take_number(&fields);

	return fields && lua_code__mark_stripped(markers->lua, prototype);
}

static bool take_missed(struct markers *markers, const char *fields)
{
	markers->missed_samples = true;
	return true;
}

bool markers__take(struct markers *markers, const struct strbuf *text)
{
	static const struct {
		const char *name;
		bool (*take)(struct markers *markers, const char *fields);
	} kinds[] = { { "stack", take_stack },	     { "object", take_object },
		      { "builtin", take_builtin },   { "interval", take_interval },
		      { "process", take_process },   { "vm", take_vm },
		      { "function", take_function }, { "stripped", take_stripped },
		      { "missed", take_missed },     { "weight", take_weight } };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		const char *rest = str_after(text->data + strlen(MARKER_PREFIX), kinds[i].name);

		if (!rest || (*rest && *rest != ' '))
			continue;
		if (kinds[i].take != take_stack && kinds[i].take != take_weight)
			markers__forget_stacks(markers);
		return strlen(text->data) == text->len &&
		       kinds[i].take(markers, rest + (*rest == ' '));
	}
	return true;
}

void markers__free(struct markers *markers)
{
	free(steal(markers->comm));
	vec_free(&markers->stack);
	hashmap__free(&markers->known_by_text);
	vec_free(&markers->known_stacks);
}
