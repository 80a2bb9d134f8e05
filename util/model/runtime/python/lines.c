#include "model/runtime/python/lines.h"

#define NO_LINE_IN_3_10 (-128)

/* The forms of an entry from 3.11. Those below the first stay on the line, and have one byte more.
 */
enum {
	ONE_LINE_FURTHER_BY_0 = 10,
	WITHOUT_COLUMNS = 13,
	LONG_FORM,
	WITHOUT_LOCATION
};

static void extend(python_lines *lines, u32 bytes, s64 line)
{
	u32 end = lines->len ? vec_last(lines).end : 0;
	u32 known = line > 0 && line <= INT32_MAX ? (u32)line : 0;

	end += MIN(bytes, UINT32_MAX - end);
	if (lines->len && vec_last(lines).line == known)
		vec_last(lines).end = end;
	else if (bytes)
		vec_push(lines, { end, known });
}

/* A pair is how far the line holds, and the step to the next. */
static void decode_3_9(python_lines *lines, s64 line, struct cursor table, bool is_whole)
{
	while (cursor__left(&table) >= 2) {
		extend(lines, cursor__u8(&table), line);
		line += (int8_t)cursor__u8(&table);
	}
	if (is_whole)
		extend(lines, UINT32_MAX, line);
}

/* A pair is a length, and the step to its line. */
static void decode_3_10(python_lines *lines, s64 line, struct cursor table)
{
	while (cursor__left(&table) >= 2) {
		u8 bytes = cursor__u8(&table);
		int step = (int8_t)cursor__u8(&table); // NOLINT(bugprone-signed-char-misuse)

		line += step == NO_LINE_IN_3_10 ? 0 : step;
		extend(lines, bytes, step == NO_LINE_IN_3_10 ? 0 : line);
	}
}

/* Six bits to a byte, the lowest first, and the sign in the lowest of all. */
static s64 read_step(struct cursor *table)
{
	u64 value = 0;
	u8 byte = 64;

	for (unsigned int shift = 0; byte & 64 && shift < 36; shift += 6) {
		byte = cursor__u8(table);
		value |= (u64)(byte & 63) << shift;
	}
	return value & 1 ? -(s64)(value >> 1) : (s64)(value >> 1);
}

/* Only an entry's first byte has the top bit, which lets us skip the columns. */
static void decode_3_11(python_lines *lines, s64 line, struct cursor table)
{
	while (cursor__left(&table)) {
		u8 first = cursor__u8(&table), form = first >> 3 & 15;

		if (!(first & 128))
			continue;
		if (form == WITHOUT_COLUMNS || form == LONG_FORM)
			line += read_step(&table);
		else if (form >= ONE_LINE_FURTHER_BY_0 && form < WITHOUT_COLUMNS)
			line += form - ONE_LINE_FURTHER_BY_0;
		if (!table.failed)
			extend(lines, ((first & 7) + 1) * 2, form == WITHOUT_LOCATION ? 0 : line);
	}
}

void python_lines__decode(python_lines *lines, unsigned int minor_version, s32 first_line,
			  struct cursor table, bool is_whole)
{
	if (minor_version == 9)
		decode_3_9(lines, first_line, table, is_whole);
	else if (minor_version == 10)
		decode_3_10(lines, first_line, table);
	else
		decode_3_11(lines, first_line, table);
}

u32 python_lines__find(const python_lines *lines, u32 instruction)
{
	size_t low = 0, high = lines->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (lines->items[middle].end <= instruction)
			low = middle + 1;
		else
			high = middle;
	}
	return low < lines->len ? lines->items[low].line : 0;
}
