/*
 * A recording as messages for python/perf_script_runner.py. Each names a method there, and has its
 * arguments. Events, DSOs and frames are defined once, and samples refer to them by number.
 */
#pragma once

#include "cmd/script/definitions.h"
#include "format/data/count-records.h"

/* These append messages. */
void messages__add_sample(struct messages *messages, const struct session_event *event);
/* Nothing, unless a script has a use for the record. */
void messages__add_record(struct messages *messages, const struct session_event *event);
void messages__add_counts(struct messages *messages, const struct count_reader *counts);
void messages__add_text(struct messages *messages, const struct strbuf *text);

/* Appends the one value that comes before the script is loaded. */
struct error *messages__add_preface(struct messages *messages) __must_check;
void messages__free(struct messages *messages);
