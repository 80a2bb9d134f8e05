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

struct browser_source {
	void *owner; /* what the callbacks get */
	/*
	 * Makes a finished profile that stays the source's. On success the previous one may be
	 * freed; on failure it must stay whole and in @hists, and the browser shows the error and
	 * goes on with it. hist_options__take_query() and hists__view() do most of this.
	 */
	struct error *(*load)(void *owner, const struct browser_query *query, struct hists **hists);
	double percent_limit; /* rows below it are hidden at first */
	bool show_empty;      /* offer events that have no samples */
	/* That the user has selected, or NULL. key() gets the Esc that is to undo it. */
	const char *time_range;

	/* The rest is for live use, and may be zero. */

	/* load() is called again this often, unless the user has frozen the view. */
	u32 refresh_ms;
	/* Takes in samples without waiting; called every 50 ms or so, in dialogs too. Returns
	 * whether more will come. */
	bool (*poll)(void *owner);
	/* Appends a line to show below the title. */
	void (*status)(void *owner, struct strbuf *text);
	/* Gets the keys that the browser does not use, such as 'z'. If it returns true, load()
	 * follows. */
	bool (*key)(void *owner, int key);
	const char *key_help; /* a line for each of those */
};
