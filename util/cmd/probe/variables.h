/* Turns C expressions such as "shape->next->sides[1]" into the kernel's syntax for arguments. */
#pragma once

#include "cmd/probe/locations.h"

struct fetch {
	const char *name; /* or NULL */
	const char *value;
	const char *type; /* or NULL */
};

typedef VEC(struct fetch) fetch_list;

/* Adds one fetch, or for $params and $vars one for each that can be read. Texts go to @arena. */
struct error *fetch_variable(struct probe_image *image, const struct probe_site *site,
			     const struct probe_argument *argument, fetch_list *fetches,
			     struct arena *arena) __must_check;
