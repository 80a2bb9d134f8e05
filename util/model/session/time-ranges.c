#include "model/session/time-ranges.h"

#include <math.h>

#include "base/number.h"
#include "base/text.h"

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

static struct error *add_span(time_ranges *ranges, const char *text)
{
	autofree char *copy = xstrdup(text);
	struct time_range range = { 0, ~0ULL };
	char *stop = copy;
	const char *start = strsep(&stop, ",");

	if ((*start && !parse_seconds(start, &range.first)) ||
	    (stop && *stop && !parse_seconds(stop, &range.last)))
		return error__new("'%s' is not START,STOP in seconds, such as 12.5,13", text);
	if (range.last < range.first)
		return error__new("'%s' stops before it starts", text);
	vec_push(ranges, range);
	return NULL;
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

struct error *time_ranges__parse(time_ranges *ranges, const char *text,
				 const struct time_range *recorded)
{
	autofree char *tight = without_blanks_at_commas(text);
	bool in_percent = strchr(text, '%');
	__cleanup(str_vec__free) str_vec pieces = text_pieces(tight, in_percent ? "," : " \t");

	if (!pieces.len)
		return error__new("no time is given");
	vec_for_each(piece, &pieces)
		TRY(in_percent ? add_slice(ranges, *piece, recorded) : add_span(ranges, *piece));
	vec_sort(ranges, compare_ranges);
	return NULL;
}
