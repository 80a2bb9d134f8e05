/* Makes annotations. */
#pragma once

#include "analysis/annotate/annotation.h"

/* What the annotations of one profile share. Set @hists and @options, and leave the rest zero. */
struct annotator {
	struct hists *hists;
	const struct annotate_options *options;
	struct source_files sources;
	struct hashmap index_by_dso;
	VEC(struct source_index *) indexes; /* NULL for a DSO without debug information */
};

void annotator__free(struct annotator *annotator);

/* After a failure there is nothing to free. */
struct error *annotation__make(struct annotation *annotation, struct annotator *annotator,
			       const struct sampled_function *function) __must_check;
