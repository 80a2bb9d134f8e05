#include "binary/symbol/jitdump.h"

#include <math.h>

#include "base/cursor.h"
#include "base/file.h"
#include "base/hashmap.h"
#include "base/text.h"
#include "binary/symbol/v8-names.h"

#define MAGIC 0x4a695444
#define HEADER_SIZE 40
#define RECORD_HEADER_SIZE 16
#define V8_PADDING 0xdeadbeef
#define FLAG_CYCLE_COUNTER_TIMES 1
/* Readings that are closer than this say more about their own error than about drift. */
#define SHORTEST_DRIFT_BASE NSEC_PER_SEC

enum {
	CODE_LOAD,
	CODE_MOVE,
	CODE_DEBUG_INFO,
	CODE_CLOSE,
	CODE_UNWINDING_INFO
};

bool jitdump__is_path(const char *path)
{
	const char *pid = str_after(path_basename(path), "jit-");
	size_t digits = pid ? strspn(pid, "0123456789") : 0;

	return digits &&
	       (str_equal(pid + digits, ".dump") || str_equal(pid + digits, ".dump (deleted)"));
}

bool jitdump__is_function_path(const char *path)
{
	const char *numbers = str_after(path_basename(path), "jitted-");

	return numbers && str_equal(numbers + strspn(numbers, "0123456789-"), ".so");
}

/* Names do not depend on lines or unwind data, so damage to those ends nothing. */
static void read_lines(struct cursor body, struct jit_details *next)
{
	next->address = cursor__u64(&body);
	next->lines = body;
}

/* The entries come first, and then their index. */
static void read_unwind_data(struct cursor body, struct jit_details *next)
{
	u64 size = cursor__u64(&body), index_size = cursor__u64(&body);
	const void *entries;

	cursor__u64(&body); /* how much of it the JIT has in memory */
	entries = cursor__take(&body, size);
	if (entries && size > index_size && !body.swap)
		next->eh_frame = cursor__over(entries, size - index_size, false);
}

/* The details of a function come before it. */
static void keep_details(struct jitdump *dump, const struct jit_load *load,
			 struct jit_details details)
{
	autofree char *script = NULL;

	if (details.address != load->address)
		details.lines = (struct cursor){ 0 };
	if (dump->is_by_v8 && cursor__left(&details.lines))
		script = v8_name__script(load->name);
	if (script)
		details.script =
			intern__bytes(&dump->scripts, intern__add_str(&dump->scripts, script));
	details.code_offset = load->code_offset;
	details.size = load->size;
	dump->has_unwind_data |= cursor__left(&details.eh_frame) > 0;
	if (cursor__left(&details.lines) || cursor__left(&details.eh_frame))
		vec_push(&dump->details, details);
}

static void read_load(struct jitdump *dump, struct cursor *body, u64 time,
		      struct hashmap *load_by_index, struct jit_details *next)
{
	struct jit_details details = *next;
	struct jit_load load = { .time = time };
	const u8 *code;
	u64 size;

	*next = (struct jit_details){ 0 };
	cursor__take(body, 2 * sizeof(u32) + sizeof(u64)); /* pid, tid and the code's own address */
	load.address = cursor__u64(body);
	size = cursor__u64(body);
	load.index = cursor__u64(body);
	load.name = cursor__cstring(body);
	code = cursor__take(body, size);
	if (!code || !size)
		return;
	load.size = (u32)size;
	load.code_offset = (u64)(code - dump->file.bytes);
	hashmap__put(load_by_index, load.index, 0, (u32)dump->loads.len);
	vec_push(&dump->loads, load);
	keep_details(dump, &load, details);
}

static void read_move(struct jitdump *dump, struct cursor *body, u64 time,
		      const struct hashmap *load_by_index)
{
	struct jit_load moved;
	u64 address;
	u32 original;

	cursor__take(body, 2 * sizeof(u32) + 2 * sizeof(u64)); /* pid, tid and where it was */
	address = cursor__u64(body);
	cursor__u64(body); /* the size, which cannot change */
	original = hashmap__get(load_by_index, cursor__u64(body), 0);
	if (body->failed || original >= dump->loads.len)
		return;
	moved = dump->loads.items[original];
	moved.time = time;
	moved.address = address;
	vec_push(&dump->loads, moved);
}

static struct error *read_records(struct jitdump *dump, struct cursor *records)
{
	__cleanup(hashmap__free) struct hashmap load_by_index = { 0 };
	struct jit_details next = { 0 };
	u64 earliest = ~0ULL;

	while (cursor__left(records) >= RECORD_HEADER_SIZE) {
		size_t offset = (size_t)(records->next - dump->file.bytes);
		u32 type = cursor__u32(records);
		u32 size = cursor__u32(records);
		u64 time = cursor__u64(records);
		const void *bytes = cursor__take(records, size - RECORD_HEADER_SIZE);
		struct cursor body;

		/* Some JITs grow the file ahead of what they write, which leaves zeroes. */
		if (size && size < RECORD_HEADER_SIZE)
			return error__new("it is damaged at offset %zu", offset);
		if (!bytes)
			break;
		body = cursor__over(bytes, size - RECORD_HEADER_SIZE, records->swap);
		earliest = MIN(earliest, time);
		if (type == CODE_LOAD)
			read_load(dump, &body, time, &load_by_index, &next);
		else if (type == CODE_MOVE)
			read_move(dump, &body, time, &load_by_index);
		else if (type == CODE_DEBUG_INFO)
			read_lines(body, &next);
		else if (type == CODE_UNWINDING_INFO)
			read_unwind_data(body, &next);
		if (body.failed)
			return error__new("it is damaged at offset %zu", offset);
	}
	/* V8 puts the date in the header, which is far later than any monotonic time. */
	if (!dump->start_time || dump->start_time > earliest)
		dump->start_time = earliest;
	return NULL;
}

static int compare_times(const void *a, const void *b)
{
	const struct jit_load *left = a, *right = b;

	return COMPARE(left->time, right->time) ?: COMPARE(left->code_offset, right->code_offset);
}

struct error *jitdump__read(struct jitdump *dump, int fd)
{
	struct cursor cursor;
	u32 magic, header_size;

	memset(dump, 0, sizeof(*dump));
	TRY(mapping__open(&dump->file, fd));
	if (!dump->file.bytes || dump->file.size < HEADER_SIZE)
		return error__new("it is empty or cut off");
	cursor = cursor__over(dump->file.bytes, dump->file.size, false);
	magic = cursor__u32(&cursor);
	cursor.swap = magic != MAGIC;
	cursor__u32(&cursor); /* versions 1 and 2 have the same records */
	header_size = cursor__u32(&cursor);
	dump->machine = (u16)cursor__u32(&cursor);
	dump->is_by_v8 = cursor__u32(&cursor) == V8_PADDING;
	dump->pid = cursor__u32(&cursor);
	dump->start_time = cursor__u64(&cursor);
	dump->has_monotonic_times = !(cursor__u64(&cursor) & FLAG_CYCLE_COUNTER_TIMES);
	if ((cursor.swap && magic != __builtin_bswap32(MAGIC)) || header_size < HEADER_SIZE ||
	    !cursor__take(&cursor, header_size - HEADER_SIZE))
		return error__new("it is not a jitdump file");
	TRY(read_records(dump, &cursor));
	vec_sort(&dump->loads, compare_times);
	return NULL;
}

void jitdump__free(struct jitdump *dump)
{
	mapping__close(&dump->file);
	vec_free(&dump->loads);
	vec_free(&dump->details);
	intern__free(&dump->scripts);
}

void jitdump__convert_times(struct jitdump *dump, struct clock_pair first, struct clock_pair last)
{
	double base = (double)last.other_time - (double)first.other_time;
	double rate = base < (double)SHORTEST_DRIFT_BASE ?
			      1 :
			      ((double)last.event_time - (double)first.event_time) / base;

	vec_for_each(load, &dump->loads) {
		double since_first = (double)(s64)(load->time - first.other_time);
		double time = (double)first.event_time + since_first * rate;

		load->time = (u64)fmin(fmax(time, 0), (double)INT64_MAX);
	}
}

static int compare_addresses(const void *a, const void *b)
{
	return COMPARE(((const struct jit_load *)a)->address,
		       ((const struct jit_load *)b)->address);
}

bool jitdump__reuses_addresses(const struct jitdump *dump)
{
	autovec VEC(struct jit_load) loads = { 0 };

	vec_append(&loads, dump->loads.items, dump->loads.len);
	vec_sort(&loads, compare_addresses);
	for (size_t i = 1; i < loads.len; i++) {
		const struct jit_load *before = &loads.items[i - 1], *load = &loads.items[i];

		if (load->address - before->address < before->size &&
		    !str_equal(load->name, before->name))
			return true;
	}
	return false;
}
