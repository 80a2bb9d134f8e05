#include "base/strbuf.h"

#include "base/vec.h"

#define LONGEST_NUMBER 24

void strbuf__grow(struct strbuf *buffer, size_t extra)
{
	buffer->data =
		vec_reallocate(buffer->data, &buffer->cap, MAX(buffer->len + extra + 1, 64), 1);
	buffer->data[buffer->len] = '\0';
}

void strbuf__free(struct strbuf *buffer)
{
	free(buffer->data);
	*buffer = (struct strbuf){ 0 };
}

char *strbuf__detach(struct strbuf *buffer)
{
	char *text = buffer->data ? buffer->data : xstrdup("");

	*buffer = (struct strbuf){ 0 };
	return text;
}

void strbuf__vaddf(struct strbuf *buffer, const char *format, va_list arguments)
{
	char *end = strbuf__reserve(buffer, 0);
	size_t room = buffer->cap - buffer->len;
	va_list again;
	int length;

	va_copy(again, arguments);
	length = vsnprintf(end, room, format, again);
	va_end(again);
	if (length < 0)
		length = 0;
	else if ((size_t)length >= room)
		vsnprintf(strbuf__reserve(buffer, (size_t)length), (size_t)length + 1, format,
			  arguments);
	strbuf__set_len(buffer, buffer->len + (size_t)length);
}

void strbuf__addf(struct strbuf *buffer, const char *format, ...)
{
	strbuf__add_arguments(buffer, format);
}

static inline void add_padded(struct strbuf *buffer, const char *text, size_t length, size_t width,
			      char pad)
{
	size_t padding = width > length ? width - length : 0;
	char *out = strbuf__extend(buffer, padding + length);

	memset(out, pad, padding);
	memcpy(out + padding, text, length);
}

void strbuf__add_right(struct strbuf *buffer, const char *text, size_t length, size_t width)
{
	add_padded(buffer, text, length, width, ' ');
}

/* Inlined, so that each caller divides by a constant. */
static inline __attribute__((always_inline)) void add_number(struct strbuf *buffer,
							     bool is_negative, u64 value,
							     unsigned int base, size_t width,
							     char pad)
{
	char digits[LONGEST_NUMBER];
	char *end = digits + sizeof(digits), *first = end;

	do {
		*--first = "0123456789abcdef"[value % base];
		value /= base;
	} while (value);
	if (is_negative)
		*--first = '-';
	add_padded(buffer, first, (size_t)(end - first), width, pad);
}

void strbuf__add_decimal(struct strbuf *buffer, u64 value, size_t width, char pad)
{
	add_number(buffer, false, value, 10, width, pad);
}

void strbuf__add_signed(struct strbuf *buffer, s64 value, size_t width)
{
	add_number(buffer, value < 0, value < 0 ? -(u64)value : (u64)value, 10, width, ' ');
}

void strbuf__add_hex(struct strbuf *buffer, u64 value, size_t width, char pad)
{
	add_number(buffer, false, value, 16, width, pad);
}
