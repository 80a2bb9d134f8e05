#include "binary/go/table.h"

#include "base/cursor.h"

#define MAGIC_OF_1_2 0xfffffffb
#define MAGIC_OF_1_16 0xfffffffa
#define TREES_CHECKED 64

/* The offsets of the fields that every format has in a function's record. */
enum {
	RECORD_START = 0,
	RECORD_NAME = 4,
	RECORD_FRAME_SIZES = 16,
	RECORD_FILES = 20,
	RECORD_LINES = 24,
	RECORD_NR_VALUE_LISTS = 28,
	RECORD_UNIT = 32,
};

/* The offsets of its last fields, from its end. Two arrays of offsets follow it. */
enum {
	RECORD_FLAGS = -3,
	RECORD_NR_DATA = -1,
};

#define FLAG_ROOT 1
#define FLAG_WRITES_STACK_POINTER 2
#define VALUES_OF_INLINED_CALLS 2
#define DATA_OF_INLINED_CALLS 3

struct go_format {
	u32 magic;
	u8 record_size;
	u8 call_size, call_name; /* of an inlined call, whose address follows its name */
};

static const struct go_format formats[] = {
	{ 0xfffffff0, 40, 20, 12 }, /* Go 1.18 and 1.19 */
	{ 0xfffffff1, 44, 16, 4 },
};

/* The runs of a function's addresses, each with a value, are stored as pairs of differences. */
struct run_reader {
	struct cursor cursor;
	struct go_run run;
	u64 limit;
	u8 instruction_unit;
	bool has_begun;
};

static struct cursor cursor_at(struct go_bytes part, u64 offset)
{
	struct cursor cursor = cursor__over(part.bytes, part.size, false);

	cursor__take(&cursor, offset);
	return cursor;
}

static u64 read_word(struct cursor *cursor, u8 word_size)
{
	return word_size == sizeof(u64) ? cursor__u64(cursor) : cursor__u32(cursor);
}

static u32 read_varint(struct cursor *cursor)
{
	u32 value = 0;

	for (unsigned int shift = 0; shift < 32; shift += 7) {
		u8 byte = cursor__u8(cursor);

		value |= (u32)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return value;
	}
	cursor->failed = true;
	return 0;
}

static struct error *choose_format(struct go_table *table, u32 magic)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (formats[i].magic == magic) {
			table->format = &formats[i];
			return NULL;
		}
	}
	if (magic == MAGIC_OF_1_2 || magic == MAGIC_OF_1_16)
		return error__new("it is from a Go before 1.18");
	return error__new("its format %#x is unknown", magic);
}

/* So that every string in it ends. */
static void end_at_last_nul(struct go_bytes *strings)
{
	const u8 *last = memrchr(strings->bytes, '\0', strings->size);

	strings->size = last ? (u64)(last + 1 - strings->bytes) : 0;
}

struct error *go_table__read_header(struct go_table *table, struct go_bytes bytes)
{
	struct go_bytes *parts[] = { &table->names, &table->files_of_units, &table->files,
				     &table->values, &table->functions };
	struct cursor header = cursor_at(bytes, 0);
	u64 nr_functions, starts[ARRAY_SIZE(parts) + 1];
	bool is_sound;
	u8 word_size;

	*table = (struct go_table){ 0 };
	TRY(choose_format(table, cursor__u32(&header)));
	is_sound = !cursor__u16(&header);
	table->instruction_unit = cursor__u8(&header);
	word_size = cursor__u8(&header);
	is_sound &= word_size == sizeof(u32) || word_size == sizeof(u64);
	nr_functions = read_word(&header, word_size);
	/* The number of files, and a word that was the text's address before Go 1.26. */
	cursor__take_array(&header, 2, word_size);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		starts[i] = read_word(&header, word_size);
	starts[ARRAY_SIZE(parts)] = bytes.size;
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		is_sound &= starts[i] <= starts[i + 1];
	if (!is_sound || header.failed || !table->instruction_unit)
		return error__new("its header is damaged");
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		*parts[i] = (struct go_bytes){ bytes.bytes + starts[i], starts[i + 1] - starts[i] };
	if (!nr_functions || nr_functions >= MIN(table->functions.size / sizeof(u64), UINT32_MAX))
		return error__new("its list of functions is cut short");
	table->nr_functions = (u32)nr_functions;
	end_at_last_nul(&table->names);
	end_at_last_nul(&table->files);
	return NULL;
}

/* The list of functions has two numbers for each: where its code is, and where its record is. */
u32 go_table__offset_of(const struct go_table *table, u32 index)
{
	return load_u32(table->functions.bytes + index * sizeof(u64));
}

/* NULL unless a string starts there. */
static const char *string_at(struct go_bytes strings, u32 offset)
{
	bool is_start = offset < strings.size && (!offset || !strings.bytes[offset - 1]);

	return is_start ? (const char *)strings.bytes + offset : NULL;
}

static u32 field(const struct go_function *function, size_t offset)
{
	return load_u32(function->record + offset);
}

bool go_table__function(const struct go_table *table, u32 index, struct go_function *function)
{
	u8 size = table->format->record_size;
	struct cursor cursor;
	const u8 *record;
	u32 start, limit;

	if (index >= table->nr_functions)
		return false;
	start = go_table__offset_of(table, index);
	limit = go_table__offset_of(table, index + 1);
	cursor = cursor_at(table->functions,
			   load_u32(table->functions.bytes + index * sizeof(u64) + sizeof(u32)));
	record = cursor__take(&cursor, size);
	if (!record || load_u32(record + RECORD_START) != start || limit < start ||
	    !cursor__take_array(&cursor,
				(u64)load_u32(record + RECORD_NR_VALUE_LISTS) +
					record[size + RECORD_NR_DATA],
				sizeof(u32)))
		return false;
	*function = (struct go_function){
		.index = index,
		.start = table->text + start,
		.limit = table->text + limit,
		.name = string_at(table->names, load_u32(record + RECORD_NAME)),
		.is_root = record[size + RECORD_FLAGS] & FLAG_ROOT,
		.writes_stack_pointer = record[size + RECORD_FLAGS] & FLAG_WRITES_STACK_POINTER,
		.record = record,
	};
	return function->name != NULL;
}

bool go_table__find(const struct go_table *table, u64 address, struct go_function *function)
{
	u32 after = 0;

	for (u32 high = table->nr_functions; after < high;) {
		u32 middle = after + (high - after) / 2;

		if (go_table__offset_of(table, middle) <= address - table->text)
			after = middle + 1;
		else
			high = middle;
	}
	return after && go_table__function(table, after - 1, function) &&
	       address - function->start < function->limit - function->start;
}

/* A list at offset 0 is empty. */
static struct run_reader runs_at(const struct go_table *table, const struct go_function *function,
				 u32 offset)
{
	return (struct run_reader){ .cursor = cursor_at(table->values, offset ?: UINT64_MAX),
				    .run = { function->start, function->start, -1 },
				    .limit = function->limit,
				    .instruction_unit = table->instruction_unit };
}

static bool run_reader__next(struct run_reader *reader)
{
	u32 change = read_varint(&reader->cursor);
	struct go_run *run = &reader->run;
	u64 length;

	if (!change && reader->has_begun)
		return false;
	length = (u64)read_varint(&reader->cursor) * reader->instruction_unit;
	if (reader->cursor.failed || length > reader->limit - run->end)
		return false;
	/* The lowest bit is the sign. */
	*run = (struct go_run){ run->end, run->end + length,
				(s32)((u32)run->value +
				      (change & 1 ? ~(change >> 1) : change >> 1)) };
	reader->has_begun = true;
	return true;
}

static bool run_reader__seek(struct run_reader *reader, u64 address)
{
	while (run_reader__next(reader)) {
		if (address - reader->run.start < reader->run.end - reader->run.start)
			return true;
	}
	return false;
}

/* -1 if there is none. */
static s32 value_at(const struct go_table *table, const struct go_function *function, u32 list,
		    u64 address)
{
	struct run_reader reader = runs_at(table, function, list);

	return run_reader__seek(&reader, address) ? reader.run.value : -1;
}

u64 go_function__end(const struct go_table *table, const struct go_function *function)
{
	struct run_reader reader = runs_at(table, function, field(function, RECORD_FRAME_SIZES));

	while (run_reader__next(&reader))
		;
	return reader.has_begun ? reader.run.end : function->limit;
}

bool go_function__frame_size(const struct go_table *table, const struct go_function *function,
			     u64 address, struct go_run *run)
{
	struct run_reader reader = runs_at(table, function, field(function, RECORD_FRAME_SIZES));
	bool is_found = run_reader__seek(&reader, address);

	*run = reader.run;
	return is_found && run->value >= 0;
}

/* The list of which inlined call each address lies in, or 0. */
static u32 list_of_calls(const struct go_table *table, const struct go_function *function)
{
	if (field(function, RECORD_NR_VALUE_LISTS) <= VALUES_OF_INLINED_CALLS)
		return 0;
	return field(function, table->format->record_size + VALUES_OF_INLINED_CALLS * sizeof(u32));
}

/* Sets the name and the address of the call. A call is numbered after the one that it lies in. */
static bool read_call(const struct go_table *table, const struct go_function *function, s32 number,
		      struct go_place *place)
{
	const struct go_format *format = table->format;
	u64 slot = (u64)field(function, RECORD_NR_VALUE_LISTS) + DATA_OF_INLINED_CALLS;
	struct cursor call;
	const char *name;
	u64 address;

	if (number < 0 ||
	    function->record[format->record_size + RECORD_NR_DATA] <= DATA_OF_INLINED_CALLS)
		return false;
	call = cursor_at(table->function_data,
			 field(function, format->record_size + slot * sizeof(u32)) +
				 (u64)number * format->call_size + format->call_name);
	name = string_at(table->names, cursor__u32(&call));
	address = function->start + cursor__u32(&call);
	if (call.failed || !name || address >= function->limit ||
	    value_at(table, function, list_of_calls(table, function), address) >= number)
		return false;
	place->inlined = name;
	place->call = address;
	return true;
}

struct go_place go_function__place(const struct go_table *table, const struct go_function *function,
				   u64 address)
{
	s32 file = value_at(table, function, field(function, RECORD_FILES), address);
	s32 line = value_at(table, function, field(function, RECORD_LINES), address);
	struct go_place place = { 0 };

	if (file >= 0 && line >= 0) {
		struct cursor entry =
			cursor_at(table->files_of_units,
				  ((u64)field(function, RECORD_UNIT) + (u64)file) * sizeof(u32));
		u32 offset = cursor__u32(&entry);

		place.file = entry.failed ? NULL : string_at(table->files, offset);
		place.line = (u32)line;
	}
	read_call(table, function,
		  value_at(table, function, list_of_calls(table, function), address), &place);
	return place;
}

bool go_table__has_inline_trees_in(const struct go_table *table, struct go_bytes function_data)
{
	u32 stride = MAX(table->nr_functions / TREES_CHECKED, 1);
	struct go_table trial = *table;
	/* Zeroes read as calls at the starts of their functions. */
	bool has_later_call = false;

	trial.function_data = function_data;
	for (u32 index = 0; index < table->nr_functions; index++) {
		struct go_function function;
		struct run_reader calls;
		struct go_place place;

		if (!go_table__function(table, index, &function))
			continue;
		calls = runs_at(table, &function, list_of_calls(table, &function));
		for (int left = TREES_CHECKED; left && run_reader__next(&calls); left--) {
			if (calls.run.value < 0)
				continue;
			if (!read_call(&trial, &function, calls.run.value, &place))
				return false;
			has_later_call |= place.call != function.start;
		}
		if (calls.has_begun)
			index += stride - 1;
	}
	return has_later_call;
}
