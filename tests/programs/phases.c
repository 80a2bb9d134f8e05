/*
 * Works part of the time in early(), and after SIGUSR1 in late(). A second thread, "helper", works
 * a quarter as much in aside(); its id is printed once it runs. After SIGUSR2, burst() takes
 * exactly 4,000 page faults, and then after_burst() 100.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "spent-time.h"

#define REST_MICROSECONDS 16000

static volatile sig_atomic_t is_late, wants_burst;
static volatile unsigned long sink;

#define WORKER(name, microseconds)                                     \
	__attribute__((noinline)) void name(void)                      \
	{                                                              \
		for (long end = spent_microseconds() + (microseconds); \
		     spent_microseconds() < end;) {                    \
			for (unsigned long i = 0; i < 100000; i++)     \
				sink += __LINE__;                      \
		}                                                      \
	}

WORKER(early, 4000)
WORKER(late, 4000)
WORKER(aside, 1000)

#define FAULTER(name, faults)                                    \
	__attribute__((noinline)) void name(volatile char *page) \
	{                                                        \
		for (int i = 0; i < (faults); i++) {             \
			*page = 1;                               \
			madvise((char *)page, 1, MADV_DONTNEED); \
		}                                                \
	}

FAULTER(burst, 4000)
FAULTER(after_burst, 100)

static void *help(void *unused)
{
	pthread_setname_np(pthread_self(), "helper");
	printf("%d\n", gettid());
	fflush(stdout);
	for (;; usleep(REST_MICROSECONDS))
		aside();
	return NULL;
}

static void obey(int signal_number)
{
	*(signal_number == SIGUSR1 ? &is_late : &wants_burst) = 1;
}

int main(void)
{
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pthread_t helper;

	signal(SIGUSR1, obey);
	signal(SIGUSR2, obey);
	pthread_create(&helper, NULL, help, NULL);
	for (;; usleep(REST_MICROSECONDS)) {
		(is_late ? late : early)();
		if (wants_burst) {
			wants_burst = 0;
			burst(page);
			after_burst(page);
		}
	}
}
