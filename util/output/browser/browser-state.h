/* The browser's state and its screen, which the commands and the loop share. */
#pragma once

#include "output/browser/browser-source.h"
#include "output/browser/outline-text.h"

#define REFUSAL_TITLE "Cannot do that"

struct browser {
	struct browser_source *source;
	struct browser_query query;
	VEC(struct hist_zoom) outer_zooms; /* to go back through */
	struct arena texts;		   /* of all queries */
	struct hists *hists;
	size_t table;
	struct outline outline;
	struct outline_text text;

	int scrolled; /* columns */
	int fitted_columns;
	bool hides_headings;
	size_t messages_seen; /* bytes */
	str_vec heap_lines;   /* the totals of a heap profile */
	struct strbuf note;   /* shown until the next key */
	bool frozen, ended, done;
	u64 next_refresh_ns;
	struct error *failure; /* of the first load or of a refresh, which closes the browser */
};

/* Shows the profile in @hists, at a table that has samples, and sets the next refresh. */
void browser__show_loaded(struct browser *browser);
struct error *browser__reload(struct browser *browser, const struct browser_query *query,
			      bool keeps_selection) __must_check;
/* Loads the profile for the query. If that fails it says why, changes nothing and returns false. */
bool browser__ask(struct browser *browser, struct browser_query query);
/* Lists the rows again, after a change of table or limit. */
void browser__list_rows(struct browser *browser);
bool browser__offers_table(const struct browser *browser, size_t table);
int browser__page_height(const struct browser *browser);
void browser__draw(struct browser *browser);
void browser__take_key(struct browser *browser, int key);
