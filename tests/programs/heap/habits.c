/* What real programs do, and a preloaded helper could get wrong. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define SITE __attribute__((noipa))
#define BLOCK 100000
#define THREADS 4

static void *volatile kept;
static pid_t ended;

static SITE void *leak(void)
{
	return kept = malloc(BLOCK);
}

static SITE void *borrow(void)
{
	return kept = malloc(BLOCK);
}

static SITE void fail_to_grow(void *memory)
{
	if (realloc(memory, 1UL << 60) || errno != ENOMEM)
		abort();
}

/* Without caches of their own, threads get the addresses that the others have just left. */
static SITE void *move_about(void *unused)
{
	for (int i = 0; i < 2000; i++) {
		void *memory = kept = malloc(2000);

		kept = memory = realloc(memory, 9000);
		free(memory);
	}
	return unused;
}

static void *borrow_after_a_line(void *unused)
{
	ended = gettid();
	read(0, &(char){ 0 }, 1);
	return borrow();
}

static void in_child(void (*function)(void))
{
	if (!fork()) {
		function();
		_exit(0);
	}
	wait(NULL);
}

static void leak_once(void)
{
	leak();
}

/* As dash does. */
static void allocate_in_vfork(void)
{
	if (!vfork()) {
		free(borrow());
		_exit(0);
	}
	wait(NULL);
	leak();
	dprintf(1, "%d\n", getpid());
}

static SITE void on_other_stack(int unused)
{
	kept = leak();
}

static void use_other_stacks(void)
{
	static char signal_stack[32 << 10], fiber_stack[8 << 10];
	static ucontext_t fiber, back;

	sigaltstack(&(stack_t){ signal_stack, 0, sizeof(signal_stack) }, NULL);
	sigaction(SIGUSR1,
		  &(struct sigaction){ .sa_handler = on_other_stack, .sa_flags = SA_ONSTACK },
		  NULL);
	raise(SIGUSR1);
	getcontext(&fiber);
	fiber.uc_stack = (stack_t){ fiber_stack, 0, sizeof(fiber_stack) };
	fiber.uc_link = &back;
	makecontext(&fiber, (void (*)(void))on_other_stack, 1, 0);
	swapcontext(&back, &fiber);
}

static SITE void descend(int depth)
{
	volatile char room[1000] = "";

	if (depth)
		descend(depth - 1);
	else
		leak();
	room[0]++;
}

int main(int argc, char **argv)
{
	const char *part = argv[1];
	pthread_t threads[THREADS];
	void *borrowed;

	if (!strcmp(part, "failed-realloc")) {
		borrowed = borrow();
		fail_to_grow(leak());
		fail_to_grow(borrowed);
		free(borrowed);
	} else if (!strcmp(part, "moves")) {
		for (int i = 0; i < THREADS; i++)
			pthread_create(&threads[i], NULL, move_about, NULL);
		for (int i = 0; i < THREADS; i++)
			pthread_join(threads[i], NULL);
	} else if (!strcmp(part, "failed-munmap")) {
		char *pages = mmap(NULL, 1 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		return !munmap(pages + 1, BLOCK) || !munmap(pages, 0);
	} else if (!strcmp(part, "prefork")) {
		free(borrow());
		for (int i = 0; i < 400; i++)
			in_child(leak_once);
	} else if (!strcmp(part, "vfork")) {
		in_child(allocate_in_vfork);
	} else if (!strcmp(part, "container")) {
		if (unshare(CLONE_NEWUSER | CLONE_NEWPID))
			return 77;
		in_child(leak_once);
		leak();
		dprintf(1, "%d\n", getpid());
	} else if (!strcmp(part, "stacks")) {
		use_other_stacks();
		descend(1000);
	} else if (!strcmp(part, "thread-ends")) {
		pthread_create(threads, NULL, borrow_after_a_line, NULL);
		write(1, "\n", 1);
		pthread_join(threads[0], &borrowed);
		/* A join returns before the kernel has told of the thread's end. */
		while (tgkill(getpid(), ended, 0) == 0)
			sched_yield();
		free(borrowed);
	}
	return 0;
}
