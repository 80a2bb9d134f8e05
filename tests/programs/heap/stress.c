/* Threads that allocate, hand over and free, among forks, signals, dlopen() and cancellations. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define SITE __attribute__((noipa))
#define THREADS 6
#define SLOTS 64
#define CHECK(condition) ((condition) ? (void)0 : (dprintf(2, "%s\n", #condition), _exit(1)))

static size_t *_Atomic slots[SLOTS];
static void *volatile kept;
static pthread_t threads[THREADS];
static long rounds;

static SITE void exchange(unsigned int *seed)
{
	size_t size = 16 + rand_r(seed) % 20000, *block;

	errno = EDOM;
	block = malloc(size);
	CHECK(block && (errno == EDOM || errno == ENOMEM));
	block[0] = size;
	((char *)block)[size - 1] = 42;
	block = atomic_exchange(&slots[rand_r(seed) % SLOTS], block);
	CHECK(!block || ((char *)block)[block[0] - 1] == 42);
	free(block);
}

static SITE void leak_once(void)
{
	kept = malloc(12345);
	kept = NULL;
}

static void fork_child(void)
{
	pid_t child = fork();
	int status;

	if (!child) {
		for (int i = 0; i < 20; i++)
			free(kept = malloc(100000));
		_exit(7);
	}
	CHECK(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7);
}

static void *allocate_until_cancelled(void *unused)
{
	for (;; pthread_testcancel()) {
		void *volatile block = malloc(3000);

		free(block);
	}
}

static void cancel_thread(void)
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, allocate_until_cancelled, NULL));
	pthread_cancel(thread);
	pthread_join(thread, NULL);
}

static void *work(void *argument)
{
	unsigned int role = (unsigned int)((pthread_t *)argument - threads), seed = role;

	for (long i = 0; i < rounds; i++) {
		exchange(&seed);
		if (i % (rounds / 20))
			continue;
		if (role == 0)
			fork_child();
		else if (role == 1)
			CHECK(!dlclose(dlopen("libz.so.1", RTLD_NOW)));
		else if (role == 2)
			cancel_thread();
	}
	leak_once();
	return NULL;
}

/* It may interrupt the helper. */
static void map_in_handler(int signal)
{
	int saved = errno;

	munmap(mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 4096);
	errno = saved;
}

int main(int argc, char **argv)
{
	struct itimerval often = { { 0, 2000 }, { 0, 2000 } };

	rounds = atol(argv[1]);
	sigaction(SIGPROF,
		  &(struct sigaction){ .sa_handler = map_in_handler, .sa_flags = SA_RESTART },
		  NULL);
	setitimer(ITIMER_PROF, &often, NULL);
	for (size_t i = 0; i < THREADS; i++)
		CHECK(!pthread_create(&threads[i], NULL, work, &threads[i]));
	for (size_t i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	for (size_t i = 0; i < SLOTS; i++)
		free(slots[i]);
	puts("clean");
	return 0;
}
