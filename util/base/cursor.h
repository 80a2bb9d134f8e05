/*
 * Checked reading of untrusted bytes. A read past the end gives zeroes and sets @failed, and the
 * position stays where it happened, so a parser reads straight through and checks once.
 */
#pragma once

#include "base/compiler.h"

struct cursor {
	const u8 *next;
	const u8 *end;
	bool swap; /* the bytes come from a machine of the other byte order */
	bool failed;
};

static inline struct cursor cursor__over(const void *bytes, size_t size, bool swap)
{
	const u8 *first = bytes ? bytes : (const u8 *)"";

	return (struct cursor){ first, first + size, swap, false };
}

static inline size_t cursor__left(const struct cursor *cursor)
{
	return cursor->failed ? 0 : (size_t)(cursor->end - cursor->next);
}

/* Returns the next @size bytes, or NULL. */
static inline const void *cursor__take(struct cursor *cursor, u64 size)
{
	const u8 *taken = cursor->next;

	if (unlikely(cursor->failed || size > (u64)(cursor->end - taken))) {
		cursor->failed = true;
		return NULL;
	}
	cursor->next += size;
	return taken;
}

static inline const void *cursor__take_array(struct cursor *cursor, u64 count, size_t item_size)
{
	u64 size;

	return cursor__take(cursor, __builtin_mul_overflow(count, item_size, &size) ? ~0ULL : size);
}

static inline u8 cursor__u8(struct cursor *cursor)
{
	const u8 *byte = cursor__take(cursor, 1);

	return byte ? *byte : 0;
}

static inline u16 cursor__u16(struct cursor *cursor)
{
	const void *bytes = cursor__take(cursor, 2);
	u16 value = 0;

	if (bytes)
		memcpy(&value, bytes, sizeof(value));
	return cursor->swap ? __builtin_bswap16(value) : value;
}

static inline u32 cursor__u32(struct cursor *cursor)
{
	const void *bytes = cursor__take(cursor, 4);
	u32 value = bytes ? load_u32(bytes) : 0;

	return cursor->swap ? __builtin_bswap32(value) : value;
}

static inline u64 cursor__u64(struct cursor *cursor)
{
	const void *bytes = cursor__take(cursor, 8);
	u64 value = bytes ? load_u64(bytes) : 0;

	return cursor->swap ? __builtin_bswap64(value) : value;
}

/* Returns the string that ends at the next NUL and moves past it, or "". */
static inline const char *cursor__cstring(struct cursor *cursor)
{
	const char *text =
		cursor__take(cursor, strnlen((const char *)cursor->next, cursor__left(cursor)) + 1);

	return text ? text : "";
}
