/* usage: stacks SCENE. Spends a moment in hot(), below a stack that is known for each scene. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>

#include "spent-time.h"

#ifndef MICROSECONDS
#define MICROSECONDS 60000
#endif

/* The sum after each call keeps it from becoming a jump. */
#define FRAME __attribute__((noinline))
static volatile long sink;

FRAME void hot(void)
{
	while (spent_microseconds() < MICROSECONDS) {
		for (long i = 0; i < 100000; i++)
			sink += i;
	}
}

FRAME void with_array(void)
{
	volatile char array[20000];

	for (size_t i = 0; i < sizeof(array); i++)
		array[i] = 1;
	hot();
	sink += array[1];
}

/* With @patience, it first waits that many seconds of CPU for the recorder to map the hole. */
FRAME void with_hole(long patience)
{
	char array[20000];
	char *page = array + (-(size_t)array & 4095);
	unsigned char present[3] = { 0 };

	madvise(page, 3 * 4096, MADV_DONTNEED);
	while (!(present[0] & present[1] & present[2] & 1) && clock() / CLOCKS_PER_SEC < patience)
		mincore(page, 3 * 4096, present);
	hot();
	sink++;
}

FRAME void recurse(int depth)
{
	volatile char padding[180];

	padding[0] = 1;
	if (depth > 1)
		recurse(depth - 1);
	else
		hot();
	sink += padding[0];
}

FRAME void handler(int number)
{
	hot();
	sink += number;
}

FRAME void interrupted(void)
{
	signal(SIGUSR1, handler);
	raise(SIGUSR1);
	sink++;
}

FRAME void on_alternate_stack(void)
{
	static char memory[1 << 17];
	stack_t stack = { .ss_sp = memory, .ss_size = sizeof(memory) };
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_ONSTACK };

	memset(memory, 1, sizeof(memory));
	sigaltstack(&stack, NULL);
	sigaction(SIGUSR1, &action, NULL);
	raise(SIGUSR1);
}

FRAME void coroutine(void)
{
	hot();
	exit(0);
}

FRAME void start_coroutine(void)
{
	static char memory[1 << 17];
	ucontext_t context;

	getcontext(&context);
	context.uc_stack = (stack_t){ .ss_sp = memory, .ss_size = sizeof(memory) };
	context.uc_link = NULL;
	makecontext(&context, coroutine, 0);
	setcontext(&context);
}

FRAME void *thread_body(void *unused)
{
	hot();
	return unused;
}

FRAME void ask_the_time(void)
{
	struct timespec now;

	while (spent_microseconds() < MICROSECONDS) {
		for (int i = 0; i < 5000; i++)
			clock_gettime(CLOCK_MONOTONIC, &now);
	}
}

FRAME void call_through_plt(void)
{
	while (spent_microseconds() < MICROSECONDS) {
		for (int i = 0; i < 50000; i++)
			sink += (long)pthread_getspecific(0);
	}
}

FRAME static int compare(const void *a, const void *b)
{
	hot();
	return a == b;
}

FRAME void through_libc(void)
{
	int numbers[] = { 2, 1 };

	qsort(numbers, 2, sizeof(numbers[0]), compare);
	sink += numbers[0];
}

FRAME __attribute__((noreturn)) void never_returns(void)
{
	hot();
	exit(0);
}

FRAME void ends_in_a_call(void)
{
	sink++;
	never_returns();
}

/* x86-64 code without unwind tables that calls its argument, keeping or trashing rbp. */
FRAME void through_generated_code(int with_frame)
{
	static const char framed[] = "\x55\x48\x89\xe5\xff\xd7\x5d\xc3";
	static const char bare[] = "\x55\x31\xed\xff\xd7\x5d\xc3\x90";
	void *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(code, with_frame ? framed : bare, sizeof(framed));
	((void (*)(void (*)(void)))code)(hot);
	sink++;
}

FRAME void through_library(const char *path)
{
	void (*enter)(void (*)(void)) =
		(void (*)(void (*)(void)))dlsym(dlopen(path, RTLD_NOW), "library_enter");

	enter(hot);
	sink++;
}

int main(int argc, char **argv)
{
	const char *scene = argc > 1 ? argv[1] : "";
	pthread_t thread;

	if (strcmp(scene, "array") == 0)
		with_array();
	else if (strcmp(scene, "hole") == 0)
		with_hole(strtol(argv[2], NULL, 10));
	else if (strcmp(scene, "alternate") == 0)
		on_alternate_stack();
	else if (strcmp(scene, "coroutine") == 0)
		start_coroutine();
	else if (strcmp(scene, "recursion") == 0)
		recurse(250);
	else if (strcmp(scene, "abyss") == 0)
		recurse(1000);
	else if (strcmp(scene, "signal") == 0)
		interrupted();
	else if (strcmp(scene, "thread") == 0)
		sink += pthread_create(&thread, NULL, thread_body, NULL) ||
			pthread_join(thread, NULL);
	else if (strcmp(scene, "vdso") == 0)
		ask_the_time();
	else if (strcmp(scene, "plt") == 0)
		call_through_plt();
	else if (strcmp(scene, "libc") == 0)
		through_libc();
	else if (strcmp(scene, "noreturn") == 0)
		ends_in_a_call();
	else if (strcmp(scene, "generated") == 0 || strcmp(scene, "bare") == 0)
		through_generated_code(scene[0] == 'g');
	else if (strcmp(scene, "library") == 0)
		through_library(argv[2]);
	else
		hot();
	return sink == -1;
}
