/*
 * A recording as messages for python/perf_script_runner.py. Each names a method there, and has its
 * arguments. Events, DSOs and frames are defined once, and samples refer to them by number.
 */
#pragma once

#include "format/data/count-records.h"
#include "output/text/script-printer.h"

/* Set the first two members, and leave the rest zero. */
struct messages {
	struct script_printer *printer;
	bool with_source_lines; /* in stacks */
	struct strbuf pickled;

	/* Private. */
	VEC(u8) defined_events, defined_dsos, defined_frames;
	u32_vec branch_frames;
	struct strbuf scratch;
};

/* These append messages. */
void messages__add_sample(struct messages *messages, const struct session_event *event);
/* Nothing, unless a script has a use for the record. */
void messages__add_record(struct messages *messages, const struct session_event *event);
void messages__add_counts(struct messages *messages, const struct count_reader *counts);
void messages__add_text(struct messages *messages, const struct strbuf *text);

/* Appends the one value that comes before the script is loaded. */
struct error *messages__add_preface(struct messages *messages) __must_check;
void messages__free(struct messages *messages);
