#include "in-process/helper/ticks.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "format/abi/attr.h"
#include "in-process/helper/snapshot.h"

/* glibc cancels threads with it. Its handler, should it replace ours, ignores our signals. */
#define TICK_SIGNAL 32
#define KERNEL_SIGNAL_SET_SIZE 8
/* A signal that cannot be queued comes as SIGIO, which would end the program. */
#define LEAST_QUEUE 1024

/* As the kernel has it. Only the C library knows how to fill in the rest. */
struct kernel_action {
	void (*handler)(int number, siginfo_t *info, void *context);
	u64 rest[3];
};

static struct kernel_action earlier;
static bool is_prepared;
static pthread_key_t cleanup_key;
static size_t page_size;
/* The timer's mapping keeps it alive. A descriptor could be seen, closed or inherited. */
static PER_THREAD void *timer;

static void stop(void *unused)
{
	void *mapping = __atomic_exchange_n(&timer, NULL, __ATOMIC_RELAXED);

	if (mapping)
		syscall(SYS_munmap, mapping, page_size);
}

/* Returns false for a tick. Any other is the C library's own. */
static bool pass_on(siginfo_t *info, void *context)
{
	if (info->si_code == POLL_IN)
		return false;
	if ((uintptr_t)earlier.handler > (uintptr_t)SIG_IGN)
		earlier.handler(TICK_SIGNAL, info, context);
	return true;
}

/* If a sample takes longer than a tick, answering each would never let the program go on. */
static void drop_waiting_ticks(siginfo_t *info, void *context)
{
	const u64 set = 1ULL << (TICK_SIGNAL - 1);

	while (syscall(SYS_rt_sigtimedwait, &set, info, &(struct timespec){ 0 },
		       KERNEL_SIGNAL_SET_SIZE) == TICK_SIGNAL)
		pass_on(info, context);
}

static void take_sample(siginfo_t *info, void *context)
{
	struct helper_message *message = channel__begin(HELPER_TICK, snapshot__largest());
	u64 start = channel__now();

	if (message) {
		snapshot__add(message, context);
		channel__send(message);
		if (channel__now() - start > channel->settings.tick_ns / 2)
			drop_waiting_ticks(info, context);
	} else if (channel->is_closed) {
		stop(NULL);
	} else {
		channel->lost_ticks++;
	}
}

static void on_tick(int number, siginfo_t *info, void *context)
{
	int saved_errno = errno;

	if (!pass_on(info, context) && (!channel->is_paused || channel->is_closed))
		take_sample(info, context);
	errno = saved_errno;
}

static bool swap_action(int number, const struct kernel_action *wanted, struct kernel_action *was)
{
	return syscall(SYS_rt_sigaction, number, wanted, was, KERNEL_SIGNAL_SET_SIZE) == 0;
}

/* sigaction() refuses the signal, so the action is made for another one and moved over. */
static bool install_handler(void)
{
	struct sigaction action = { .sa_sigaction = on_tick,
				    .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK };
	struct kernel_action borrowed, made;

	sigfillset(&action.sa_mask);
	return swap_action(SIGPWR, NULL, &borrowed) && sigaction(SIGPWR, &action, NULL) == 0 &&
	       swap_action(SIGPWR, &borrowed, &made) && swap_action(TICK_SIGNAL, &made, &earlier);
}

bool ticks__prepare(void)
{
	struct rlimit queue;

	page_size = (size_t)getpagesize();
	is_prepared = getrlimit(RLIMIT_SIGPENDING, &queue) == 0 && queue.rlim_cur >= LEAST_QUEUE &&
		      pthread_key_create(&cleanup_key, stop) == 0 && install_handler();
	channel->ticked_programs += is_prepared;
	return is_prepared;
}

static bool is_signal_blocked(void)
{
	u64 blocked = 0;

	syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &blocked, KERNEL_SIGNAL_SET_SIZE);
	return blocked >> (TICK_SIGNAL - 1) & 1;
}

/* It goes at exec, where the signal would end the next program. */
static int open_timer(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = ATTR_SIZE,
					.config = PERF_COUNT_SW_TASK_CLOCK,
					.sample_period = channel->settings.tick_ns,
					.disabled = 1,
					.exclude_kernel = 1,
					.exclude_hv = 1,
					.remove_on_exec = 1 };

	return (int)syscall(SYS_perf_event_open, &attr, 0L, -1L, -1L, PERF_FLAG_FD_CLOEXEC);
}

static bool map_timer(int fd)
{
	struct f_owner_ex owner = { F_OWNER_TID, (pid_t)syscall(SYS_gettid) };
	void *mapping;

	if (fcntl(fd, F_SETOWN_EX, &owner) || fcntl(fd, F_SETSIG, TICK_SIGNAL) ||
	    fcntl(fd, F_SETFL, O_ASYNC))
		return false;
	mapping = mmap(NULL, page_size, PROT_READ, MAP_SHARED, fd, 0);
	timer = mapping == MAP_FAILED ? NULL : mapping;
	return timer != NULL;
}

void ticks__start(void)
{
	struct helper_message *message;
	int fd;

	if (!is_prepared || channel->is_closed || is_signal_blocked())
		return;
	fd = open_timer();
	if (fd >= 0 && map_timer(fd) && pthread_setspecific(cleanup_key, timer) == 0 &&
	    (message = channel__begin(HELPER_TICKS_BEGIN, 0))) {
		channel__send(message);
		ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	} else {
		stop(NULL);
		channel->unticked_threads++;
	}
	if (fd >= 0)
		close(fd);
}

void ticks__note_fork(void)
{
	timer = NULL;
}
