/*
 * A growable buffer of text or bytes, always followed by a NUL. All zeroes is an empty buffer,
 * whose data is NULL until something is added: strbuf__str() covers that case.
 */
#pragma once

#include <stdarg.h>

#include "base/compiler.h"

struct strbuf {
	char *data;
	size_t len;
	size_t cap;
};

/* Declares a buffer that is freed at the end of the scope. */
#define STRBUF(name) __cleanup(strbuf__free) struct strbuf name = { 0 }

void strbuf__grow(struct strbuf *buffer, size_t extra);
void strbuf__free(struct strbuf *buffer);
/* Hands over the text, to be freed by the caller, and leaves the buffer empty. */
char *strbuf__detach(struct strbuf *buffer) __attribute__((returns_nonnull));

/* Makes room for @extra bytes and returns where they go; strbuf__set_len() then keeps them. */
static inline char *strbuf__reserve(struct strbuf *buffer, size_t extra)
{
	if (unlikely(!buffer->data || buffer->cap - buffer->len <= extra))
		strbuf__grow(buffer, extra);
	return buffer->data + buffer->len;
}

static inline void strbuf__set_len(struct strbuf *buffer, size_t len)
{
	buffer->len = len;
	if (buffer->data)
		buffer->data[len] = '\0';
}

/* Adds @size bytes for the caller to fill. */
static inline char *strbuf__extend(struct strbuf *buffer, size_t size)
{
	char *added = strbuf__reserve(buffer, size);

	buffer->len += size;
	added[size] = '\0';
	return added;
}

static inline void strbuf__clear(struct strbuf *buffer)
{
	strbuf__set_len(buffer, 0);
}

static inline const char *strbuf__str(const struct strbuf *buffer)
{
	return buffer->data ? buffer->data : "";
}

static inline void strbuf__add(struct strbuf *buffer, const void *bytes, size_t size)
{
	if (size)
		memcpy(strbuf__extend(buffer, size), bytes, size);
}

/* Appends all of @from, and empties it. Into an empty buffer that takes no copy. */
static inline void strbuf__move(struct strbuf *buffer, struct strbuf *from)
{
	struct strbuf before = *buffer;

	if (before.len) {
		strbuf__add(buffer, from->data, from->len);
	} else {
		*buffer = *from;
		*from = before;
	}
	strbuf__clear(from);
}

static inline void strbuf__add_str(struct strbuf *buffer, const char *text)
{
	strbuf__add(buffer, text, strlen(text));
}

static inline void strbuf__add_char(struct strbuf *buffer, char c)
{
	*strbuf__extend(buffer, 1) = c;
}

static inline void strbuf__fill(struct strbuf *buffer, char c, size_t count)
{
	memset(strbuf__extend(buffer, count), c, count);
}

static inline void strbuf__add_u32(struct strbuf *buffer, u32 value)
{
	strbuf__add(buffer, &value, sizeof(value));
}

static inline void strbuf__add_u64(struct strbuf *buffer, u64 value)
{
	strbuf__add(buffer, &value, sizeof(value));
}

/* Adds spaces until what was added since @start is @width bytes long. */
static inline void strbuf__pad(struct strbuf *buffer, size_t start, size_t width)
{
	if (buffer->len - start < width)
		strbuf__fill(buffer, ' ', width - (buffer->len - start));
}

void strbuf__addf(struct strbuf *buffer, const char *format, ...) __printf(2, 3);
void strbuf__vaddf(struct strbuf *buffer, const char *format, va_list arguments) __printf(2, 0);

/* In a function that takes "@format, ...": appends the text that they make. */
#define strbuf__add_arguments(buffer, format)             \
	do {                                              \
		va_list arguments;                        \
		va_start(arguments, format);              \
		strbuf__vaddf(buffer, format, arguments); \
		va_end(arguments);                        \
	} while (0)

/* For hot paths, in place of printf's "%*s", "%*llu", "%*lld" and "%*llx". @pad is ' ' or '0'. */
void strbuf__add_right(struct strbuf *buffer, const char *text, size_t length, size_t width);
void strbuf__add_decimal(struct strbuf *buffer, u64 value, size_t width, char pad);
void strbuf__add_signed(struct strbuf *buffer, s64 value, size_t width);
void strbuf__add_hex(struct strbuf *buffer, u64 value, size_t width, char pad);
