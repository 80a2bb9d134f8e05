#include "output/text/table.h"

#include <math.h>

#include "base/text.h"

#define WIDEST_HEADING 1023 /* as upstream pads it; C++ names can be longer */

struct error *option_field_separator(void *separator, const char *argument)
{
	if (str_equal(argument, "."))
		return error__new(
			"'.' cannot be the separator: it replaces the separator inside names");
	*(const char **)separator = argument;
	return NULL;
}

void table__add_samples_title(struct strbuf *text, const struct hists *hists,
			      const struct hist_table *table, u64 samples)
{
	const char *unit = " KMG";

	for (; samples > 1000 && unit[1]; unit++)
		samples /= 1000;
	strbuf__addf(text, "Samples: %llu%c of event%s '", samples, *unit,
		     MAX(table->nr_events, table->leader->nr_members) > 1 ? "s" : "");
	hist_table__add_event_names(text, hists, table);
	strbuf__add_char(text, '\'');
}

void table__print_headings(struct output *out, const heading_list *headings, const char *separator)
{
	struct strbuf *text = &out->text;

	strbuf__add_str(text, "# ");
	vec_for_each(heading, headings) {
		int width = (int)MIN(heading->width, WIDEST_HEADING);

		if (heading != headings->items)
			strbuf__add_str(text, separator ? separator : "  ");
		strbuf__addf(text, "%*.*s", heading->right_aligned ? width : -width, width,
			     heading->text);
	}
	strbuf__add_char(text, '\n');
	if (separator)
		return;
	strbuf__add_str(text, "# ");
	vec_for_each(heading, headings) {
		if (heading != headings->items)
			strbuf__add_str(text, "  ");
		strbuf__fill(text, '.', heading->width);
	}
	strbuf__add_str(text, "\n#\n");
}

void table__print_gap(struct output *out, const char *separator, bool is_first)
{
	if (!separator)
		strbuf__add_str(&out->text, "  ");
	else if (!is_first)
		strbuf__add_str(&out->text, separator);
}

void table__print_hidden_columns(struct output *out, const struct column_layout *layout,
				 const struct sample_filter *filter)
{
	const struct {
		const char *key;
		const str_vec *values;
	} filters[] = { { "comm", &filter->comms },
			{ "dso", &filter->dsos },
			{ "symbol", &filter->symbols } };

	vec_for_each(column, &layout->shown) {
		for (size_t i = 0; column->key && i < ARRAY_SIZE(filters); i++) {
			if (filters[i].values->len != 1 ||
			    !str_equal(column->key->name, filters[i].key))
				continue;
			strbuf__addf(&out->text, "# %s: ", filters[i].key);
			text_add_printable(&out->text, filters[i].values->items[0],
					   strlen(filters[i].values->items[0]));
			strbuf__add_char(&out->text, '\n');
		}
	}
}

u32 table__key_width(const struct column *column, u32 widest_cell)
{
	const struct sort_key *key = column->key;
	u32 least = MAX((u32)strlen(key->heading), key->least_width);

	if (column->chosen_width)
		return column->chosen_width;
	return key->never_cut ? least : MAX(least, widest_cell);
}

/* A cut never falls inside a UTF-8 character. */
size_t table__cut_length(const char *text, size_t length, size_t width)
{
	if (length <= width)
		return length;
	while (width && ((u8)text[width] & 0xc0) == 0x80)
		width--;
	return width;
}

void table__print_cell(struct output *out, const struct column *column, const char *text,
		       size_t length, u32 width, const char *separator, bool is_last)
{
	const struct sort_key *key = column->key;
	/* Part of an address would read as another address. */
	bool is_address = key->has_level && length > LEVEL_WIDTH && text[LEVEL_WIDTH] == '0';
	size_t start = out->text.len;

	strbuf__add_right(&out->text, text,
			  key->never_cut || is_address ? length :
							 table__cut_length(text, length, width),
			  key->right_aligned ? width : 0);
	if (separator && *separator) {
		for (char *clash = out->text.data + start; (clash = strchr(clash, *separator));)
			*clash++ = '.';
	}
	if (!is_last || !key->ragged)
		strbuf__pad(&out->text, start, width);
}

/* printf is slow, and needed only where the last digit depends on how a near tie is rounded. */
static void add_two_decimals(struct strbuf *text, double value, u32 width)
{
	double hundredths = value * 100;
	u64 rounded = value >= 0 && value < 1e6 ? (u64)(hundredths + 0.5) : 0;

	if (fabs(hundredths - (double)rounded) > 0.499) {
		strbuf__addf(text, "%*.2f", (int)width, value);
		return;
	}
	strbuf__add_decimal(text, rounded / 100, width > 3 ? width - 3 : 0, ' ');
	strbuf__add_char(text, '.');
	strbuf__add_decimal(text, rounded % 100, 2, '0');
}

static u32 print_percent(struct output *out, const char *before, double percent, u32 width)
{
	bool colored = out->color && percent > GREEN_FROM_PERCENT;

	if (colored)
		strbuf__add_str(&out->text, percent >= RED_FROM_PERCENT ? "\033[31m" : "\033[32m");
	strbuf__add_str(&out->text, before);
	add_two_decimals(&out->text, percent, width ? width - 1 : 0);
	strbuf__add_char(&out->text, '%');
	if (colored)
		strbuf__add_str(&out->text, "\033[m");
	return colored ? (u32)strlen("\033[31m\033[m") : 0;
}

void table__print_percent(struct output *out, double percent, u32 width)
{
	print_percent(out, "", percent, width);
}

u32 table__print_spaced_percent(struct output *out, double percent, u32 width)
{
	return print_percent(out, " ", percent, width);
}

struct error *option_percentage(void *relative, const char *argument)
{
	if (!str_equal(argument, "relative") && !str_equal(argument, "absolute"))
		return error__new("'%s' is neither relative nor absolute", argument);
	*(bool *)relative = str_equal(argument, "relative");
	return NULL;
}
