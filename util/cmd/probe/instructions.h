/*
 * What the machine code of a program allows. The kernel writes a uprobe's breakpoint wherever it is
 * told to, and for a return probe replaces what a call would have left as the return address.
 */
#pragma once

#include <errno.h>

#include "cmd/probe/image.h"

/* The code of an error that says that a place could not be checked, and not that it is wrong. */
#define PLACE_IS_UNCHECKED ENODATA

/* Where all instructions have one size. @offset is from the start of any of them. */
struct error *check_alignment(const struct probe_image *image, u64 offset) __must_check;
/* Decodes from @known_start, where an instruction is known to start; with 0, it looks for one. */
struct error *check_instruction_start(struct probe_image *image, u64 known_start, u64 address)
	__must_check;
/* Checks that the return address is still where the call left it, and may be replaced. */
struct error *check_return_probe(struct probe_image *image, u64 address) __must_check;
/* Checks that the code before the address does not mind a breakpoint there. */
struct error *check_hazards(const struct probe_image *image, u64 address, bool is_return)
	__must_check;
/* Adds the addresses of the functions that an IFUNC's resolver chooses among. */
struct error *find_ifunc_choices(struct probe_image *image, const struct image_function *resolver,
				 u64_vec *addresses) __must_check;
/* Whether the instruction is of a kind that some kernels cannot step over. */
bool is_unusual_instruction(const struct probe_image *image, u64 address);
