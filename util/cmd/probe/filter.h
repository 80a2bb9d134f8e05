/* Globs joined by '!', '&', '|' and parentheses, as in "a* & !(*b | *c)". */
#pragma once

#include "base/error.h"

struct error *name_filter__check(const char *filter) __must_check;
/* The filter has been checked. A glob matches if it fits @name or @alias, which may be NULL. */
bool name_filter__passes(const char *filter, const char *name, const char *alias);
