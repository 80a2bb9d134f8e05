/* Opening the configured events, for all that sample: into a file, or live. */
#pragma once

#include "capture/ring.h"
#include "cmd/record/buffers.h"

/* Opens the events and maps their rings, and warns of what will not be seen. */
struct error *sampling__open(struct record_options *options, int workload_pid,
			     struct counters *counters, ring_list *rings, struct buffer_plan *plan)
	__must_check;
