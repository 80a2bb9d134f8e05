/* Writes Protocol Buffers. */
#pragma once

#include <endian.h>

#include "base/strbuf.h"

enum protobuf_wire_type {
	PROTOBUF_VARINT = 0,
	PROTOBUF_FIXED64 = 1,
	PROTOBUF_BYTES = 2,
	PROTOBUF_FIXED32 = 5
};

static inline void protobuf__varint(struct strbuf *out, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		strbuf__add_char(out, (char)(value | 0x80));
	strbuf__add_char(out, (char)value);
}

static inline void protobuf__number_or_zero(struct strbuf *out, u32 field, u64 value)
{
	protobuf__varint(out, field << 3 | PROTOBUF_VARINT);
	protobuf__varint(out, value);
}

/* Zero is the default, and is left out. */
static inline void protobuf__number(struct strbuf *out, u32 field, u64 value)
{
	if (value)
		protobuf__number_or_zero(out, field, value);
}

static inline void protobuf__bytes(struct strbuf *out, u32 field, const void *bytes, size_t size)
{
	protobuf__varint(out, field << 3 | PROTOBUF_BYTES);
	protobuf__varint(out, size);
	strbuf__add(out, bytes, size);
}

static inline void protobuf__string(struct strbuf *out, u32 field, const char *text)
{
	protobuf__bytes(out, field, text, strlen(text));
}

static inline void protobuf__fixed64(struct strbuf *out, u32 field, u64 value)
{
	protobuf__varint(out, field << 3 | PROTOBUF_FIXED64);
	strbuf__add_u64(out, htole64(value));
}

/* Adds a message or a packed array, and empties @inner for the next one. */
static inline void protobuf__nest(struct strbuf *out, u32 field, struct strbuf *inner)
{
	protobuf__bytes(out, field, inner->data, inner->len);
	strbuf__clear(inner);
}
