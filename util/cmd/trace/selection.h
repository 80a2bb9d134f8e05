/* Which system calls -e asks for. All zeroes asks for all. */
#pragma once

#include "base/vec.h"

struct selection {
	str_vec wanted, unwanted; /* globs */
};

bool selection__contains(const struct selection *selection, const char *name);
bool selection__excludes(const struct selection *selection, const char *name);
void selection__free(struct selection *selection);

static inline bool selection__is_everything(const struct selection *selection)
{
	return !selection->wanted.len && !selection->unwanted.len;
}
