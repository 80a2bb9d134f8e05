/* The text of annotate --stdio2: offsets only where jumps land, and no counts of zero. */
#pragma once

#include "analysis/annotate/annotation.h"
#include "base/output.h"

void annotation__print_compact(struct output *out, const struct annotation *annotation);
