/* Looks into the rings between drains, since a binary may be deleted soon after it has run. */
#pragma once

#include "base/hashmap.h"
#include "capture/ring.h"

/* All zeroes has seen nothing. */
struct lookout {
	struct hashmap seen; /* by a hash of each mapping's file */
	struct strbuf scratch;
};

/* Whether the records that have come since the last look map a file that none before them did. */
bool lookout__sees_new_file(struct lookout *lookout, ring_list *rings);
void lookout__free(struct lookout *lookout);
