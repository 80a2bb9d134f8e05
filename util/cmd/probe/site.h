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
