/* -x: "[TIME,] [SCOPE, [CPUS,]] VALUE,UNIT,NAME, [CGROUP,] [SPREAD%,] RUNTIME,PERCENT". */
#include <ctype.h>

#include "analysis/regress/saved-stat-forms.h"
#include "base/text.h"

#define SEPARATORS ";\t|,:"
#define DIGITS "0123456789"

/* Where the parts are among the fields of a line. */
struct csv_layout {
	size_t unit, name_end, runtime;
};

static void split_fields(const char *line, char separator, str_vec *fields)
{
	bool quoted = false;
	STRBUF(field);

	for (;; line++) {
		if (*line == '"' && (quoted || !*text_skip_space(strbuf__str(&field)))) {
			quoted = !quoted;
		} else if (*line && (quoted || *line != separator)) {
			strbuf__add_char(&field, *line);
		} else {
			vec_push(fields, xstrdup(field.len ? text_trim(field.data) : ""));
			strbuf__clear(&field);
		}
		if (!*line)
			return;
	}
}

static bool is_number(const char *text)
{
	return *text && local_number_length(text) == strlen(text);
}

static bool is_digits(const char *text, size_t count)
{
	return *text && !text[strspn(text, DIGITS)] && (!count || strlen(text) == count);
}

static bool has_odd_slashes(const char *text)
{
	bool odd = false;

	while ((text = strchr(text, '/')) && text++)
		odd = !odd;
	return odd;
}

static bool fits_at(const str_vec *fields, char separator, struct csv_layout *layout)
{
	char *const *field = fields->items;
	size_t end = layout->unit + 1;
	const char *unit = field[layout->unit], *percent;

	if (!*field[layout->unit - 1] || is_number(unit) || !*field[end] || is_number(field[end]) ||
	    strchr(field[end], ' '))
		return false;
	/* The terms of cpu/event=1,umask=2/ are split like fields, and so are modifiers by -x: */
	if (has_odd_slashes(field[end++])) {
		while (end < fields->len && !has_odd_slashes(field[end++]))
			continue;
	}
	while (separator == ':' && end < fields->len && !is_number(field[end]) &&
	       !strchr(field[end], '%'))
		end++;
	layout->name_end = end;
	while (end + 1 < fields->len && end < layout->name_end + 3 &&
	       (!is_number(field[end]) || str_ends_with(field[end + 1], "%")))
		end++;
	layout->runtime = end;
	if (end + 1 >= fields->len || !is_number(field[end]) ||
	    !is_number(percent = field[end + 1]))
		return false;
	return strtod(percent, NULL) <= 100 &&
	       (!*unit || stat_is_unit(unit) ||
		(is_number(field[layout->unit - 1]) && strlen(percent) >= 4));
}

/* A decimal comma under -x, cuts each fraction off as a field of its own. */
static bool has_split_fractions(const str_vec *fields, const struct csv_layout *layout)
{
	vec_for_each(field, fields) {
		if (is_number(*field) && !is_digits(*field, 0))
			return false;
	}
	return layout->runtime + 2 < fields->len &&
	       is_digits(fields->items[layout->runtime + 2], 2);
}

static const char *join_fields(struct stat_parser *parser, const str_vec *fields, size_t first,
			       size_t end, char separator)
{
	STRBUF(joined);

	for (size_t i = first; i < end; i++) {
		if (i > first)
			strbuf__add_char(&joined, separator);
		strbuf__add_str(&joined, fields->items[i]);
	}
	return stat_parser__keep(parser, strbuf__str(&joined),
				 joined.len - str_ends_with(strbuf__str(&joined), "%"));
}

static struct error *take_fields(struct stat_parser *parser, const str_vec *fields, char separator,
				 const struct csv_layout *layout)
{
	char *const *field = fields->items;
	size_t parts = separator == ',' && has_split_fractions(fields, layout) ? 2 : 1;
	size_t value = layout->unit - 1, first = 0, extra_end = layout->runtime;
	struct saved_counter counter = { .status = stat_status_at(field[value]) };

	if (parts == 2 && value && *field[layout->unit] && !str_equal(field[layout->unit], "ns") &&
	    is_digits(field[value], 2) && is_digits(field[value - 1], 0))
		value--;
	if (!counter.status && !is_number(field[value]))
		return error__remedy(error__new("the value of %s is '%s', which is not a number",
						field[layout->unit + 1], field[value]),
				     "keep other output out of the file with perf stat -o");
	if (!counter.status)
		counter.value = join_fields(parser, fields, value, layout->unit, ',');
	if (value >= parts && is_number(field[0]))
		counter.time = join_fields(parser, fields, 0, first = parts, ',');
	if (first < value && *field[first])
		counter.scope = join_fields(parser, fields, first, first + 1, ',');
	if (extra_end >= layout->name_end + parts && str_ends_with(field[extra_end - 1], "%")) {
		counter.spread = join_fields(parser, fields, extra_end - parts, extra_end, ',');
		extra_end -= parts;
	}
	if (extra_end > layout->name_end && *field[layout->name_end] && !counter.scope)
		counter.scope = join_fields(parser, fields, layout->name_end, extra_end, separator);
	counter.unit = join_fields(parser, fields, layout->unit, layout->unit + 1, ',');
	counter.name = join_fields(parser, fields, layout->unit + 1, layout->name_end, separator);
	counter.running =
		join_fields(parser, fields, layout->runtime + 1, layout->runtime + 1 + parts, ',');
	stat_parser__add(parser, counter);
	return NULL;
}

/* A line that starts like a counter and goes on otherwise must not vanish among the workload's. */
static struct error *refuse_near_miss(const char *line, char separator)
{
	__cleanup(str_vec__free) str_vec fields = { 0 };

	split_fields(line, separator, &fields);
	for (size_t unit = 1; unit + 1 < fields.len; unit++) {
		char *const *field = fields.items + unit;
		bool has_value = is_number(field[-1]) || stat_status_at(field[-1]);

		if ((stat_is_unit(field[0]) || (!*field[0] && has_value)) &&
		    stat_looks_like_event(field[1]) && !strchr(field[1], ' ') &&
		    !isdigit((u8)*field[1]) && *field[1] != '/')
			return error__new("the line of %s lacks a run time and a percentage, as "
					  "perf stat -x prints them",
					  field[1]);
	}
	return NULL;
}

struct error *stat_parser__csv_line(struct stat_parser *parser, const char *line, bool *taken)
{
	for (const char *separator = SEPARATORS; *separator; separator++) {
		__cleanup(str_vec__free) str_vec fields = { 0 };

		if (!strchr(line, *separator))
			continue;
		split_fields(line, *separator, &fields);
		for (size_t unit = 1; unit + 3 < fields.len; unit++) {
			struct csv_layout layout = { .unit = unit };

			if (fits_at(&fields, *separator, &layout)) {
				*taken = true;
				return take_fields(parser, &fields, *separator, &layout);
			}
		}
	}
	TRY(refuse_near_miss(line, ','));
	return refuse_near_miss(line, ';');
}
