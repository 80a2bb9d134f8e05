#include "cmd/script/pickle.h"

#include <endian.h>

#include "base/text.h"

#define SHORT_INTEGER 'J'
#define LONG_INTEGER "\x8a\x09" /* of nine bytes, so that any 64 bits keep their sign */
#define BYTES 'B'
#define TEXT 'X'
/* Looking the type up takes longer than a whole sample, so it is kept in the memo's slot 1. */
#define REMEMBER_BYTEARRAY          \
	"cbuiltins\nbytearray\nq\1" \
	"0"
#define BYTEARRAY_TYPE "h\1"
#define CALL_WITH_ONE "\x85R"

static void add_word(struct strbuf *out, char code, u32 word)
{
	strbuf__add_char(out, code);
	strbuf__add_u32(out, htole32(word));
}

static void add_long(struct strbuf *out, u64 bits, bool is_negative)
{
	strbuf__add_str(out, LONG_INTEGER);
	strbuf__add_u64(out, htole64(bits));
	strbuf__add_char(out, is_negative ? '\xff' : '\0');
}

void pickle__signed(struct strbuf *out, s64 number)
{
	if (number == (s32)number)
		add_word(out, SHORT_INTEGER, (u32)number);
	else
		add_long(out, (u64)number, number < 0);
}

void pickle__unsigned(struct strbuf *out, u64 number)
{
	if (number <= INT32_MAX)
		add_word(out, SHORT_INTEGER, (u32)number);
	else
		add_long(out, number, false);
}

void pickle__bytes(struct strbuf *out, const void *bytes, size_t size)
{
	add_word(out, BYTES, (u32)size);
	strbuf__add(out, bytes, size);
}

void pickle__declare_bytearray(struct strbuf *out)
{
	strbuf__add_str(out, REMEMBER_BYTEARRAY);
}

void pickle__bytearray(struct strbuf *out, const void *bytes, size_t size)
{
	strbuf__add_str(out, BYTEARRAY_TYPE);
	pickle__bytes(out, bytes, size);
	strbuf__add_str(out, CALL_WITH_ONE);
}

void pickle__text(struct strbuf *out, const char *text, size_t length)
{
	size_t start = out->len + 1 + sizeof(u32), copied = 0;
	u32 size;

	add_word(out, TEXT, 0);
	for (size_t at = 0; at < length;) {
		size_t step = (u8)text[at] < 0x80 ? 1 : utf8_char_length(text + at, length - at);

		at += step;
		if (likely(step))
			continue;
		strbuf__add(out, text + copied, at - copied);
		strbuf__addf(out, "\\x%02x", (u8)text[at]);
		copied = ++at;
	}
	strbuf__add(out, text + copied, length - copied);
	size = htole32((u32)(out->len - start));
	memcpy(out->data + start - sizeof(size), &size, sizeof(size));
}

void pickle__string(struct strbuf *out, const char *text)
{
	if (text)
		pickle__text(out, text, strlen(text));
	else
		pickle__add(out, PICKLE_NONE);
}
