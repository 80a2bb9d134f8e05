/* The names in the running kernel's enums, from its BTF. All zeroes has read nothing yet. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"
#include "cmd/trace/constants.h"

struct kernel_enums {
	bool is_unusable; /* the events are another kernel's, or the BTF could not be read */

	/* Private. */
	struct kernel_types *types;
	struct arena storage;
};

/* Reads the BTF now, and not on first need. */
struct error *kernel_enums__load(struct kernel_enums *enums) __must_check;
/* For a C type such as "const enum hrtimer_mode"; NULL for any other. It lasts as long as @enums.
 */
const struct vocabulary *kernel_enums__find(struct kernel_enums *enums, const char *type);
void kernel_enums__free(struct kernel_enums *enums);
