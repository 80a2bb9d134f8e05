/*
 * On a machine so busy that the recorder is late, a full ring lowers the rate: the kernel skips
 * samples until there is room, and counts them. Their periods are added to the samples just before
 * them, so that totals stay true. A gap of over a second may hide other work, and stays a loss.
 */
#pragma once

#include "capture/losses.h"
#include "capture/ring.h"

/* All zeroes has seen nothing. */
struct thinning {
	u64 skipped; /* samples whose periods others carry */

	/* Private. */
	u64_vec lost;	     /* by CPU and event, when that CPU's ring was last full */
	u64_vec unannounced; /* by CPU: skipped, and not yet in one of the kernel's LOST records */
};

/* Changes the records that @batch has from @start on, which are all that @ring just held. */
void thinning__make_up(struct thinning *thinning, const struct counters *counters,
		       const struct ring *ring, bool was_full, struct losses *losses,
		       struct strbuf *batch, size_t start);
void thinning__free(struct thinning *thinning);
