/*
 * What the machine code of a program allows. The kernel writes a uprobe's breakpoint wherever it is
 * told to, and replaces the word on top of the stack for a return probe.
 */
#pragma once

#include <errno.h>

#include "probe/image.h"

/* The code of an error that says that a place could not be checked, and not that it is wrong. */
#define PLACE_IS_UNCHECKED ENODATA

/* Decodes from @known_start, where an instruction is known to start; with 0, it looks for one. */
struct error *check_instruction_start(struct probe_image *image, u64 known_start, u64 address)
	__must_check;
/* Checks that the return address is on top of the stack there, and that it may be replaced. */
struct error *check_return_probe(struct probe_image *image, u64 address) __must_check;
/* Adds the addresses of the functions that an IFUNC's resolver chooses among. */
struct error *find_ifunc_choices(struct probe_image *image, const struct image_function *resolver,
				 u64_vec *addresses) __must_check;
/* Whether the instruction is of a kind that some kernels cannot step over. */
bool is_unusual_instruction(const struct probe_image *image, u64 address);
