/* Which system calls -e asks for. All zeroes asks for all. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct selection {
	str_vec wanted, unwanted; /* globs */
};

/* The callback for -e, whose target is a selection. */
struct error *option_syscalls(void *selection, const char *argument);
bool selection__contains(const struct selection *selection, const char *name);
bool selection__excludes(const struct selection *selection, const char *name);
void selection__free(struct selection *selection);

static inline bool selection__is_everything(const struct selection *selection)
{
	return !selection->wanted.len && !selection->unwanted.len;
}
