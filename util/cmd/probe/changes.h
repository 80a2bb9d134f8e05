/* Adding and deleting probes, and saying what was done. */
#pragma once

#include "cmd/probe/plan.h"

struct change_options {
	bool force; /* a name that is taken gets a number */
	bool dry_run, quiet;
};

#define NO_PROBE_MATCHES ESRCH /* an error's code */

/* Adds all of the plan or nothing, also if a signal arrives meanwhile. */
struct error *probes_add(struct probe_registry *registry, struct probe_plan *plan,
			 const struct change_options *options) __must_check;
/* Deletes the events that pass any of the filters. It is an error if there is none. */
struct error *probes_delete(struct probe_registry *registry, const str_vec *filters,
			    const struct change_options *options) __must_check;
