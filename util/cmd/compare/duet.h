/* Which CPUs the two sides of a duet share, and how many such pairs run at once. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct seating {
	u32 cpus_per_pair;
	u32 pairs;
};

struct duet {
	int_vec cpus;	      /* that we may use; none without a duet */
	struct seating given; /* 0 for what the user left open */
};

/* Fills in the CPUs, and refuses a seating that they cannot hold. */
struct error *duet__prepare(struct duet *duet) __must_check;
/* For commands that keep so many CPUs busy on their own, and may or may not run beside themselves.
 */
struct seating duet__seat(const struct duet *duet, double busy_cpus, bool may_repeat);
