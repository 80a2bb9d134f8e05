#pragma once

#include <pthread.h>

/* The thread takes no signals but those of its own faults. Returns 0 or an errno value. */
int thread_start(pthread_t *thread, void *(*run)(void *context), void *context);
/* The caller's. glibc has gettid() only from 2.30 on. */
int thread_own_tid(void);

static inline void unlock_at_exit(pthread_mutex_t **lock)
{
	pthread_mutex_unlock(*lock);
}

/* Holds the mutex to the end of the scope. */
#define LOCKED(mutex)                                                             \
	__attribute__((cleanup(unlock_at_exit), unused)) pthread_mutex_t *held_ = \
		(pthread_mutex_lock(mutex), (mutex))
