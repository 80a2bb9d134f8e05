/*
 * Works part of the time in early(), and after SIGUSR1 in late(). A second thread, "helper", works
 * a quarter as much in aside(); its id is printed once it runs.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define REST_MICROSECONDS 16000

static volatile sig_atomic_t is_late;
static volatile unsigned long sink;

static double cpu_milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

#define WORKER(name, milliseconds)                                     \
	__attribute__((noinline)) void name(void)                      \
	{                                                              \
		for (double end = cpu_milliseconds() + (milliseconds); \
		     cpu_milliseconds() < end;) {                      \
			for (unsigned long i = 0; i < 100000; i++)     \
				sink += __LINE__;                      \
		}                                                      \
	}

WORKER(early, 4)
WORKER(late, 4)
WORKER(aside, 1)

static void *help(void *unused)
{
	pthread_setname_np(pthread_self(), "helper");
	printf("%d\n", gettid());
	fflush(stdout);
	for (;; usleep(REST_MICROSECONDS))
		aside();
	return NULL;
}

static void turn_late(int signal_number)
{
	is_late = 1;
}

int main(void)
{
	pthread_t helper;

	signal(SIGUSR1, turn_late);
	pthread_create(&helper, NULL, help, NULL);
	for (;; usleep(REST_MICROSECONDS))
		(is_late ? late : early)();
}
