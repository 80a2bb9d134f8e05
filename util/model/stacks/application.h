/* Where a stack leaves the kernel and the system's libraries, and is in the program's own code. */
#pragma once

#include "model/stacks/resolver.h"

struct application_code {
	size_t index; /* of the innermost such frame; the stack's length if it has none */
	/* What that frame calls, if that function has jumped into a library and so has no frame. */
	const struct symbol *jumped;
};

bool frame__is_application(const struct frame *frame);
/* @frames are without inlined ones, each of one address, and leaf first. */
struct application_code stack__find_application(const struct resolver *resolver,
						const u32_vec *frames);
/* Its function's name, or else its binary's in brackets. To be freed. */
char *frame__describe(const struct frame *frame);
