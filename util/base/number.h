/* Strict parsing of typed numbers. White space may surround them, and no locale applies. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

/* Decimal, or hexadecimal after 0x. Each returns false, with @value untouched, for all else. */
bool parse_u64(const char *text, u64 *value);
bool parse_s64(const char *text, s64 *value);
bool parse_double(const char *text, double *value);
/* A number of bytes, with an optional B, K, M or G. */
bool parse_size(const char *text, u64 *bytes);
/* A number with an optional %. */
bool parse_percent(const char *text, double *percent);
/* Seconds with up to nine decimals. */
bool parse_seconds(const char *text, u64 *nanoseconds);

struct readable_bytes {
	char text[16];
};

/* Such as "512 B" or "12.3 MiB". */
struct readable_bytes readable_bytes(u64 bytes);

/* Reads hexadecimal digits of either case, after an optional 0x. Returns their end, or NULL. */
const char *scan_hex(const char *text, u64 *value);

/* For the kernel's files: the decimal number that follows @label in @text (or NULL), or 0. */
u64 number_after(const char *text, const char *label);

/* Adds the numbers of a list such as "1,4-6", none above @largest, and sorts the vector. */
struct error *parse_int_list(const char *text, int largest, int_vec *numbers) __must_check;
