#include "in-process/helper/snapshot.h"

#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "context.h"
#include "in-process/helper/python.h"

/* The kernel maps nothing this close below the main stack's limit, whatever that is. */
#define SURE_MAIN_STACK_SIZE (64ULL << 20)
/* The start-up code's own frames lie below the arguments by less than this. */
#define ABOVE_FIRST_FRAME 64

/* All from a stack pointer in this range up to its end is mapped. */
static PER_THREAD u64 stack_start, stack_end;

extern void *__libc_stack_end; // NOLINT(bugprone-reserved-identifier): the C library's

void snapshot__note_main_thread(void)
{
	stack_end = ALIGN_UP((uintptr_t)__libc_stack_end + ABOVE_FIRST_FRAME, sizeof(u64));
	stack_start = stack_end - SURE_MAIN_STACK_SIZE;
}

void snapshot__note_thread(void)
{
	pthread_attr_t attributes;
	size_t size;
	void *start;

	if (pthread_getattr_np(pthread_self(), &attributes))
		return;
	if (pthread_attr_getstack(&attributes, &start, &size) == 0) {
		stack_start = (uintptr_t)start;
		/* Above our own frame are only the C library's, and then thread-local data. */
		stack_end = MIN(stack_start + size, (uintptr_t)&attributes + SMALLEST_PAGE / 4);
	}
	pthread_attr_destroy(&attributes);
}

size_t snapshot__largest(void)
{
	return sizeof(struct helper_snapshot) + channel->settings.stack_size +
	       (python__is_found() ? sizeof(struct python_walk) : 0);
}

/* A fiber or a signal handler may run on a stack whose end only the kernel knows. */
static size_t copy_stack(pid_t tid, u64 stack_pointer, void *to, size_t most)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): a register */
	struct iovec from = { (void *)(uintptr_t)stack_pointer, most };
	long copied;

	if (stack_pointer >= stack_start && stack_pointer < stack_end) {
		from.iov_len = MIN(most, stack_end - stack_pointer);
		memcpy(to, from.iov_base, from.iov_len);
		return from.iov_len;
	}
	copied = syscall(SYS_process_vm_readv, tid, &(struct iovec){ to, most }, 1L, &from, 1L, 0L);
	return copied < 0 ? 0 : (size_t)copied;
}

void snapshot__add(struct helper_message *message, const ucontext_t *context)
{
	struct helper_snapshot *snapshot = message__end(message);
	u32 most = channel->settings.stack_size;
	u64 stack_pointer = context__registers(context, snapshot->registers);
	size_t copied = copy_stack(message->tid, stack_pointer, snapshot + 1, most);

	snapshot->cpu = sched_getcpu();
	snapshot->is_stack_cut = copied == most;
	snapshot->stack_size = (u32)(copied / sizeof(u64) * sizeof(u64));
	message->size += (u32)sizeof(*snapshot) + snapshot->stack_size;
	snapshot->python_size = (u32)python__walk(message__end(message));
	message->size += snapshot->python_size;
}
