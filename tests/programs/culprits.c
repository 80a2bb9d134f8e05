/*
 * usage: culprits CASE. Makes one thread wait for another in a known way, and prints for how many
 * nanoseconds by its own clock.
 *
 *   mutex, rwlock  lookup() wants a lock that flush_cache() holds for 20 ms at a time
 *   condition      consume() waits for produce()
 *   chain          front() waits for middle(), which waits for back(), which sleeps
 *   pipe           take() reads from a child, which computes in give()
 *   socket         the same, over TCP on loopback
 *   pool           the mutex case, beside four workers that get no work
 *   long           the mutex is held once, for 2.2 seconds
 */
#include <arpa/inet.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "waiting.h"

#define STEP __attribute__((noinline))
#define MILLISECOND 1000000LL
#define WORKERS 4

pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER, outer_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
pthread_cond_t has_item = PTHREAD_COND_INITIALIZER, has_work = PTHREAD_COND_INITIALIZER;
static volatile int turn, items;
static int rounds = 10, uses_rwlock, ends[2];
static long long held_ns = 20 * MILLISECOND, waited;

/* Its time on a CPU and its wait for one are no part of being blocked. */
static long long blocked_clock(void)
{
	char counts[128] = "";
	FILE *file = fopen("/proc/thread-self/schedstat", "re");

	check(file && fgets(counts, sizeof(counts), file) && fclose(file) == 0);
	return now(CLOCK_MONOTONIC) - now(CLOCK_THREAD_CPUTIME_ID) -
	       strtoll(strchr(counts, ' '), NULL, 10);
}

#define TIMED(wait) (waited -= blocked_clock(), (void)(wait), waited += blocked_clock())
#define COMPUTE(nanoseconds)                                               \
	for (long long end = now(CLOCK_THREAD_CPUTIME_ID) + (nanoseconds); \
	     now(CLOCK_THREAD_CPUTIME_ID) < end;)                          \
		for (volatile int i = 0; i < 20000; i++)

static void await_turn(int wanted)
{
	while (turn != wanted)
		sched_yield();
}

/* It ends in the call that releases the lock, which an optimizer turns into a jump. */
STEP void flush_cache(void)
{
	check(!(uses_rwlock ? pthread_rwlock_wrlock(&table_lock) :
			      pthread_mutex_lock(&cache_lock)));
	turn = 1;
	if (held_ns > 100 * MILLISECOND)
		usleep(held_ns / 1000);
	else
		COMPUTE(held_ns);
	if (uses_rwlock)
		pthread_rwlock_unlock(&table_lock);
	else
		pthread_mutex_unlock(&cache_lock);
}

STEP void lookup(void)
{
	TIMED(uses_rwlock ? pthread_rwlock_rdlock(&table_lock) :
			    pthread_mutex_lock(&cache_lock)); // WAITS
	check(!(uses_rwlock ? pthread_rwlock_unlock(&table_lock) :
			      pthread_mutex_unlock(&cache_lock)));
}

STEP void *flusher(void *unused)
{
	prctl(PR_SET_NAME, "flusher");
	for (int round = 0; round < rounds; round++) {
		await_turn(0);
		flush_cache();
		while (turn == 1)
			sched_yield();
	}
	return NULL;
}

static void contend(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, flusher, NULL);
	for (int round = 0; round < rounds; round++) {
		await_turn(1);
		lookup();
		turn = 0;
	}
	pthread_join(thread, NULL);
}

STEP void *produce(void *unused)
{
	for (int round = 0; round < rounds; round++) {
		COMPUTE(held_ns);
		pthread_mutex_lock(&cache_lock);
		items++;
		pthread_mutex_unlock(&cache_lock);
		pthread_cond_signal(&has_item);
	}
	return NULL;
}

STEP void consume(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, produce, NULL);
	pthread_mutex_lock(&cache_lock);
	while (items < rounds)
		TIMED(pthread_cond_wait(&has_item, &cache_lock));
	pthread_mutex_unlock(&cache_lock);
	pthread_join(thread, NULL);
}

STEP void *back(void *unused)
{
	prctl(PR_SET_NAME, "back");
	pthread_mutex_lock(&cache_lock);
	turn = 1;
	await_turn(3);
	usleep(200000);
	pthread_mutex_unlock(&cache_lock);
	return NULL;
}

STEP void *middle(void *unused)
{
	prctl(PR_SET_NAME, "middle");
	await_turn(1);
	pthread_mutex_lock(&outer_lock);
	turn = 2;
	await_turn(3);
	pthread_mutex_lock(&cache_lock);
	pthread_mutex_unlock(&cache_lock);
	COMPUTE(50 * MILLISECOND);
	pthread_mutex_unlock(&outer_lock);
	return NULL;
}

STEP void front(void)
{
	pthread_t threads[2];

	pthread_create(&threads[0], NULL, back, NULL);
	pthread_create(&threads[1], NULL, middle, NULL);
	await_turn(2);
	TIMED((turn = 3, pthread_mutex_lock(&outer_lock)));
	pthread_join(threads[0], NULL);
	pthread_join(threads[1], NULL);
}

STEP void give(int fd)
{
	for (int round = 0; round < rounds; round++) {
		COMPUTE(2 * held_ns);
		check(write(fd, "x", 1) == 1);
	}
}

STEP void take(int fd)
{
	char byte;

	for (int round = 0; round < rounds; round++)
		TIMED(check(read(fd, &byte, 1) == 1));
}

static void take_from_child(void)
{
	if (fork() == 0) {
		prctl(PR_SET_NAME, "giver");
		give(ends[1]);
		_exit(0);
	}
	take(ends[0]);
	wait(NULL);
}

static void connect_ends(void)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(address);

	ends[0] = socket(AF_INET, SOCK_STREAM, 0);
	check(!bind(listener, (void *)&address, size) && !listen(listener, 1) &&
	      !getsockname(listener, (void *)&address, &size) &&
	      !connect(ends[0], (void *)&address, size));
	ends[1] = accept(listener, NULL, NULL);
}

STEP void *worker(void *unused)
{
	pthread_mutex_lock(&outer_lock);
	for (;;)
		pthread_cond_wait(&has_work, &outer_lock);
}

int main(int argc, char **argv)
{
	const char *name = argv[argc - 1];
	pthread_t thread;

	uses_rwlock = !strcmp(name, "rwlock");
	if (!strcmp(name, "long")) {
		rounds = 1;
		held_ns = 2200 * MILLISECOND;
	}
	for (int i = 0; i < WORKERS && !strcmp(name, "pool"); i++)
		pthread_create(&thread, NULL, worker, NULL);
	if (!strcmp(name, "condition")) {
		consume();
	} else if (!strcmp(name, "chain")) {
		front();
	} else if (!strcmp(name, "pipe")) {
		check(pipe(ends) == 0);
		take_from_child();
	} else if (!strcmp(name, "socket")) {
		connect_ends();
		take_from_child();
	} else {
		contend();
	}
	printf("%lld\n", waited);
	return 0;
}
