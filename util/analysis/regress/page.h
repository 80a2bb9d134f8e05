/* Paragraphs and tables, written as plain text or as Markdown. Names stay text in both. */
#pragma once

#include "base/strbuf.h"
#include "base/vec.h"

struct page_column {
	const char *heading;
	bool is_name; /* aligned to the left, and in Markdown set as code */
};

struct page {
	struct strbuf *out;
	bool markdown;
	const struct page_column *columns; /* of the table that is being filled */
	size_t nr_columns;
	str_vec cells;
};

/* Separates what follows from what came before, and returns where to write it. */
struct strbuf *page__begin_block(struct page *page);
/* Appends text that came from a user or a recording. */
void page__add_name(struct page *page, const char *name);

void page__begin_table(struct page *page, const struct page_column *columns, size_t nr_columns);
void page__cell(struct page *page, const char *text);
/* A table without rows is left out, and so is its title. */
void page__end_table(struct page *page, const char *title);
