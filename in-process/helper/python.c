#include "in-process/helper/python.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "arch/isa.h"
#include "model/runtime/python/walker.h"

#define KNOWN_PAGES 32
#define TOLD_BITS 13
#define KERNEL_SIGNAL_SET_SIZE 8

static struct python_process process;
static void *(*state_of_this_thread)(void);
static atomic_ullong told[1 << TOLD_BITS];

/* It lasts for one walk, in which the thread itself unmaps nothing. */
struct python_reader {
	u64 pages[KNOWN_PAGES];
};

static const void *at(u64 address)
{
	return (const void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): read as data
}

/* The kernel copies the set before it refuses the operation, and no other call is as cheap. */
static bool is_readable(struct python_reader *reader, u64 page)
{
	u64 *known = &reader->pages[(page ^ page >> 5) % KNOWN_PAGES];

	if (!page)
		return false;
	if (*known == page)
		return true;
	syscall(SYS_rt_sigprocmask, -1L, page * SMALLEST_PAGE, NULL, KERNEL_SIGNAL_SET_SIZE);
	*known = errno == EINVAL ? page : 0;
	return *known != 0;
}

static inline bool python_reader__copy(struct python_reader *reader, u64 address, void *to,
				       u64 size)
{
	if (address + size < address)
		return false;
	for (u64 page = address / SMALLEST_PAGE; page * SMALLEST_PAGE < address + size; page++) {
		if (!is_readable(reader, page))
			return false;
	}
	memcpy(to, at(address), size);
	return true;
}

static inline void python_reader__expect(struct python_reader *reader, u64 address, u64 size)
{
}

static inline bool python_reader__is_news(struct python_reader *reader, u64 key)
{
	atomic_ullong *slot = &told[key >> (64 - TOLD_BITS)];

	if (atomic_load_explicit(slot, memory_order_relaxed) == key)
		return false;
	atomic_store_explicit(slot, key, memory_order_relaxed);
	return true;
}

static u64 find_symbol(struct python_symbols *symbols, const char *name)
{
	return (uintptr_t)dlsym(RTLD_DEFAULT, name);
}

static const void *bytes_at(struct python_symbols *symbols, u64 address, size_t size)
{
	return at(address);
}

bool python__find(void)
{
	struct python_symbols symbols = { find_symbol, bytes_at };

	if (python_process__describe(&process, &symbols) == PYTHON_KNOWN)
		state_of_this_thread = dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState");
	/* Or the program's own next dlerror() would tell of our searches. */
	dlerror();
	return python__is_found();
}

bool python__is_found(void)
{
	return state_of_this_thread != NULL;
}

/* The recorder knows code by its process. */
void python__note_fork(void)
{
	if (python__is_found())
		memset(told, 0, sizeof(told));
}

size_t python__walk(struct python_walk *walk)
{
	u64 thread = python__is_found() ? (uintptr_t)state_of_this_thread() : 0;
	struct python_reader reader = { 0 };

	if (!thread)
		return 0;
	walk->process = process;
	walk->sample_time = 0;
	python_walk__begin(walk, &reader, thread);
	while (python_walk__step(walk, &reader))
		continue;
	return PYTHON_WALK_HEADER_SIZE + walk->used;
}
