/* A profile of the running machine that follows the present, in bounded memory. */
#pragma once

#include "analysis/hist/hists.h"
#include "capture/live-stream.h"
#include "cmd/record/record-options.h"
#include "cmd/record/unwinding.h"
#include "cmd/top/history.h"
#include "model/profile/builder.h"

struct top_options {
	struct record_options record;
	struct session_options session;
	struct hist_options hist;
	struct strbuf target_text;
	u64 delay_ns;
	double percent_limit;
	u32 entries;	  /* 0 for as many as fit */
	u32 count_filter; /* 0 for none */
	u32 iterations;	  /* 0 for no end */
	bool zero;
	bool hide_kernel, hide_user;
};

struct interval_counts {
	_Atomic u64 samples, in_kernel, exact; /* all workers count them */
	u64 lost, dropped;
	u64 length_ns;
};

/* The hists with what they point to. */
struct live_view {
	struct hists hists; /* of its own profile, which does not change under it */
	struct hist_options options;
};

struct live {
	struct top_options *options; /* the views change them as the user asks */
	struct session session;
	struct interval_counts latest; /* of the last interval that ended */
	u64 total_lost, total_dropped;
	u64 interval_start_ns;
	bool ended; /* the targets have exited, and their last interval with them */

	/* Private. */
	struct profile_plan plan;
	struct profile_builder builder;
	struct live_stream stream;
	struct python_capture python;
	struct unwinding *unwinding; /* or NULL */
	struct history history;
	struct interval_counts current;
	struct live_view *view;
	size_t size_after_sweep, size_after_renewal;
	bool has_missed_records, was_throttled, has_checked_stacks;
	u64 next_rescan_ns;
};

/* How often live__poll() should be called. */
#define LIVE_POLL_MS 50
/* On a terminal, the first screen comes after this long rather than after a whole delay. */
#define FIRST_INTERVAL_NS (300 * NSEC_PER_MSEC)

/* Starts sampling. @options must outlive it, and it must not move. Free it even if this fails. */
struct error *live__start(struct live *live, struct top_options *options) __must_check;
/* Takes in what has come, without waiting. */
void live__poll(struct live *live);
/* Makes the samples taken in since the last time part of the profile, and fades the older ones. */
void live__end_interval(struct live *live);
u64 live__interval_age(const struct live *live);
/*
 * Replaces *@hists, which stay the live profile's, or fails and leaves the previous ones whole.
 * With @only, they hold that event's group alone. They borrow the strings of @options.
 */
struct error *live__build(struct live *live, const struct hist_options *options,
			  const struct evsel *only, struct hists **hists) __must_check;
/* Takes K, U and z, which all views share. Returns whether it was one of them. */
bool live__take_key(struct live *live, int key);
/* Safe on one that is all zeroes. */
void live__free(struct live *live);

/* The two ways to watch it. Each returns when the user leaves. */
struct error *top__browse(struct live *live) __must_check;
/* Also ends with its targets, its reader or its iterations; or by a signal, which it passes on. */
struct error *top__print(struct live *live, int *stop_signal) __must_check;

/* An option callback for -d, whose target is a u64 of nanoseconds. */
struct error *option_refresh_delay(void *delay_ns, const char *argument);
