/* The limits of our own process that events and their rings run into. */
#pragma once

#include <sys/resource.h>

#include "base/strbuf.h"

/* Soft limits as they were, for the commands that we start later. All zeroes changed nothing. */
struct raised_limits {
	bool are_raised;
	struct rlimit descriptors, locked_memory;
};

/* Raises both to their hard limits. */
void limits__raise(struct raised_limits *limits);
void limits__restore(struct raised_limits *limits);
/* Whether, with this many taken by events, enough are left for the output and the binaries. */
bool limits__leave_spare_descriptors(size_t taken);

/*
 * The bytes that our rings may take on all CPUs, control pages included; all ones for no limit.
 * With rivals for the user's allowance, it is what each gets in whatever order they map theirs.
 */
u64 lockable_bytes(size_t nr_online, u32 nr_rivals);
/* Appends where that comes from and how it is raised. */
void lockable_bytes__explain(struct strbuf *text);
