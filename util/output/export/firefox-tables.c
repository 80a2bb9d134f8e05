#include "output/export/firefox-tables.h"

#define LIBRARY_RESOURCE "1"

// clang-format off
enum { STACK_PREFIX, STACK_FRAME, STACK_CATEGORY, STACK_SUBCATEGORY };
enum { FRAME_FUNCTION, FRAME_LINE, FRAME_INLINE_DEPTH, FRAME_CATEGORY, FRAME_SUBCATEGORY };
enum { FUNCTION_NAME, FUNCTION_RESOURCE, FUNCTION_FILE };
enum { RESOURCE_LIBRARY, RESOURCE_NAME };
// clang-format on

/* The viewer takes the grey one for its default. */
static const struct {
	const char *name, *color;
} categories[] = {
	[CODE_USER] = { "User", "yellow" },
	[CODE_KERNEL] = { "Kernel", "orange" },
	[CODE_JIT] = { "JIT", "green" },
	[CODE_TRUNCATED] = { "Other", "grey" },
	[CODE_BLOCKED] = { "Blocked", "blue" },
	[CODE_RUNNABLE] = { "Runnable", "purple" },
	[CODE_UNKNOWN_STATE] = { "Blocked or runnable", "lightblue" },
};

void firefox_write_categories(struct json *json)
{
	json__open(json, "categories", '[');
	for (size_t i = 0; i < ARRAY_SIZE(categories); i++) {
		json__open(json, NULL, '{');
		json__string(json, "name", categories[i].name);
		json__string(json, "color", categories[i].color);
		json__open(json, "subcategories", '[');
		json__string(json, NULL, "Other");
		json__string(json, NULL, "Inlined");
		json__close(json, ']');
		json__close(json, '}');
	}
	json__close(json, ']');
}

/* Returns the index of the key's row, which is @row if the key is new. */
static u32 add_row(struct firefox_table *table, u64 key, u32 scope, struct firefox_row row)
{
	u32 index = hashmap__add(&table->index, key, scope, table->rows.len);

	if (index == table->rows.len)
		vec_push(&table->rows, row);
	return index;
}

static u32 find_string(struct firefox_tables *tables, const char *text)
{
	return text ? intern__add_str(&tables->strings, text) : NO_ID;
}

static u32 find_resource(struct firefox_tables *tables, u32 binary)
{
	struct firefox_row row = { { [RESOURCE_LIBRARY] = binary } };

	if (binary == NO_ID)
		return NO_ID;
	row.cells[RESOURCE_NAME] =
		find_string(tables, tables->profile->binaries.items[binary].name);
	return add_row(&tables->resources, binary, 0, row);
}

/* One row, whether it was inlined or called, so that the inverted tree adds the two. */
static u32 find_function(struct firefox_tables *tables, const struct named_function *function,
			 const char *file)
{
	u32 index =
		hashmap__get(&tables->functions.index, (uintptr_t)function->name, function->binary);
	struct firefox_row row = { 0 };

	if (index != NO_ID)
		return index;
	row.cells[FUNCTION_NAME] = find_string(tables, function->name);
	row.cells[FUNCTION_RESOURCE] = find_resource(tables, function->binary);
	row.cells[FUNCTION_FILE] = find_string(tables, file);
	return add_row(&tables->functions, (uintptr_t)function->name, function->binary, row);
}

static u32 find_frame(struct firefox_tables *tables, u32 id, u32 inline_depth)
{
	const struct named_frame *frame = &tables->profile->frames.items[id];
	const struct named_function *function = named_profile__function_of(tables->profile, id);
	u32 row = find_function(tables, function, frame->file);
	u32 file = tables->functions.rows.items[row].cells[FUNCTION_FILE];
	/* A function has one file, in which a line of another would mislead. */
	u32 line = file != NO_ID && frame->file && frame->line &&
				   str_equal(intern__bytes(&tables->strings, file), frame->file) ?
			   frame->line :
			   NO_ID;

	return add_row(&tables->frames, pack_ids(frame->function, line), inline_depth,
		       (struct firefox_row){
			       { row, line, inline_depth, function->kind, function->inlined } });
}

u32 firefox_tables__stack(struct firefox_tables *tables, u32 stack)
{
	u32 node = NO_ID, inline_depth = 0;
	size_t depth;
	const u32 *frames = named_profile__stack(tables->profile, stack, &depth);

	for (size_t i = 0; i < depth; i++) {
		const struct named_frame *frame = &tables->profile->frames.items[frames[i]];
		const struct named_function *function =
			named_profile__function_of(tables->profile, frames[i]);
		u64 key = pack_ids(frame->function, frame->line);
		u32 prefix = node;

		inline_depth = function->inlined ? inline_depth + 1 : 0;
		node = hashmap__get(&tables->stacks.index, key, prefix);
		if (node == NO_ID)
			node = add_row(
				&tables->stacks, key, prefix,
				(struct firefox_row){ { prefix,
							find_frame(tables, frames[i], inline_depth),
							function->kind, function->inlined } });
	}
	return node;
}

/* @absent is the JSON for a cell of NO_ID, or for every cell of a column that we do not have. */
struct column {
	const char *name;
	int cell;
	const char *absent;
};

#define NO_CELL (-1)

static void write_table(const char *name, const struct firefox_table *table,
			const struct column *columns, struct json *json,
			struct export_stream *stream)
{
	json__open(json, name, '{');
	json__u64(json, "length", table->rows.len);
	for (const struct column *column = columns; column->name; column++) {
		json__open(json, column->name, '[');
		vec_for_each(row, &table->rows) {
			if (column->cell == NO_CELL || row->cells[column->cell] == NO_ID)
				json__raw(json, NULL, column->absent, strlen(column->absent));
			else
				json__u64(json, NULL, row->cells[column->cell]);
			export_stream__relieve(stream);
		}
		json__close(json, ']');
	}
	json__close(json, '}');
}

static const struct column stack_columns[] = {
	{ "prefix", STACK_PREFIX, "null" },
	{ "frame", STACK_FRAME, "null" },
	{ "category", STACK_CATEGORY, "null" },
	{ "subcategory", STACK_SUBCATEGORY, "null" },
	{ 0 },
};

static const struct column frame_columns[] = {
	{ "address", NO_CELL, "-1" },
	{ "inlineDepth", FRAME_INLINE_DEPTH, "null" },
	{ "category", FRAME_CATEGORY, "null" },
	{ "subcategory", FRAME_SUBCATEGORY, "null" },
	{ "func", FRAME_FUNCTION, "null" },
	{ "nativeSymbol", NO_CELL, "null" },
	{ "innerWindowID", NO_CELL, "null" },
	{ "implementation", NO_CELL, "null" },
	{ "line", FRAME_LINE, "null" },
	{ "column", NO_CELL, "null" },
	{ 0 },
};

static const struct column function_columns[] = {
	{ "name", FUNCTION_NAME, "null" },     { "isJS", NO_CELL, "false" },
	{ "relevantForJS", NO_CELL, "false" }, { "resource", FUNCTION_RESOURCE, "-1" },
	{ "fileName", FUNCTION_FILE, "null" }, { "lineNumber", NO_CELL, "null" },
	{ "columnNumber", NO_CELL, "null" },   { 0 },
};

static const struct column resource_columns[] = {
	{ "lib", RESOURCE_LIBRARY, "null" },
	{ "name", RESOURCE_NAME, "null" },
	{ "host", NO_CELL, "null" },
	{ "type", NO_CELL, LIBRARY_RESOURCE },
	{ 0 },
};

void firefox_tables__write(const struct firefox_tables *tables, struct json *json,
			   struct export_stream *stream)
{
	write_table("stackTable", &tables->stacks, stack_columns, json, stream);
	write_table("frameTable", &tables->frames, frame_columns, json, stream);
	write_table("funcTable", &tables->functions, function_columns, json, stream);
	write_table("resourceTable", &tables->resources, resource_columns, json, stream);
	json__open(json, "stringArray", '[');
	for (u32 i = 0; i < intern__count(&tables->strings) && export_stream__relieve(stream); i++)
		json__string(json, NULL, intern__bytes(&tables->strings, i));
	json__close(json, ']');
}

static void free_table(struct firefox_table *table)
{
	vec_free(&table->rows);
	hashmap__free(&table->index);
}

void firefox_tables__free(struct firefox_tables *tables)
{
	free_table(&tables->stacks);
	free_table(&tables->frames);
	free_table(&tables->functions);
	free_table(&tables->resources);
	intern__free(&tables->strings);
}

/* Exact, and much faster than printf. */
void firefox_write_milliseconds(struct json *json, const char *key, u64 nanoseconds)
{
	u64 fraction = nanoseconds % NSEC_PER_MSEC;
	size_t digits = 6;

	json__u64(json, key, nanoseconds / NSEC_PER_MSEC);
	if (!fraction)
		return;
	for (; fraction % 10 == 0; fraction /= 10)
		digits--;
	strbuf__add_char(json->out, '.');
	strbuf__add_decimal(json->out, fraction, digits, '0');
}
