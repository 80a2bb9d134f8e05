/* Finds the instructions that a probe's definition means. */
#pragma once

#include "cmd/probe/site.h"

struct site_options {
	bool no_inlines;
	bool force; /* accepts what is not known to be safe, unless it is known to be unsafe */
	u32 most_sites;
};

/* Finds at least one site, sorted by address. A probe at any of them leaves the program intact. */
struct error *probe_sites__find(struct probe_image *image, const struct probe_spec *spec,
				const struct site_options *options, site_list *sites) __must_check;
