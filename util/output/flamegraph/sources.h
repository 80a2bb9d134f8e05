/* The source text that a page holds when asked: only the lines around those in its stacks. */
#pragma once

#include "analysis/annotate/source-files.h"
#include "base/json.h"
#include "output/flamegraph/graph.h"

struct flame_source {
	u32 file;	  /* among the files that were read */
	bool is_newer;	  /* than the recording */
	VEC(bool) wanted; /* by line */
};

/* All zeroes is none. */
struct flame_sources {
	struct source_files read;
	VEC(struct flame_source) list; /* in step with the graph's files */
};

/* Adds a note if none can be read. */
void flame_sources__read(struct flame_sources *sources, struct flame_graph *graph,
			 const struct named_profile *profile);
/* Adds the members that describe the text of one of the graph's files, if there is any. */
void flame_sources__write(const struct flame_sources *sources, u32 file, struct json *json);
void flame_sources__free(struct flame_sources *sources);
