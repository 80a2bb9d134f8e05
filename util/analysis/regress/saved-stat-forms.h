/* Private to saved-stat: a parser for each form. They leave numbers as they were printed. */
#pragma once

#include "analysis/regress/saved-counter.h"

#define STAT_TITLE "Performance counter stats for"
#define STAT_JSON_KEY "\"counter-value\""

struct stat_parser {
	struct saved_stat *stat;
	u32 line, report;
	u32 unread_line; /* the first in a table that resembles a counter and is not one; or 0 */
	u32 ignored_csv_line;	       /* the first, beside a table */
	VEC(enum decimal_marks) marks; /* what each report's numbers allow */
	bool has_titles, has_csv;
	bool in_report, is_indented, in_footer; /* of the text form */
};

/* A line of another kind is left out. */
void stat_parser__text_line(struct stat_parser *parser, const char *line);
struct error *stat_parser__csv_line(struct stat_parser *parser, const char *line, bool *taken)
	__must_check;
struct error *stat_parser__json(struct stat_parser *parser, const char *text) __must_check;

/* A copy that is safe to print, and lasts as long as the counters. */
const char *stat_parser__keep(struct stat_parser *parser, const char *text, size_t length);
/* The decimal marks that a report's numbers allow so far. */
enum decimal_marks *stat_parser__marks(struct stat_parser *parser, u32 report);
/* Takes note of a number that perf never groups, so that a mark in it is the decimal mark. */
void stat_parser__note_plain(struct stat_parser *parser, const char *number);
/* "not counted" or "not supported" if @text starts with that in angle brackets; or NULL. */
const char *stat_status_at(const char *text);
bool stat_is_unit(const char *text);
bool stat_looks_like_event(const char *name);
void stat_parser__add(struct stat_parser *parser, struct saved_counter counter);
