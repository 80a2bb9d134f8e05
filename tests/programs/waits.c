/*
 * usage: waits [STEP...]. Waits in known ways, each in a function of that name, and prints the
 * nanoseconds that each step took by the clock and on the CPU. "life" is all of them together.
 *
 *   sleep, mutex, pipe  200 ms each       disk     synchronous writes to ./waits.tmp
 *   compute             100 ms of CPU     crowded  the same, on one CPU with a second thread
 *   deep                sleeps below large frames
 *   line                prints "ready", and waits for a line of input
 *   chatter             two threads take 20,000 turns each
 */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define STEP __attribute__((noinline)) static void
#define WAIT_US 200000
#define TURNS 20000

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static volatile int sink;
static int there[2], back[2];
static pthread_t helper;

static long long now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void check(int succeeded)
{
	if (!succeeded)
		abort();
}

static void *hold_mutex(void *unused)
{
	pthread_mutex_lock(&mutex);
	sink = 1;
	usleep(WAIT_US);
	pthread_mutex_unlock(&mutex);
	return NULL;
}

static void *write_late(void *unused)
{
	usleep(WAIT_US);
	check(write(there[1], "x", 1) == 1);
	return NULL;
}

static void *spin(void *unused)
{
	for (long long end = now(CLOCK_THREAD_CPUTIME_ID) + 100000000;
	     now(CLOCK_THREAD_CPUTIME_ID) < end;) {
		for (int i = 0; i < 20000; i++)
			sink++;
	}
	return NULL;
}

static void *answer(void *unused)
{
	for (int turn = 0; turn < TURNS; turn++) {
		char byte;

		check(read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1);
	}
	return NULL;
}

STEP step_sleep(void)
{
	check(usleep(WAIT_US) == 0);
}

STEP step_mutex(void)
{
	sink = 0;
	pthread_create(&helper, NULL, hold_mutex, NULL);
	while (!sink)
		sched_yield();
	pthread_mutex_lock(&mutex);
	check(pthread_mutex_unlock(&mutex) == 0);
}

STEP step_pipe(void)
{
	char byte;

	pthread_create(&helper, NULL, write_late, NULL);
	check(read(there[0], &byte, 1) == 1);
}

STEP step_disk(void)
{
	/* Large, because the kernel charges the delay after each wake-up to the CPU clock. */
	static char block[8 << 20];
	int fd = open("waits.tmp", O_WRONLY | O_CREAT | O_TRUNC | O_SYNC, 0600);

	for (long long end = now(CLOCK_MONOTONIC) + WAIT_US * 1000LL; now(CLOCK_MONOTONIC) < end;)
		check(pwrite(fd, block, sizeof(block), 0) > 0);
	check(close(fd) == 0 && unlink("waits.tmp") == 0);
}

STEP step_compute(void)
{
	check(!spin(NULL));
	sink = 0;
}

STEP step_crowded(void)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	check(sched_setaffinity(0, sizeof(one), &one) == 0);
	pthread_create(&helper, NULL, spin, NULL);
	spin(NULL);
	sink = 0;
}

STEP descend(int depth)
{
	volatile char room[900];

	for (size_t i = 0; i < sizeof(room); i++)
		room[i] = 0;
	if (depth)
		descend(depth - 1);
	else
		usleep(WAIT_US / 4);
	sink = room[1] != 0;
}

STEP step_deep(void)
{
	descend(9);
	sink = 0;
}

STEP step_line(void)
{
	char byte = 0;

	check(write(STDOUT_FILENO, "ready\n", 6) == 6);
	while (byte != '\n' && read(STDIN_FILENO, &byte, 1) == 1)
		sink++;
}

STEP step_chatter(void)
{
	pthread_create(&helper, NULL, answer, NULL);
	for (int turn = 0; turn < TURNS; turn++) {
		char byte = 0;

		check(write(there[1], &byte, 1) == 1 && read(back[0], &byte, 1) == 1);
	}
}

static const struct {
	const char *name;
	void (*run)(void);
} steps[] = {
	{ "sleep", step_sleep }, { "mutex", step_mutex },     { "pipe", step_pipe },
	{ "disk", step_disk },	 { "compute", step_compute }, { "crowded", step_crowded },
	{ "deep", step_deep },	 { "line", step_line },	      { "chatter", step_chatter },
};

int main(int argc, char **argv)
{
	long long born = now(CLOCK_MONOTONIC);

	check(pipe(there) == 0 && pipe(back) == 0);
	for (int i = 1; i < argc; i++) {
		long long wall = now(CLOCK_MONOTONIC), cpu = now(CLOCK_THREAD_CPUTIME_ID);
		size_t step = 0;

		while (strcmp(steps[step].name, argv[i]) != 0)
			check(++step < sizeof(steps) / sizeof(steps[0]));
		helper = 0;
		steps[step].run();
		printf("%s %lld %lld\n", argv[i], now(CLOCK_MONOTONIC) - wall,
		       now(CLOCK_THREAD_CPUTIME_ID) - cpu);
		if (helper)
			pthread_join(helper, NULL);
	}
	printf("life %lld %lld\npid %d 0\n", now(CLOCK_MONOTONIC) - born,
	       now(CLOCK_THREAD_CPUTIME_ID), getpid());
	return 0;
}
