/*
 * Runs jobs on worker threads, in the order of submission. Threads start on first need and take no
 * signals. Any thread may submit and wait, a job too.
 */
#pragma once

#include "base/compiler.h"

enum job_state {
	JOB_IDLE,
	JOB_QUEUED,
	JOB_RUNNING,
	JOB_DONE
};

/* Embedded in its owner, who keeps it alive until it is waited for or the pool is freed. */
struct job {
	void (*run)(struct job *job);
	/*
	 * A thread that waits takes other jobs on, perhaps with a lock held. So one that waits for
	 * a job or a lock that it does not own must set this, and is then left to the workers.
	 */
	bool needs_own_thread;
	enum job_state state; /* guarded by the pool's lock */
	struct job *next;
};

#define MOST_THREADS 64

struct pool;

/* One worker less than the usable CPUs, or $PERF_WORKERS threads in all. */
unsigned int pool__default_workers(void);
/* With no workers, each job runs when it is waited for. */
struct pool *pool__new(unsigned int workers);
/* The workers and the caller. */
unsigned int pool__threads(const struct pool *pool);
/* A job that is done can be submitted again. */
void pool__submit(struct pool *pool, struct job *job);
/* Unless a thread has waited for it, and so started it, before. */
void pool__submit_once(struct pool *pool, struct job *job);
/* Returns once the job has run. Meanwhile it runs that job, or others, here. */
void pool__wait(struct pool *pool, struct job *job);
/* Waits for the running jobs and drops the queued ones. */
void pool__free(struct pool *pool);
