/* Batches for a thread of their own, so that draining never waits for a binary to load. */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"

struct batch_queue;

/* Gets all the batches that have gathered as one, with the horizon of the last. */
typedef struct error *batch_function(void *context, const struct strbuf *batch, u64 horizon);

struct batch_queue *batch_queue__new(batch_function *process, void *context);
/* Takes whole records, and leaves @batch empty. Returns the failure of an earlier batch, once. */
struct error *batch_queue__add(struct batch_queue *queue, struct strbuf *batch, u64 horizon)
	__must_check;
/* Returns once all that was added has been processed. */
struct error *batch_queue__flush(struct batch_queue *queue) __must_check;
void batch_queue__free(struct batch_queue *queue);
