/* A live profile as the browser's source. */
#include "cmd/top/heading.h"
#include "cmd/top/views.h"
#include "output/browser/browser.h"

struct live_source {
	struct browser_source source;
	struct live *live;
};

static struct live *live_of(struct browser_source *source)
{
	return container_of(source, struct live_source, source)->live;
}

/* The browser's refreshes end the intervals, but it also loads when the user asks something new. */
static struct error *load(struct browser_source *source, const struct browser_query *query,
			  struct hists **hists)
{
	struct live *live = live_of(source);
	struct hist_options options = live->options->hist;

	if (live__interval_age(live) >= live->options->delay_ns / 4 * 3)
		live__end_interval(live);
	hist_options__take_query(&options, query);
	return live__build(live, &options, NULL, hists);
}

static struct error *take_samples(struct browser_source *source, bool *ended)
{
	struct live *live = live_of(source);

	live__poll(live);
	/* Samples go on fading behind a dialog or a frozen view. */
	if (live__interval_age(live) >= live->options->delay_ns / 2 * 3)
		live__end_interval(live);
	*ended = live->ended;
	return NULL;
}

static void add_status(struct browser_source *source, struct strbuf *text)
{
	heading__add_status(text, live_of(source));
}

static bool take_key(struct browser_source *source, int key)
{
	return live__take_key(live_of(source), key);
}

struct error *top__browse(struct live *live)
{
	struct top_options *options = live->options;
	struct live_source source = {
		.source = { .load = load,
			    .percent_limit = options->percent_limit,
			    .refresh_ms = (u32)(options->delay_ns / NSEC_PER_MSEC),
			    .poll = take_samples,
			    .status = add_status,
			    .key = take_key,
			    .key_help =
				    "z         show only the latest interval, or let samples fade\n"
				    "K         hide or show the kernel's samples\n"
				    "U         hide or show the samples of user space\n" },
		.live = live,
	};

	while (!live->ended &&
	       live__interval_age(live) < MIN(FIRST_INTERVAL_NS, options->delay_ns)) {
		poll(NULL, 0, LIVE_POLL_MS);
		live__poll(live);
	}
	live__end_interval(live);
	return browser__run(&source.source);
}
