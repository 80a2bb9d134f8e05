#include "base/number.h"

#include <ctype.h>
#include <limits.h>
#include <locale.h>
#include <math.h>

#include "base/text.h"

#define WIDEST_RANGE 65536

/* By table, since branches on the kind of digit are mispredicted all through a symbol list. */
static inline unsigned int hex_digit(char c)
{
	static const u8 plus_one[256] = {
		['0'] = 1, 2,  3,  4,  5,  6,	       7,  8,  9,  10, ['A'] = 11,
		12,	   13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16
	};

	return plus_one[(u8)c] - 1U;
}

static bool has_hex_prefix(const char *text)
{
	return text[0] == '0' && (text[1] | 0x20) == 'x';
}

const char *scan_hex(const char *text, u64 *value)
{
	const char *first = has_hex_prefix(text) ? text + 2 : text;
	u64 result = 0;
	unsigned int digit;

	for (text = first; (digit = hex_digit(*text)) < 16; text++) {
		if (result >> 60)
			return NULL;
		result = result << 4 | digit;
	}
	*value = result;
	return text == first ? NULL : text;
}

static const char *scan_decimal(const char *text, u64 *value)
{
	if (!isdigit((u8)*text))
		return NULL;
	for (*value = 0; isdigit((u8)*text); text++) {
		if (__builtin_mul_overflow(*value, 10, value) ||
		    __builtin_add_overflow(*value, *text - '0', value))
			return NULL;
	}
	return text;
}

static bool at_end(const char *text)
{
	return text && !*text_skip_space(text);
}

bool parse_u64(const char *text, u64 *value)
{
	u64 result = 0;

	text = text_skip_space(text);
	if (!at_end(has_hex_prefix(text) ? scan_hex(text, &result) : scan_decimal(text, &result)))
		return false;
	*value = result;
	return true;
}

bool parse_s64(const char *text, s64 *value)
{
	bool negative;
	u64 magnitude;

	text = text_skip_space(text);
	negative = *text == '-';
	if (!parse_u64(text + (negative || *text == '+'), &magnitude) || magnitude > LLONG_MAX)
		return false;
	*value = negative ? -(s64)magnitude : (s64)magnitude;
	return true;
}

bool parse_double(const char *text, double *value)
{
	locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	char *end;
	double result = strtod_l(text, &end, plain);

	freelocale(plain);
	if (end == text || !at_end(end) || !isfinite(result))
		return false;
	*value = result;
	return true;
}

bool parse_size(const char *text, u64 *bytes)
{
	static const char units[] = "BKMG";
	u64 result = 0;
	const char *rest = scan_decimal(text_skip_space(text), &result);
	const char *unit = rest && *rest ? strchr(units, toupper((u8)*rest)) : NULL;

	if (unit) {
		rest++;
		if (__builtin_mul_overflow(result, 1ULL << (10 * (unit - units)), &result))
			return false;
	}
	if (!at_end(rest))
		return false;
	*bytes = result;
	return true;
}

bool parse_seconds(const char *text, u64 *nanoseconds)
{
	u64 result = 0;
	const char *rest = scan_decimal(text_skip_space(text), &result);

	if (!rest || result >= ULLONG_MAX / NSEC_PER_SEC)
		return false;
	result *= NSEC_PER_SEC;
	if (*rest == '.') {
		rest++;
		for (u64 place = NSEC_PER_SEC / 10; place && isdigit((u8)*rest); place /= 10)
			result += place * (u64)(*rest++ - '0');
	}
	if (!at_end(rest))
		return false;
	*nanoseconds = result;
	return true;
}

struct error *parse_int_list(const char *text, int largest, int_vec *numbers)
{
	__cleanup(str_vec__free) str_vec items = text_pieces(text, ", \t\n");

	if (!items.len)
		return error__new("the list is empty");
	vec_for_each(item, &items) {
		u64 first = 0;
		const char *rest = scan_decimal(*item, &first);
		u64 last = first;

		if (rest && *rest == '-')
			rest = scan_decimal(rest + 1, &last);
		if (!at_end(rest) || last < first)
			return error__new("'%s' is not a number or a range such as 2-5", *item);
		if (last > (u64)largest)
			return error__new("'%s' is above the limit of %d", *item, largest);
		if (last - first >= WIDEST_RANGE)
			return error__new("'%s' spans more than %d numbers", *item, WIDEST_RANGE);
		for (u64 number = first; number <= last; number++)
			vec_push(numbers, (int)number);
	}
	int_vec__normalize(numbers);
	return NULL;
}

bool parse_percent(const char *text, double *percent)
{
	autofree char *copy = xstrdup(text);
	char *number = text_trim(copy);

	if (str_ends_with(number, "%"))
		number[strlen(number) - 1] = '\0';
	return parse_double(number, percent);
}

u64 number_after(const char *text, const char *label)
{
	const char *found = text ? strstr(text, label) : NULL;

	return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

struct readable_bytes readable_bytes(u64 bytes)
{
	struct readable_bytes readable;
	const char *unit = "KMGTPE";
	double size = (double)bytes / 1024;

	for (; size >= 1023.5; unit++)
		size /= 1024;
	if (bytes < 1024)
		snprintf(readable.text, sizeof(readable.text), "%u B", (unsigned int)bytes);
	else
		snprintf(readable.text, sizeof(readable.text), "%.*f %ciB", size < 99.95, size,
			 *unit);
	return readable;
}
