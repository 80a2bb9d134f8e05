/*
 * usage: overload crowd THREADS MILLISECONDS | stall MILLISECONDS | swap OLD NEW RELOADS
 *
 *   crowd  so many threads each spend that CPU time in work()
 *   stall  spends that time in work() with its parent, the recorder, stopped
 *   swap   likewise, and meanwhile replaces one library by another at the same address
 *
 * With -shared -DENTRY=NAME it is such a library.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "spent-time.h"

#ifndef ENTRY
#define ENTRY work
#endif

typedef void spender(long milliseconds);
static volatile long sink;

__attribute__((noinline)) void ENTRY(long milliseconds)
{
	for (long end = spent_microseconds() + milliseconds * 1000; spent_microseconds() < end;) {
		for (long i = 0; i < 200000; i++)
			sink += i;
	}
}

static pthread_barrier_t start;

static void *join_crowd(void *milliseconds)
{
	pthread_barrier_wait(&start);
	ENTRY(*(long *)milliseconds);
	return NULL;
}

static void crowd(long count, long milliseconds)
{
	pthread_t *threads = calloc((size_t)count, sizeof(*threads));

	pthread_barrier_init(&start, NULL, (unsigned int)count);
	for (long i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, join_crowd, &milliseconds);
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	free(threads);
}

/* Fails unless the new library takes the old one's place. */
static int swap(const char *old_path, const char *new_path, long reloads)
{
	void *library = dlopen(old_path, RTLD_NOW);
	spender *old_work = (spender *)dlsym(library, "old_work"), *new_work;

	old_work(20);
	kill(getppid(), SIGSTOP);
	ENTRY(200);
	for (long i = 0; i < reloads; i++) {
		dlclose(library);
		library = dlopen(old_path, RTLD_NOW);
	}
	dlclose(library);
	new_work = (spender *)dlsym(dlopen(new_path, RTLD_NOW), "new_work");
	new_work(100);
	kill(getppid(), SIGCONT);
	new_work(400);
	return new_work != old_work;
}

int main(int argc, char **argv)
{
	if (strcmp(argv[1], "swap") == 0)
		return swap(argv[2], argv[3], strtol(argv[4], NULL, 10));
	if (strcmp(argv[1], "crowd") == 0) {
		crowd(strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10));
		return 0;
	}
	kill(getppid(), SIGSTOP);
	ENTRY(strtol(argv[2], NULL, 10));
	return kill(getppid(), SIGCONT);
}
