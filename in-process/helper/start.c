/* The helper is preloaded into a command. This starts it in each process and thread. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "in-process/helper/children.h"
#include "in-process/helper/python.h"
#include "in-process/helper/snapshot.h"
#include "in-process/helper/ticks.h"

static bool follows_threads;

struct thread_start {
	void *(*function)(void *argument);
	void *argument;
};

static __attribute__((noinline)) struct thread_start enter_thread(struct thread_start *start)
{
	struct thread_start copy = *start;
	int saved_errno = errno;

	free(start);
	snapshot__note_thread();
	ticks__start();
	errno = saved_errno;
	return copy;
}

/* Its last call is a jump, so no stack shows it. */
static void *run_thread(void *argument)
{
	struct thread_start start = enter_thread(argument);

	return start.function(start.argument);
}

INTERPOSED int pthread_create(pthread_t *newthread, const pthread_attr_t *attr,
			      void *(*start_routine)(void *), void *arg)
{
	static __typeof__(pthread_create) *next;
	struct thread_start *start = follows_threads ? malloc(sizeof(*start)) : NULL;
	int code;

	if (!next)
		next = dlsym(RTLD_NEXT, "pthread_create");
	if (!start)
		return next(newthread, attr, start_routine, arg);
	*start = (struct thread_start){ start_routine, arg };
	code = next(newthread, attr, run_thread, start);
	if (code)
		free(start);
	return code;
}

/* In a new pid namespace, the child's ids would mean nothing to the recorder. */
static void in_child(void)
{
	int saved_errno = errno;

	channel__note_fork();
	python__note_fork();
	ticks__note_fork();
	follows_threads &= getppid() != 0;
	if (follows_threads)
		ticks__start();
	errno = saved_errno;
}

static __attribute__((constructor)) void start_process(void)
{
	int saved_errno = errno;
	Dl_info self;

	if (!dladdr(start_process, &self))
		return;
	if (!channel__open(self.dli_fname)) {
		children__choose(self.dli_fname, HEIRS_NONE);
	} else if (!python__find()) {
		children__choose(self.dli_fname, HEIRS_ALL);
	} else {
		children__choose(self.dli_fname, HEIRS_PYTHONS);
		snapshot__note_main_thread();
		follows_threads = ticks__prepare();
		pthread_atfork(NULL, NULL, in_child);
		ticks__start();
	}
	errno = saved_errno;
}
