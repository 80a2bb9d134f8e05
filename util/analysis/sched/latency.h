/* perf sched latency: how long each task waited for a CPU while it was ready to run. */
#pragma once

#include "base/output.h"
#include "model/session/session.h"

struct latency_options {
	int_vec sort_keys; /* empty for the usual order */
	int_vec cpus;	   /* empty for all */
	bool by_thread;	   /* rather than by name */
	const char *time;
	bool histogram, linear_histogram;
};

/* An option callback whose target is the sort keys. */
struct error *option_latency_sort(void *keys, const char *argument);
/* Likewise, for "log" or "linear"; its target is the options. */
struct error *option_histogram_mode(void *options, const char *argument);
struct error *latency__print(struct session *session, const struct latency_options *options,
			     struct output *out) __must_check;
