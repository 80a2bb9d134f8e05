#include "base/json.h"

#include <math.h>

#include "base/text.h"

static void add_escape(struct strbuf *out, u32 code)
{
	strbuf__add_str(out, "\\u");
	strbuf__add_hex(out, code, 4, '0');
}

static void add_quoted(struct strbuf *out, const char *text)
{
	const char *end = text + strlen(text);

	strbuf__add_char(out, '"');
	while (text < end) {
		size_t length = utf8_char_length(text, (size_t)(end - text));
		u8 first = (u8)*text;

		if (!length) {
			add_escape(out, 0xfffd);
		} else if (first < 0x20 || first == 0x7f) {
			add_escape(out, first);
		} else if (first == 0xc2 && (u8)text[1] < 0xa0) {
			add_escape(out, (u8)text[1]);
		} else {
			if (first == '"' || first == '\\')
				strbuf__add_char(out, '\\');
			strbuf__add(out, text, length);
		}
		text += MAX(length, 1);
	}
	strbuf__add_char(out, '"');
}

static void begin_value(struct json *json, const char *key)
{
	if (json->after_value)
		strbuf__add_char(json->out, ',');
	json->after_value = true;
	if (key) {
		add_quoted(json->out, key);
		strbuf__add_char(json->out, ':');
	}
}

void json__open(struct json *json, const char *key, char bracket)
{
	json__raw(json, key, &bracket, 1);
	json->after_value = false;
}

void json__close(struct json *json, char bracket)
{
	strbuf__add_char(json->out, bracket);
	json->after_value = true;
}

void json__raw(struct json *json, const char *key, const char *text, size_t length)
{
	begin_value(json, key);
	strbuf__add(json->out, text, length);
}

void json__string(struct json *json, const char *key, const char *text)
{
	begin_value(json, key);
	if (text)
		add_quoted(json->out, text);
	else
		strbuf__add_str(json->out, "null");
}

void json__u64(struct json *json, const char *key, u64 value)
{
	begin_value(json, key);
	strbuf__add_decimal(json->out, value, 0, ' ');
}

void json__s64(struct json *json, const char *key, s64 value)
{
	begin_value(json, key);
	strbuf__add_signed(json->out, value, 0);
}

void json__address(struct json *json, const char *key, u64 value)
{
	json__raw(json, key, "\"0x", 3);
	strbuf__add_hex(json->out, value, 0, ' ');
	strbuf__add_char(json->out, '"');
}

void json__double(struct json *json, const char *key, double value)
{
	begin_value(json, key);
	if (isfinite(value))
		strbuf__addf(json->out, "%.15g", value);
	else
		strbuf__add_str(json->out, "null");
}

void json__bool(struct json *json, const char *key, bool value)
{
	begin_value(json, key);
	strbuf__add_str(json->out, value ? "true" : "false");
}

void json__end_line(struct json *json)
{
	strbuf__add_char(json->out, '\n');
	json->after_value = false;
}
