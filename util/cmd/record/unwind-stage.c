#include "cmd/record/unwind-stage.h"

#include <pthread.h>

#include "base/thread.h"
#include "cmd/record/unwind-records.h"

/* Past this the draining thread waits, and the kernel counts what it then has to drop. */
#define LONGEST_BACKLOG (256UL << 20)

struct unwind_stage {
	commit_function *commit;
	void *context;
	struct record_unwinder unwinder;
	pthread_t thread;
	bool has_thread;

	pthread_mutex_t lock; /* guards all below */
	pthread_cond_t changed;
	struct strbuf backlog;
	bool busy, closing, failed;
	struct error *error;
};

/* Called, and returns, with the lock held. */
static void process_backlog(struct unwind_stage *stage, struct strbuf *spare)
{
	struct strbuf batch = stage->backlog;
	struct error *error = NULL;
	bool failed = stage->failed;

	stage->backlog = *spare;
	stage->busy = true;
	pthread_mutex_unlock(&stage->lock);
	if (!failed)
		error = stage->commit(stage->context,
				      record_unwinder__rewrite(&stage->unwinder, &batch));
	strbuf__clear(&batch);
	*spare = batch;
	pthread_mutex_lock(&stage->lock);
	stage->busy = false;
	stage->failed |= error != NULL;
	stage->error = error__first(stage->error, error);
	pthread_cond_broadcast(&stage->changed);
}

static void *run_stage(void *argument)
{
	struct unwind_stage *stage = argument;
	STRBUF(spare);

	pthread_mutex_lock(&stage->lock);
	while (!stage->closing) {
		if (stage->backlog.len)
			process_backlog(stage, &spare);
		else
			pthread_cond_wait(&stage->changed, &stage->lock);
	}
	pthread_mutex_unlock(&stage->lock);
	return NULL;
}

struct unwind_stage *unwind_stage__new(const struct record_options *options,
				       struct held_files *held, commit_function *commit,
				       void *context)
{
	struct unwind_stage *stage = xcalloc(1, sizeof(*stage));

	stage->commit = commit;
	stage->context = context;
	record_unwinder__init(&stage->unwinder, options);
	stage->unwinder.symbols.held = held;
	pthread_mutex_init(&stage->lock, NULL);
	pthread_cond_init(&stage->changed, NULL);
	stage->has_thread = thread_start(&stage->thread, run_stage, stage) == 0;
	return stage;
}

const struct evlist *unwind_stage__events(const struct unwind_stage *stage)
{
	return &stage->unwinder.rewritten_events;
}

/* Called with the lock held, which it releases. */
static struct error *wait_for_backlog(struct unwind_stage *stage, bool until_idle)
{
	struct error *error;
	STRBUF(spare);

	if (!stage->has_thread && stage->backlog.len)
		process_backlog(stage, &spare);
	while (until_idle ? stage->backlog.len || stage->busy :
			    stage->backlog.len > LONGEST_BACKLOG)
		pthread_cond_wait(&stage->changed, &stage->lock);
	error = steal(stage->error);
	pthread_mutex_unlock(&stage->lock);
	return error;
}

struct error *unwind_stage__add(struct unwind_stage *stage, struct strbuf *records)
{
	pthread_mutex_lock(&stage->lock);
	strbuf__move(&stage->backlog, records);
	pthread_cond_broadcast(&stage->changed);
	return wait_for_backlog(stage, false);
}

struct error *unwind_stage__flush(struct unwind_stage *stage)
{
	pthread_mutex_lock(&stage->lock);
	return wait_for_backlog(stage, true);
}

void unwind_stage__free(struct unwind_stage *stage)
{
	if (!stage)
		return;
	pthread_mutex_lock(&stage->lock);
	stage->closing = true;
	pthread_cond_broadcast(&stage->changed);
	pthread_mutex_unlock(&stage->lock);
	if (stage->has_thread)
		pthread_join(stage->thread, NULL);
	record_unwinder__free(&stage->unwinder);
	strbuf__free(&stage->backlog);
	error__free(stage->error);
	free(stage);
}
