/* Makes annotations. */
#pragma once

#include "analysis/annotate/annotation.h"
#include "analysis/annotate/source-files.h"
#include "binary/symbol/source.h"

/* What the annotations of one profile share. */
struct annotator {
	struct hists *hists;
	const struct annotate_options *options;
	struct source_files sources;
	struct hashmap index_by_dso;
	VEC(struct source_index *) indexes; /* NULL for a DSO without debug information */
};

void annotator__init(struct annotator *annotator, struct hists *hists,
		     const struct annotate_options *options);
void annotator__free(struct annotator *annotator);

/* Free it even if this fails. */
struct error *annotation__make(struct annotation *annotation, struct annotator *annotator,
			       const struct sampled_function *function) __must_check;
