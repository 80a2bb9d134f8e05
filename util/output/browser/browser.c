#include "output/browser/browser.h"

#include "base/clock.h"
#include "base/text.h"
#include "output/browser/browser-state.h"

#define IDLE_REDRAW_MS 250

void hist_options__take_query(struct hist_options *options, const struct browser_query *query)
{
	if (query->sort) {
		options->columns.sort = query->sort;
		options->columns.widths = NULL;
	}
	if (query->order != GRAPH_ORDER_UNSET)
		options->graph.order = query->order;
	if (query->sort_event_plus_one)
		options->sort_event = query->sort_event_plus_one - 1;
	options->relative ^= query->other_percentage;
	options->zoom = query->zoom;
	options->for_browser = true;
}

static void poll_source(void *context)
{
	struct browser *browser = context;

	if (!browser->ended && !browser->source->poll(browser->source->owner)) {
		browser->ended = true;
		browser->next_refresh_ns = 1;
	}
}

/* A selection that is at the top stays there, on whichever row is hottest. */
static void refresh(struct browser *browser)
{
	struct outline_place selected = browser->outline.selected;

	browser->failure = browser__reload(browser, &browser->query, selected.row || selected.line);
	if (browser->ended)
		browser->next_refresh_ns = UINT64_MAX;
}

static void take_turn(struct browser *browser)
{
	bool is_live = browser->source->refresh_ms && !browser->frozen;
	u64 now = monotonic_ns();
	int timeout_ms = browser->source->refresh_ms ? IDLE_REDRAW_MS : -1, key;

	if (is_live && now >= browser->next_refresh_ns) {
		refresh(browser);
		now = monotonic_ns();
	}
	if (browser->failure)
		return;
	if (is_live && browser->next_refresh_ns < now + IDLE_REDRAW_MS * NSEC_PER_MSEC)
		timeout_ms = (int)((MAX(browser->next_refresh_ns, now) - now) / NSEC_PER_MSEC) + 1;
	browser__draw(browser);
	key = terminal__read_key(timeout_ms);
	if (key == KEY_NONE)
		return;
	strbuf__clear(&browser->note);
	browser__take_key(browser, key);
	/* A dialog may have seen the change of size. */
	if (browser->fitted_columns != terminal__columns())
		outline_text__fit(&browser->text, browser->fitted_columns = terminal__columns());
}

struct error *browser__run(struct browser_source *source)
{
	struct browser browser = { .source = source,
				   .outline.percent_limit = source->percent_limit,
				   .text.outline = &browser.outline };

	terminal__hold_messages();
	browser.failure =
		source->load(source->owner, &browser.query, &browser.hists) ?: terminal__open();
	if (!browser.failure) {
		browser__show_loaded(&browser);
		terminal__while_waiting(source->poll ? poll_source : NULL, &browser);
	}
	while (!browser.failure && !browser.done)
		take_turn(&browser);
	terminal__while_waiting(NULL, NULL);
	terminal__close();
	outline__free(&browser.outline);
	vec_free(&browser.text.columns);
	vec_free(&browser.outer_zooms);
	arena__free(&browser.texts);
	strbuf__free(&browser.note);
	str_vec__free(&browser.heap_lines);
	return browser.failure;
}
