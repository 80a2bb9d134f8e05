#include "in-process/lua/ticker.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/clock.h"
#include "in-process/lua/signal-safe.h"

#define TOLERATED_LAG_NS (100 * NSEC_PER_MSEC)
#define LONGEST_WAIT_NS (500 * NSEC_PER_MSEC)

static struct {
	atomic_bool is_running;
	atomic_int ticking_thread; /* its id while it is in the handler, or 0 */
	tick_function *tick;
	void *data;
	timer_t timer;
	pid_t thread;
	u64 interval_ns, started_at;
	_Atomic u64 nr_intervals; /* that signals have accounted for */
	u64 nr_passed_on;	  /* of those, to the function */
	bool has_ended, was_blocked;
	struct sigaction previous;
} ticker;

static struct timespec to_timespec(u64 ns)
{
	return (struct timespec){ (time_t)(ns / NSEC_PER_SEC), (long)(ns % NSEC_PER_SEC) };
}

static void pass_on(int number, siginfo_t *info, void *context)
{
	const struct sigaction *previous = &ticker.previous;

	if (previous->sa_handler == SIG_DFL || previous->sa_handler == SIG_IGN)
		return;
	if (previous->sa_flags & SA_SIGINFO)
		previous->sa_sigaction(number, info, context);
	else
		previous->sa_handler(number);
}

static bool is_ours(const siginfo_t *info)
{
	return info->si_code == SI_TIMER && info->si_value.sival_ptr == &ticker;
}

/* Otherwise a tick that takes longer than the interval would keep the program from running. */
static void drop_overdue_tick(void *context)
{
	siginfo_t info;

	if (!take_pending_signal(SIGPROF, &info))
		return;
	if (is_ours(&info))
		ticker.nr_intervals += 1 + (u64)info.si_overrun;
	else
		pass_on(SIGPROF, &info, context);
}

static void handle_signal(int number, siginfo_t *info, void *context)
{
	int saved_errno = errno;

	if (!is_ours(info)) {
		pass_on(number, info, context);
		return;
	}
	/* ticker__stop() writes and reads these two in the opposite order. */
	atomic_store(&ticker.ticking_thread, gettid());
	ticker.nr_intervals += 1 + (u64)info->si_overrun;
	if (atomic_load(&ticker.is_running) && !ticker.has_ended) {
		u64 nr_new = ticker.nr_intervals - ticker.nr_passed_on;

		ticker.nr_passed_on += nr_new;
		ticker.has_ended = !ticker.tick(ticker.data, context, nr_new * ticker.interval_ns);
		if (ticker.has_ended)
			timer_settime(ticker.timer, 0, &(struct itimerspec){ 0 }, NULL);
		drop_overdue_tick(context);
	}
	atomic_store(&ticker.ticking_thread, 0);
	errno = saved_errno;
}

/* Returns whether it was blocked. */
static bool change_mask(int how)
{
	sigset_t set = signal_set_of(SIGPROF), before;

	pthread_sigmask(how, &set, &before);
	return sigismember(&before, SIGPROF);
}

/* Returns false if another handler has replaced ours; that one may later put ours back. */
static bool restore_handler(void)
{
	struct sigaction current;

	if (ticker.was_blocked && ticker.thread == gettid())
		change_mask(SIG_BLOCK);
	if (sigaction(SIGPROF, NULL, &current) || current.sa_sigaction != handle_signal)
		return false;
	/* Ignoring a signal discards it where it is pending, in every thread. */
	sigaction(SIGPROF, &(struct sigaction){ .sa_handler = SIG_IGN }, NULL);
	sigaction(SIGPROF, &ticker.previous, NULL);
	return true;
}

bool ticker__has_rival(void)
{
	struct itimerval timer;

	return getitimer(ITIMER_PROF, &timer) == 0 && timerisset(&timer.it_value);
}

u64 ticker__real_interval(u64 interval_ns)
{
	struct timespec kernel_tick = { 0 };

	clock_getres(CLOCK_MONOTONIC_COARSE, &kernel_tick);
	return MAX(interval_ns, (u64)kernel_tick.tv_nsec);
}

int ticker__start(u64 interval_ns, tick_function *tick, void *data)
{
	struct sigaction ours = { .sa_sigaction = handle_signal,
				  .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK };
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID,
				  .sigev_signo = SIGPROF,
				  .sigev_value.sival_ptr = &ticker,
				  ._sigev_un._tid = gettid() };
	/* Half an interval first rounds the number of samples to the nearest, instead of down. */
	struct itimerspec times = { to_timespec(interval_ns), to_timespec(interval_ns / 2) };
	struct sigaction previous;

	if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &ticker.timer))
		return errno;
	ticker.tick = tick;
	ticker.data = data;
	ticker.thread = gettid();
	ticker.interval_ns = interval_ns;
	ticker.nr_intervals = ticker.nr_passed_on = 0;
	ticker.has_ended = false;
	sigaction(SIGPROF, &ours, &previous);
	if (previous.sa_sigaction != handle_signal)
		ticker.previous = previous;
	/* Servers often start their threads with all signals blocked. */
	ticker.was_blocked = change_mask(SIG_UNBLOCK);
	ticker.started_at = clock_now_ns(CLOCK_THREAD_CPUTIME_ID);
	atomic_store(&ticker.is_running, true);
	timer_settime(ticker.timer, 0, &times, NULL);
	return 0;
}

static bool is_behind(void)
{
	u64 elapsed = clock_now_ns(CLOCK_THREAD_CPUTIME_ID) - ticker.started_at;

	return elapsed > (ticker.nr_intervals + 1) * ticker.interval_ns + TOLERATED_LAG_NS;
}

/*
 * The kernel looks at a CPU timer only when its own tick finds the thread running, which on a
 * crowded machine can take long. The signal then tells of all the intervals that it stands for.
 */
static bool has_missed_ticks(void)
{
	u64 deadline = monotonic_ns() + LONGEST_WAIT_NS, counted = ticker.nr_intervals;

	if (ticker.has_ended || ticker.thread != gettid() || !is_behind())
		return false;
	while (ticker.nr_intervals == counted && monotonic_ns() < deadline)
		continue;
	return is_behind();
}

bool ticker__stop(void)
{
	bool has_missed;

	atomic_store(&ticker.is_running, false);
	while (atomic_load(&ticker.ticking_thread))
		sched_yield();
	has_missed = has_missed_ticks();
	timer_delete(ticker.timer);
	return restore_handler() && !has_missed;
}

void ticker__forget(void)
{
	atomic_store(&ticker.is_running, false);
	atomic_store(&ticker.ticking_thread, 0);
	restore_handler();
}

bool ticker__is_interrupted(void)
{
	return atomic_load(&ticker.ticking_thread) == gettid();
}
