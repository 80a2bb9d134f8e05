#include "cmd/record/batch-queue.h"

#include "base/memory.h"
#include "base/thread.h"

/* Past this the draining thread waits, and the kernel counts what it then has to drop. */
#define MOST_WAITING_BYTES (256UL << 20)

struct batch_queue {
	batch_function *process;
	void *context;
	pthread_t thread;
	bool has_thread;
	struct strbuf current; /* belongs to whoever is processing */

	pthread_mutex_t lock; /* guards all below */
	pthread_cond_t changed;
	struct strbuf waiting;
	u64 horizon;
	bool has_work; /* even without records, a new horizon may release some */
	bool busy, closing, failed;
	struct error *error;
};

/* Called, and returns, with the lock held. */
static void process_waiting(struct batch_queue *queue)
{
	u64 horizon = queue->horizon;
	bool failed = queue->failed;
	struct error *error;

	strbuf__move(&queue->current, &queue->waiting);
	queue->has_work = false;
	queue->busy = true;
	pthread_mutex_unlock(&queue->lock);
	error = failed ? NULL : queue->process(queue->context, &queue->current, horizon);
	strbuf__clear(&queue->current);
	pthread_mutex_lock(&queue->lock);
	queue->busy = false;
	queue->failed |= error != NULL;
	queue->error = error__first(queue->error, error);
	pthread_cond_broadcast(&queue->changed);
}

static void *keep_processing(void *argument)
{
	struct batch_queue *queue = argument;

	LOCKED(&queue->lock);
	while (!queue->closing) {
		if (queue->has_work)
			process_waiting(queue);
		else
			pthread_cond_wait(&queue->changed, &queue->lock);
	}
	return NULL;
}

struct batch_queue *batch_queue__new(batch_function *process, void *context)
{
	struct batch_queue *queue = xcalloc(1, sizeof(*queue));

	queue->process = process;
	queue->context = context;
	pthread_mutex_init(&queue->lock, NULL);
	pthread_cond_init(&queue->changed, NULL);
	queue->has_thread = thread_start(&queue->thread, keep_processing, queue) == 0;
	return queue;
}

/* Called with the lock held. */
static struct error *wait_for_thread(struct batch_queue *queue, bool until_idle)
{
	if (!queue->has_thread && queue->has_work)
		process_waiting(queue);
	while (until_idle ? queue->has_work || queue->busy :
			    queue->waiting.len > MOST_WAITING_BYTES)
		pthread_cond_wait(&queue->changed, &queue->lock);
	return steal(queue->error);
}

struct error *batch_queue__add(struct batch_queue *queue, struct strbuf *batch, u64 horizon)
{
	LOCKED(&queue->lock);
	strbuf__move(&queue->waiting, batch);
	queue->horizon = horizon;
	queue->has_work = true;
	pthread_cond_broadcast(&queue->changed);
	return wait_for_thread(queue, false);
}

struct error *batch_queue__flush(struct batch_queue *queue)
{
	LOCKED(&queue->lock);
	return wait_for_thread(queue, true);
}

void batch_queue__free(struct batch_queue *queue)
{
	pthread_mutex_lock(&queue->lock);
	queue->closing = true;
	pthread_cond_broadcast(&queue->changed);
	pthread_mutex_unlock(&queue->lock);
	if (queue->has_thread)
		pthread_join(queue->thread, NULL);
	strbuf__free(&queue->waiting);
	strbuf__free(&queue->current);
	error__free(queue->error);
	free(queue);
}
