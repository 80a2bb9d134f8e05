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
static __typeof__(pthread_create) *next_pthread_create;

struct thread_start {
	void *(*function)(void *argument);
	void *argument;
};

static __attribute__((noinline)) struct thread_start enter_thread(struct thread_start *start)
{
	struct thread_start copy = *start;
	int saved_errno = errno;

	free(start);
	channel__note_ids();
	allocates_for_helper = true;
	snapshot__note_thread();
	allocates_for_helper = false;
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

/* As early as can be, since a search ends the program's dlerror() and waits for its dlopen(). */
static void find_pthread_create(void)
{
	if (!next_pthread_create)
		next_pthread_create = dlsym(RTLD_NEXT, "pthread_create");
}

INTERPOSED int pthread_create(pthread_t *newthread, const pthread_attr_t *attr,
			      void *(*start_routine)(void *), void *arg)
{
	struct thread_start *start;
	int code;

	find_pthread_create();
	allocates_for_helper = true;
	start = follows_threads ? malloc(sizeof(*start)) : NULL;
	allocates_for_helper = false;
	if (!start)
		return next_pthread_create(newthread, attr, start_routine, arg);
	*start = (struct thread_start){ start_routine, arg };
	code = next_pthread_create(newthread, attr, run_thread, start);
	if (code)
		free(start);
	return code;
}

static void in_child(void)
{
	int saved_errno = errno;

	channel__note_ids();
	python__note_fork();
	ticks__note_fork();
	if (channel__is_open())
		ticks__start();
	else
		follows_threads = false;
	errno = saved_errno;
}

static void follow_process(void)
{
	const struct helper_settings *settings = &channel->settings;
	bool is_python = settings->reads_python && python__find();

	children__choose(channel__helper_path(),
			 is_python && !settings->heap_interval ? HEIRS_PYTHONS : HEIRS_ALL);
	if (!is_python && !settings->heap_interval)
		return;
	snapshot__note_main_thread();
	follows_threads =
		(is_python && settings->tick_ns && ticks__prepare()) || settings->heap_interval;
	channel__note_ids();
	pthread_atfork(NULL, NULL, in_child);
	ticks__start();
}

static __attribute__((constructor(HELPER_START_ORDER))) void start_process(void)
{
	int saved_errno = errno;

	find_pthread_create();
	if (channel__connect() && channel__is_open())
		follow_process();
	else
		children__choose(channel__helper_path(), HEIRS_NONE);
	errno = saved_errno;
}
