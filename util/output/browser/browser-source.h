/* What a command gives the browser, and what the browser asks of it. */
#pragma once

#include "analysis/hist/hists.h"

/* What the user has asked to see. */
struct browser_query {
	const char *sort;	/* or NULL for the source's own */
	enum graph_order order; /* GRAPH_ORDER_UNSET for the source's own */
	struct hist_zoom zoom;
	bool other_percentage;	 /* relative if the source's are absolute, and the reverse */
	u32 sort_event_plus_one; /* or 0 for the source's own */
};

/* Embedded in a command's own state. */
struct browser_source {
	/*
	 * Makes a finished profile that stays the source's. On success the previous one may be
	 * freed; on failure it must stay whole, and the browser shows the error and goes on with
	 * it. hist_options__take_query() and hists__view() do most of this.
	 */
	struct error *(*load)(struct browser_source *source, const struct browser_query *query,
			      struct hists **hists);
	double percent_limit; /* rows below it are hidden at first */
	bool show_empty;      /* offer events that have no samples */

	/* The rest is for live use, and may be zero. */

	/* load() is called again this often, unless the user has frozen the view. */
	u32 refresh_ms;
	/* Takes in samples without waiting; called every 50 ms or so, in dialogs too. Sets @ended
	 * if no more will come. An error closes the browser. */
	struct error *(*poll)(struct browser_source *source, bool *ended);
	/* Appends a line to show below the title. */
	void (*status)(struct browser_source *source, struct strbuf *text);
	/* Gets the keys that the browser does not use, such as 'z'. If it returns true, load()
	 * follows. */
	bool (*key)(struct browser_source *source, int key);
	const char *key_help; /* a line for each of those */
};
