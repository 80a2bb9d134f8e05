/*
 * Preloaded, it makes the timer fire 100 us of real time after each return from SIGPROF's handler.
 * CPU timers fire only on the kernel's tick, which is too seldom to catch the VM at each
 * instruction.
 */
#include <dlfcn.h>
#include <signal.h>
#include <time.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static const struct itimerspec soon = { .it_value.tv_nsec = 100000 };
static __typeof__(timer_settime) *set_time;
static timer_t hurried;
static void (*handler)(int, siginfo_t *, void *);

int timer_create(clockid_t clock, struct sigevent *event, timer_t *timer)
{
	set_time = REAL(timer_settime);
	return REAL(timer_create)(CLOCK_MONOTONIC, event, timer);
}

int timer_settime(timer_t timer, int flags, const struct itimerspec *times, struct itimerspec *old)
{
	hurried = timer;
	return set_time(timer, flags, &soon, old);
}

static void handle_and_rearm(int number, siginfo_t *info, void *context)
{
	handler(number, info, context);
	set_time(hurried, 0, &soon, NULL);
}

int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
	struct sigaction wrapped;
	int result;

	if (number == SIGPROF && action && action->sa_flags & SA_SIGINFO) {
		handler = action->sa_sigaction;
		wrapped = *action;
		wrapped.sa_sigaction = handle_and_rearm;
		action = &wrapped;
	}
	result = REAL(sigaction)(number, action, old);
	if (!result && old && old->sa_sigaction == handle_and_rearm)
		old->sa_sigaction = handler;
	return result;
}
