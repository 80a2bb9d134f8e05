/* The table of report -T. */
#pragma once

#include "analysis/hist/thread-counts.h"

/* With @is_raw a line for each count, and otherwise one for each thread. */
void thread_counts__print(struct output *out, const struct thread_counts *counts,
			  const struct evlist *evlist, bool is_raw);
