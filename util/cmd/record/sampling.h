/* Opening and watching the configured events, for all that sample: into a file, or live. */
#pragma once

#include <poll.h>

#include "capture/ring.h"
#include "cmd/record/buffers.h"

typedef VEC(struct pollfd) watch_list;

/* Opens the events and maps their rings, and warns of what will not be seen. */
struct error *sampling__open(struct record_options *options, int workload_pid,
			     struct counters *counters, ring_list *rings, struct buffer_plan *plan)
	__must_check;
/* Appends the descriptors that wake for a filling ring, and hang up when their thread is gone. */
void sampling__watch(const struct record_options *options, const struct counters *counters,
		     watch_list *watched);
/* After a poll: drops those from index @first on that have hung up. Returns how many remain. */
size_t sampling__forget_exited(watch_list *watched, size_t first);
