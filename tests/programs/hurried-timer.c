/*
 * Preloaded, it makes timers fire every 150 us of real time. CPU timers fire only on the kernel's
 * tick, which is too seldom to catch the VM at each of its instructions.
 */
#include <dlfcn.h>
#include <signal.h>
#include <time.h>

#define PERIOD_NS 150000

int timer_create(clockid_t clock, struct sigevent *event, timer_t *timer)
{
	__typeof__(timer_create) *real = dlsym(RTLD_NEXT, "timer_create");

	return real(CLOCK_MONOTONIC, event, timer);
}

int timer_settime(timer_t timer, int flags, const struct itimerspec *times, struct itimerspec *old)
{
	__typeof__(timer_settime) *real = dlsym(RTLD_NEXT, "timer_settime");
	const struct itimerspec hurried = { { 0, PERIOD_NS }, { 0, PERIOD_NS } };

	return real(timer, flags, times->it_value.tv_nsec ? &hurried : times, old);
}
