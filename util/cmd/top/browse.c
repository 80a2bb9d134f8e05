/* A live profile as the browser's source. */
#include "cmd/top/heading.h"
#include "output/browser/browser.h"

/* The browser's refreshes end the intervals, but it also loads when the user asks something new. */
static struct error *load(void *owner, const struct browser_query *query, struct hists **hists)
{
	struct live *live = owner;
	struct hist_options options = live->options->hist;

	if (live__interval_age(live) >= live->options->delay_ns / 4 * 3)
		live__end_interval(live);
	hist_options__take_query(&options, query);
	return live__build(live, &options, NULL, hists);
}

static bool take_samples(void *owner)
{
	struct live *live = owner;

	live__poll(live);
	/* Samples go on fading behind a dialog or a frozen view. */
	if (live__interval_age(live) >= live->options->delay_ns / 2 * 3)
		live__end_interval(live);
	return !live->ended;
}

static void add_status(void *owner, struct strbuf *text)
{
	heading__add_status(text, owner);
}

static bool take_key(void *owner, int key)
{
	return live__take_key(owner, key);
}

struct error *top__browse(struct live *live)
{
	struct top_options *options = live->options;
	struct browser_source source = {
		.owner = live,
		.load = load,
		.percent_limit = options->percent_limit,
		.refresh_ms = (u32)(options->delay_ns / NSEC_PER_MSEC),
		.poll = take_samples,
		.status = add_status,
		.key = take_key,
		.key_help = "z         show only the latest interval, or let samples fade\n"
			    "K         hide or show the kernel's samples\n"
			    "U         hide or show the samples of user space\n",
	};

	while (!live->ended &&
	       live__interval_age(live) < MIN(FIRST_INTERVAL_NS, options->delay_ns)) {
		poll(NULL, 0, LIVE_POLL_MS);
		live__poll(live);
	}
	live__end_interval(live);
	return browser__run(&source);
}
