#include "model/session/time-ranges.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "base/amount.h"
#include "base/number.h"
#include "base/text.h"
#include "model/session/time-of-day.h"

static bool parse_share(char *text, double *share)
{
	if (!str_ends_with(text_trim(text), "%") || !parse_percent(text, share) || *share < 0 ||
	    *share > 100)
		return false;
	*share /= 100;
	return true;
}

/* "A%-B%", "A%/N" for the Nth slice of that size, or "A%" for the first. */
static bool parse_slice(char *text, double *from, double *to)
{
	bool is_span = strchr(text, '-');
	char *first = strsep(&text, "-/");
	u64 number = 1;

	if (is_span)
		return parse_share(first, from) && parse_share(text, to) && *from <= *to;
	if (!parse_share(first, to) || (text && !parse_u64(text, &number)) || !number)
		return false;
	*from = *to * (double)(number - 1);
	*to *= (double)number;
	return *to <= 1 + 1e-9;
}

static u64 time_at(const struct time_range *recorded, double share)
{
	u64 span = recorded->last - recorded->first;
	double elapsed = round(share * (double)span);

	return recorded->first + (elapsed >= (double)span ? span : (u64)elapsed);
}

static struct error *add_slice(time_ranges *ranges, const char *text,
			       const struct time_range *recorded)
{
	autofree char *copy = xstrdup(text);
	struct time_range range;
	double from, to;

	if (!parse_slice(copy, &from, &to))
		return error__new("'%s' is not a slice such as 10%%/2 or 0%%-10%%", text);
	if (!recorded)
		return error__remedy(
			error__new("the recording does not say when its samples begin and end"),
			"give START,STOP in seconds");
	range = (struct time_range){ time_at(recorded, from), time_at(recorded, to) };
	if (range.last != recorded->last && range.last > range.first)
		range.last--;
	vec_push(ranges, range);
	return NULL;
}

static struct error *parse_time_of_day(const char *text, const struct time_basis *basis, u64 *time)
{
	const struct wall_clock *clock = &basis->clock;
	struct time_range recorded =
		basis->has_span ? basis->span :
				  (struct time_range){ clock->recorded, clock->recorded };
	u64 wall;

	if (!basis->has_clock)
		return wall_clock__missing();
	TRY(time_of_day__parse(text, wall_clock__since_epoch(clock, recorded.first),
			       wall_clock__since_epoch(clock, recorded.last), &wall));
	/* The recording's clock mostly starts at the boot. */
	*time = wall + clock->recorded - MIN(clock->since_epoch, wall + clock->recorded);
	return NULL;
}

static struct error *parse_before_end(const char *length, const struct time_basis *basis, u64 *time)
{
	u64 ns = 0;

	TRY(option_duration(&ns, length));
	if (!basis->has_span)
		return error__remedy(error__new("the recording does not say when its samples end"),
				     "give START,STOP in seconds");
	*time = basis->span.last - MIN(ns, basis->span.last);
	return NULL;
}

static bool is_before_end(const char *end)
{
	return *end == '-' && isalpha((u8)end[strlen(end) - 1]);
}

static struct error *parse_end(const char *end, const char *span, const struct time_basis *basis,
			       u64 *time)
{
	if (is_before_end(end))
		return parse_before_end(end + 1, basis, time);
	if (strchr(end, ':'))
		return parse_time_of_day(end, basis, time);
	if (*end && !parse_seconds(end, time))
		return error__new("'%s' is not START,STOP in seconds or times of day, such as "
				  "12.5,13 or 14:03:10,14:03:12.5, or 'last 5m'; a date is written "
				  "2026-12-31",
				  span);
	return NULL;
}

static struct error *add_span(time_ranges *ranges, const char *text, const struct time_basis *basis)
{
	autofree char *copy = xstrdup(text);
	struct time_range range = { 0, ~0ULL };
	char *stop = copy;
	const char *start = strsep(&stop, ",");

	if (stop && *start && *stop && !strchr(start, ':') != !strchr(stop, ':'))
		return error__new("one end of '%s' is a time of day, and the other is not", text);
	TRY(parse_end(start, text, basis, &range.first));
	TRY(parse_end(stop ?: "", text, basis, &range.last));
	if (range.last < range.first)
		return error__new("'%s' stops before it starts", text);
	vec_push(ranges, range);
	return NULL;
}

static bool ends_in_date(const struct strbuf *text)
{
	const size_t length = strlen("-12-31");
	const char *end = text->len > length ? text->data + text->len - length : "";

	return end[0] == '-' && end[3] == '-' && isdigit((u8)end[5]);
}

/* Takes the blanks out of "2026-12-31 2:03:10 PM". */
static char *with_times_joined(const char *text)
{
	struct strbuf joined = { 0 };

	for (; *text; text++) {
		const char *next = text_skip_space(text);

		if (next != text && ends_in_date(&joined))
			strbuf__add_char(&joined, 'T');
		else if (next == text || !(isalpha((u8)*next) || *next == '+'))
			strbuf__add_char(&joined, *text);
		text = next == text ? text : next - 1;
	}
	return strbuf__detach(&joined);
}

/* Blanks separate spans, but not where they stand beside a span's comma. */
static char *without_blanks_at_commas(const char *text)
{
	struct strbuf tight = { 0 };

	for (; *text; text++) {
		const char *next = text_skip_space(text);
		bool after_comma = tight.len && tight.data[tight.len - 1] == ',';
		bool next_is_span = next[strcspn(next, ", \t")] == ',';

		if (!is_blank(*text) || !(*next == ',' || (after_comma && !next_is_span)))
			strbuf__add_char(&tight, *text);
	}
	return strbuf__detach(&tight);
}

static int compare_ranges(const void *left, const void *right)
{
	const struct time_range *a = left, *b = right;

	return COMPARE(a->first, b->first);
}

struct time_basis time_basis__of(const struct feature_set *features)
{
	struct time_basis basis;

	basis.has_span = features__sample_times(features, &basis.span.first, &basis.span.last);
	basis.has_clock = features__wall_clock(features, &basis.clock);
	return basis;
}

/* Writes "the last five minutes" as "-5minutes", and leaves any other text. To be freed. */
static char *with_last_as_minus(const char *text)
{
	static const char *const numbers[] = {
		"one",	 "two",	  "three", "four", "five",   "six",
		"seven", "eight", "nine",  "ten",  "eleven", "twelve"
	};
	__cleanup(str_vec__free) str_vec words = text_pieces(text, " \t");
	size_t at = words.len && strcasecmp(words.items[0], "the") == 0;
	struct strbuf span = { 0 };

	if (at + 1 >= words.len || strcasecmp(words.items[at++], "last") != 0)
		return xstrdup(text);
	strbuf__add_str(&span, at + 1 == words.len && isalpha((u8)*words.items[at]) ? "-1" : "-");
	for (; at < words.len; at++) {
		size_t number = 0;

		while (number < ARRAY_SIZE(numbers) &&
		       strcasecmp(words.items[at], numbers[number]) != 0)
			number++;
		if (number < ARRAY_SIZE(numbers))
			strbuf__addf(&span, "%zu", number + 1);
		else
			strbuf__add_str(&span, words.items[at]);
	}
	return strbuf__detach(&span);
}

struct error *time_ranges__parse(time_ranges *ranges, const char *text,
				 const struct time_basis *basis)
{
	autofree char *plain = with_last_as_minus(text);
	autofree char *joined = with_times_joined(plain);
	autofree char *tight = without_blanks_at_commas(joined);
	bool in_percent = strchr(text, '%');
	__cleanup(str_vec__free) str_vec pieces = text_pieces(tight, in_percent ? "," : " \t");

	if (!pieces.len)
		return error__new("no time is given");
	vec_for_each(piece, &pieces)
		TRY(in_percent ? add_slice(ranges, *piece, basis->has_span ? &basis->span : NULL) :
				 add_span(ranges, *piece, basis));
	vec_sort(ranges, compare_ranges);
	return NULL;
}
