#include "base/pool.h"

#include <sched.h>
#include <sys/resource.h>

#include "base/log.h"
#include "base/number.h"
#include "base/text.h"
#include "base/thread.h"

#define MOST_THREADS_BY_DEFAULT 16
/* A thread's stack and heap reserve an eighth of this, which counts under ulimit -v. */
#define ADDRESS_SPACE_PER_THREAD (1ULL << 30)

struct pool {
	pthread_mutex_t lock;
	pthread_cond_t queued;
	pthread_cond_t finished;
	struct job *first;
	struct job **last_link;
	VEC(pthread_t) threads;
	unsigned int most_threads;
	unsigned int idle, nr_woken;
	bool closing;
};

unsigned int pool__default_workers(void)
{
	const char *setting = env_value("PERF_WORKERS");
	cpu_set_t usable;
	struct rlimit space;
	u64 threads = 1;

	if (setting && !parse_u64(setting, &threads)) {
		log_warning("ignoring PERF_WORKERS, which is not a number");
		setting = NULL;
	}
	if (!setting && sched_getaffinity(0, sizeof(usable), &usable) == 0)
		threads = (u64)MIN(CPU_COUNT(&usable), MOST_THREADS_BY_DEFAULT);
	if (getrlimit(RLIMIT_AS, &space) == 0)
		threads = MIN(threads, space.rlim_cur / ADDRESS_SPACE_PER_THREAD);
	return threads ? (unsigned int)MIN(threads, MOST_THREADS) - 1 : 0;
}

struct pool *pool__new(unsigned int workers)
{
	struct pool *pool = xcalloc(1, sizeof(*pool));

	pthread_mutex_init(&pool->lock, NULL);
	pthread_cond_init(&pool->queued, NULL);
	pthread_cond_init(&pool->finished, NULL);
	pool->last_link = &pool->first;
	pool->most_threads = workers;
	return pool;
}

unsigned int pool__threads(const struct pool *pool)
{
	return pool->most_threads + 1;
}

/* Called, and returns, with the lock held. */
static void take_and_run(struct pool *pool, struct job *job)
{
	if (job->state == JOB_QUEUED) {
		struct job **link = &pool->first;

		while (*link != job)
			link = &(*link)->next;
		*link = job->next;
		if (!*link)
			pool->last_link = link;
	}
	job->state = JOB_RUNNING;
	pthread_mutex_unlock(&pool->lock);
	job->run(job);
	pthread_mutex_lock(&pool->lock);
	job->state = JOB_DONE;
	pthread_cond_broadcast(&pool->finished);
}

static void *work(void *argument)
{
	struct pool *pool = argument;

	pthread_mutex_lock(&pool->lock);
	while (!pool->closing) {
		if (pool->first) {
			take_and_run(pool, pool->first);
			continue;
		}
		pool->idle++;
		pthread_cond_wait(&pool->queued, &pool->lock);
		pool->idle--;
		pool->nr_woken -= pool->nr_woken > 0;
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

static void start_worker(struct pool *pool)
{
	pthread_t thread;

	if (thread_start(&thread, work, pool) == 0)
		vec_push(&pool->threads, thread);
}

static void enqueue(struct pool *pool, struct job *job)
{
	job->state = JOB_QUEUED;
	job->next = NULL;
	*pool->last_link = job;
	pool->last_link = &job->next;
	if (pool->idle > pool->nr_woken) {
		pool->nr_woken++;
		pthread_cond_signal(&pool->queued);
	} else if (pool->threads.len < pool->most_threads) {
		start_worker(pool);
	} else if (!job->needs_own_thread) {
		/* Threads that wait for another job can take this one on. */
		pthread_cond_broadcast(&pool->finished);
	}
}

void pool__submit(struct pool *pool, struct job *job)
{
	LOCKED(&pool->lock);

	enqueue(pool, job);
}

void pool__submit_once(struct pool *pool, struct job *job)
{
	LOCKED(&pool->lock);

	if (job->state == JOB_IDLE)
		enqueue(pool, job);
}

void pool__wait(struct pool *pool, struct job *job)
{
	LOCKED(&pool->lock);

	while (job->state != JOB_DONE) {
		struct job *next = job->state == JOB_RUNNING ? pool->first : job;

		while (next && next != job && next->needs_own_thread)
			next = next->next;
		if (next)
			take_and_run(pool, next);
		else
			pthread_cond_wait(&pool->finished, &pool->lock);
	}
}

void pool__free(struct pool *pool)
{
	if (!pool)
		return;
	pthread_mutex_lock(&pool->lock);
	pool->closing = true;
	pthread_cond_broadcast(&pool->queued);
	pthread_mutex_unlock(&pool->lock);
	vec_for_each(thread, &pool->threads)
		pthread_join(*thread, NULL);
	vec_free(&pool->threads);
	free(pool);
}
