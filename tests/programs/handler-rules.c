/* Preloaded, it ends the process if the handler of SIGPROF allocates or takes a lock. */
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define BROKEN_RULE 77
#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);

/* The kernel blocks the signal while its handler runs, and nothing else here does. */
static void refuse_in_handler(void)
{
	sigset_t blocked;

	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	if (sigismember(&blocked, SIGPROF))
		_exit(BROKEN_RULE);
}

void *malloc(size_t size)
{
	refuse_in_handler();
	return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
	refuse_in_handler();
	return __libc_calloc(count, size);
}

void *realloc(void *old, size_t size)
{
	refuse_in_handler();
	return __libc_realloc(old, size);
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	refuse_in_handler();
	return REAL(mmap)(address, size, protection, flags, fd, offset);
}

int pthread_mutex_lock(pthread_mutex_t *mutex)
{
	refuse_in_handler();
	return REAL(pthread_mutex_lock)(mutex);
}

int dl_iterate_phdr(int (*callback)(struct dl_phdr_info *, size_t, void *), void *data)
{
	refuse_in_handler();
	return REAL(dl_iterate_phdr)(callback, data);
}
