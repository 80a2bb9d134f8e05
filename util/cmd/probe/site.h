/* One instruction that a probe goes on. */
#pragma once

#include "cmd/probe/image.h"
#include "cmd/probe/spec.h"

struct probe_site {
	u64 address;			     /* as the image's symbols have it */
	const char *function;		     /* the linker's name; NULL for a bare address */
	const struct image_function *symbol; /* if it was found by one */
	Dwarf_Die copy;			     /* the function's entry in DWARF; .addr may be NULL */
	bool is_inlined;
	bool is_optional; /* a glob matched it, so it is left out if it cannot take a probe */
};

typedef VEC(struct probe_site) site_list;

struct site_options {
	bool no_inlines;
	bool force; /* accepts what is not known to be safe, unless it is known to be unsafe */
	u32 most_sites;
};

/* Finds at least one site, sorted by address. A probe at any of them leaves the program intact. */
struct error *probe_sites__find(struct probe_image *image, const struct probe_spec *spec,
				const struct site_options *options, site_list *sites) __must_check;
