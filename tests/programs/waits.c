/*
 * usage: waits [STEP...]. Waits in known ways, each in a function of that name. For each step it
 * prints the times of its start and end, and the nanoseconds that the kernel counted it on a CPU
 * and waiting for one. "life" is all of them together, and "start-up" what came before.
 *
 *   sleep, mutex, pipe  200 ms each       disk     synchronous writes to ./waits.tmp
 *   compute             100 ms of CPU     crowded  the same, on one CPU with a second thread
 *   deep                sleeps below large frames
 *   line                prints "ready", and waits for a line of input
 *   chatter             two threads take 20,000 turns each
 *   starve              from here on, a busy thread of higher priority shares its one CPU
 *   ticks               naps again and again         socket   answers each byte of its input
 */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "waiting.h"

#define STEP __attribute__((noinline)) static void
#define WAIT_US 200000
#define TURNS 20000
#define TICKING_NS 600000000

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static volatile int sink;
static int there[2], back[2];
static pthread_t helper;

static long long cpu_delay(void)
{
	char counts[128] = "";
	int fd = open("/proc/thread-self/schedstat", O_RDONLY);

	check(read(fd, counts, sizeof(counts) - 1) > 0 && close(fd) == 0);
	return strtoll(strchr(counts, ' '), NULL, 10);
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

static void stay_on_this_cpu(void)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	check(sched_setaffinity(0, sizeof(one), &one) == 0);
}

static void *spin_for_good(void *unused)
{
	for (;;)
		spin(NULL);
	return NULL;
}

STEP step_starve(void)
{
	pthread_t rival;

	stay_on_this_cpu();
	pthread_create(&rival, NULL, spin_for_good, NULL);
	check(setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 10) == 0);
	/* Such a thread never takes the CPU from another when it is woken. */
	check(sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 }) == 0);
}

STEP step_ticks(void)
{
	for (long long end = now(CLOCK_MONOTONIC) + TICKING_NS; now(CLOCK_MONOTONIC) < end;)
		check(usleep(1000) == 0);
}

STEP step_socket(void)
{
	char byte;

	while (read(STDIN_FILENO, &byte, 1) == 1)
		check(write(STDIN_FILENO, &byte, 1) == 1);
}

STEP step_crowded(void)
{
	stay_on_this_cpu();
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
	{ "sleep", step_sleep },   { "mutex", step_mutex },	{ "pipe", step_pipe },
	{ "disk", step_disk },	   { "compute", step_compute }, { "crowded", step_crowded },
	{ "deep", step_deep },	   { "line", step_line },	{ "chatter", step_chatter },
	{ "starve", step_starve }, { "ticks", step_ticks },	{ "socket", step_socket },
};

struct reading {
	long long time, cpu, delay;
};

/* Read again if the thread lost its CPU meanwhile, so that the three are of one moment. */
static struct reading read_clocks(void)
{
	for (;;) {
		struct reading reading = { .delay = cpu_delay() };

		reading.cpu = now(CLOCK_THREAD_CPUTIME_ID);
		reading.time = now(CLOCK_MONOTONIC);
		if (cpu_delay() == reading.delay)
			return reading;
	}
}

static void print_since(const char *name, struct reading start)
{
	struct reading end = read_clocks();

	printf("%s %lld %lld %lld %lld\n", name, start.time, end.time, end.cpu - start.cpu,
	       end.delay - start.delay);
}

int main(int argc, char **argv)
{
	struct reading born = read_clocks();

	check(pipe(there) == 0 && pipe(back) == 0);
	for (int i = 1; i < argc; i++) {
		struct reading start = read_clocks();
		size_t step = 0;

		while (strcmp(steps[step].name, argv[i]) != 0)
			check(++step < sizeof(steps) / sizeof(steps[0]));
		helper = 0;
		steps[step].run();
		print_since(argv[i], start);
		if (helper)
			pthread_join(helper, NULL);
	}
	print_since("life", born);
	printf("start-up 0 %lld %lld %lld\n", born.time, born.cpu, born.delay);
	printf("pid %d\n", getpid());
	return 0;
}
