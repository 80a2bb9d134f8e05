/* Writes Python's values as its pickle module reads them, which it does in C. */
#pragma once

#include "base/strbuf.h"

/* A container is PICKLE_OPEN, its items, and what it is. A dictionary has keys and values in turn.
 */
enum pickle_code {
	PICKLE_OPEN = '(',
	PICKLE_TUPLE = 't',
	PICKLE_LIST = 'l',
	PICKLE_DICTIONARY = 'd',
	PICKLE_NONE = 'N',
	PICKLE_TRUE = 0x88,
	PICKLE_FALSE = 0x89,
	PICKLE_STOP = '.', /* after each whole value */
};

static inline void pickle__add(struct strbuf *out, enum pickle_code code)
{
	strbuf__add_char(out, (char)code);
}

static inline void pickle__bool(struct strbuf *out, bool value)
{
	pickle__add(out, value ? PICKLE_TRUE : PICKLE_FALSE);
}

void pickle__signed(struct strbuf *out, s64 number);
void pickle__unsigned(struct strbuf *out, u64 number);
void pickle__bytes(struct strbuf *out, const void *bytes, size_t size);
/* Once in each whole value, before its first bytearray. */
void pickle__declare_bytearray(struct strbuf *out);
void pickle__bytearray(struct strbuf *out, const void *bytes, size_t size);
/* Bytes that are not UTF-8 become \xNN. */
void pickle__text(struct strbuf *out, const char *text, size_t length);
/* Likewise, and None for NULL. */
void pickle__string(struct strbuf *out, const char *text);
