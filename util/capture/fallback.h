/* The one ladder of things to try when the kernel refuses an event. -v shows each step. */
#pragma once

#include "format/event/evsel.h"

struct event_opener {
	/* Returns 0 or an errno value, and leaves nothing open after a failure. */
	int (*open)(struct event_opener *opener, struct evsel *evsel);
	void (*close)(struct event_opener *opener, struct evsel *evsel); /* or NULL */
	bool may_leave_out_kernel;
	bool may_use_clock; /* in place of cycles */

	bool kernel_was_denied; /* set once an event has been limited to user space */
};

/*
 * Opens the event with as much of its attr as the kernel takes, and changes the attr and the name
 * to match. Returns 0, or the errno value of the last refusal.
 */
int event_opener__open(struct event_opener *opener, struct evsel *evsel);
/* The same on our own process, with nothing left open and without the clock. */
int probe_with_fallbacks(struct evsel *evsel, bool may_leave_out_kernel);

bool open_error_means_unsupported(int code);
/* A cgroup without the controller gets the same errno as an event that the machine lacks. */
bool cgroup_is_at_fault(const struct evsel *evsel, int code);
