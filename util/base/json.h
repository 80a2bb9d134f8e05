/* Writes JSON into a buffer, with exact 64-bit numbers. The writer places the commas. */
#pragma once

#include "base/strbuf.h"

struct json {
	struct strbuf *out;
	bool after_value;
};

/* In every call @key is the member's name, or NULL inside an array and at the top. */
void json__open(struct json *json, const char *key, char bracket);
void json__close(struct json *json, char bracket);
/* NULL is written as null. Bytes that are not UTF-8 become U+FFFD. */
void json__string(struct json *json, const char *key, const char *text);
void json__u64(struct json *json, const char *key, u64 value);
void json__s64(struct json *json, const char *key, s64 value);
/* As a "0x..." string, since many readers round numbers above 2^53. */
void json__address(struct json *json, const char *key, u64 value);
/* null unless finite. */
void json__double(struct json *json, const char *key, double value);
void json__bool(struct json *json, const char *key, bool value);
/* @text must be JSON already. */
void json__raw(struct json *json, const char *key, const char *text, size_t length);
/* Ends a top-level value and its line. */
void json__end_line(struct json *json);
