/* How many samples the kernel could not write. */
#pragma once

#include "capture/counters.h"

struct losses {
	u64_vec by_event; /* that have been written as records */
	u64 total;
};

/*
 * Appends a LOST_SAMPLES record for each event that has lost at least @fewest more since the last
 * call. The kernel writes its own LOST record only before a later record, so the last losses would
 * go unreported.
 */
void losses__add_records(struct losses *losses, const struct counters *counters, u64 fewest,
			 struct strbuf *out);
void losses__free(struct losses *losses);
