/* Puts source lines and the names of inlined functions between a function's instructions. */
#pragma once

#include "analysis/annotate/annotation.h"
#include "analysis/annotate/source-files.h"
#include "binary/symbol/source.h"

/* Fills the lines, origins and srclines, from the code. @index is NULL without debug information.
 */
void annotation__interleave(struct annotation *annotation, struct source_files *sources,
			    struct source_index *index);
