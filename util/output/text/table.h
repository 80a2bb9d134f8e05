/* The pieces of report's and diff's text tables: headings, numbers and the cells of sort keys. */
#pragma once

#include "analysis/hist/hists.h"
#include "base/output.h"

#define RED_FROM_PERCENT 5.0
#define GREEN_FROM_PERCENT 0.5

struct heading {
	const char *text;
	u32 width;
	bool right_aligned;
};

typedef VEC(struct heading) heading_list;

/* An option callback for -t, whose target is a const char *. */
struct error *option_field_separator(void *separator, const char *argument);
/* For --percentage, whose target is a bool that is true for "relative". */
struct error *option_percentage(void *relative, const char *argument);

/* "Samples: 12K of event 'cycles'". */
void table__add_samples_title(struct strbuf *text, const struct hists *hists,
			      const struct hist_table *table, u64 samples);
/* @separator is NULL for aligned columns, which also get a line of dots. */
void table__print_headings(struct output *out, const heading_list *headings, const char *separator);
/* What goes before each column of a row. */
void table__print_gap(struct output *out, const char *separator, bool is_first);
/* "# dso: NAME" and the like, for each column that a filter has hidden. */
void table__print_hidden_columns(struct output *out, const struct column_layout *layout,
				 const struct sample_filter *filter);

/* The width of a key's column, given the widest of its cells. */
u32 table__key_width(const struct column *column, u32 widest_cell);
/* At most @width, and not within a character. */
size_t table__cut_length(const char *text, size_t length, size_t width);
/* Cut to @width, and padded to it unless it is the ragged last column. */
void table__print_cell(struct output *out, const struct column *column, const char *text,
		       size_t length, u32 width, const char *separator, bool is_last);

/* As "%*.2f%%" with @width counting the sign, and coloured by size if the output takes colour. */
void table__print_percent(struct output *out, double percent, u32 width);
/* The same after a space. Returns how many of the bytes printed take no room on a screen. */
u32 table__print_spaced_percent(struct output *out, double percent, u32 width);
