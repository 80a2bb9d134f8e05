/*
 * --call-graph auto and --off-cpu: a thread that turns each sample's copy of the stack into an
 * ordinary call chain, so that the thread that drains the rings never waits for a binary to load.
 */
#pragma once

#include "cmd/record/record-options.h"

struct held_files;
struct unwind_stage;

/* Called on the stage's thread with each batch of rewritten records. */
typedef struct error *commit_function(void *context, struct strbuf *records);

/* @options and @held must outlive the stage. */
struct unwind_stage *unwind_stage__new(const struct record_options *options,
				       struct held_files *held, commit_function *commit,
				       void *context);
/* The events as they are after unwinding, for the file's header. */
const struct evlist *unwind_stage__events(const struct unwind_stage *stage);
/* Takes whole records, and may swap the buffer for another. Returns the failure of an earlier
 * commit, once. */
struct error *unwind_stage__add(struct unwind_stage *stage, struct strbuf *records) __must_check;
/* Returns once all that was added has been committed. */
struct error *unwind_stage__flush(struct unwind_stage *stage) __must_check;
void unwind_stage__free(struct unwind_stage *stage);
