/*
 * Our manual pages. They are found from where the binary lies, in a checkout or an installation,
 * and never through man's own search, which may well find upstream's pages of the same names.
 */
#pragma once

#include "base/error.h"
#include "base/vec.h"

/* Appends what manual_show() knows: "perf", "record", "stacks" and so on. */
void manual_list(str_vec *topics);
/* Returns whether man showed the page. If not, @error says why, or is NULL for an unknown topic. */
bool manual_show(const char *topic, struct error **error);
