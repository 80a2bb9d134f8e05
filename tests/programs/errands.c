/*
 * usage: errands [LETTERS]. Spends 20 ms of CPU time for each letter, in a function that the letter
 * chooses. Without LETTERS it prints its worker thread's id, then takes letters from standard input
 * and answers each with a line.
 *
 *   a, b  in first() or second(), on the main thread     w  in in_worker(), on the worker thread
 *   n     in in_new_thread(), on a thread of its own     c  in in_child(), in a child process
 *   x     starts a thread that keeps starting short ones
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spent-time.h"

static volatile unsigned long sink;
static sem_t asked, answered;
static long worker_tid;

#define ERRAND(name)                                                                         \
	__attribute__((noinline)) void *name(void *unused)                                   \
	{                                                                                    \
		for (long end = spent_microseconds() + 20000; spent_microseconds() < end;) { \
			for (long i = 0; i < 100000; i++)                                    \
				sink += __LINE__;                                            \
		}                                                                            \
		return unused;                                                               \
	}

ERRAND(first)
ERRAND(second)
ERRAND(in_worker)
ERRAND(in_new_thread)
ERRAND(in_child)

static void *work(void *unused)
{
	worker_tid = syscall(SYS_gettid);
	while (sem_post(&answered) == 0 && sem_wait(&asked) == 0)
		in_worker(NULL);
	return unused;
}

static void *nap(void *unused)
{
	usleep(100);
	return unused;
}

static void run_thread(void *(*function)(void *))
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, function, NULL) == 0)
		pthread_join(thread, NULL);
}

static void *churn(void *unused)
{
	for (;;)
		run_thread(nap);
	return unused;
}

static void run_errand(int letter)
{
	pthread_t thread;

	if (letter == 'a')
		first(NULL);
	if (letter == 'b')
		second(NULL);
	if (letter == 'w' && sem_post(&asked) == 0)
		sem_wait(&answered);
	if (letter == 'n')
		run_thread(in_new_thread);
	if (letter == 'c' && fork() == 0)
		_exit(in_child(NULL) != NULL);
	if (letter == 'c')
		wait(NULL);
	if (letter == 'x')
		pthread_create(&thread, NULL, churn, NULL);
}

int main(int argc, char **argv)
{
	pthread_t worker;

	sem_init(&asked, 0, 0);
	sem_init(&answered, 0, 0);
	pthread_create(&worker, NULL, work, NULL);
	sem_wait(&answered);
	for (const char *letter = argc > 1 ? argv[1] : ""; *letter; letter++)
		run_errand(*letter);
	if (argc > 1)
		return 0;
	setlinebuf(stdout);
	printf("%ld\n", worker_tid);
	for (int letter = getchar(); letter != EOF; letter = getchar()) {
		run_errand(letter);
		puts("done");
	}
	return 0;
}
