#include "capture/priority.h"

#include <errno.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "format/event/target.h"

#define HIGHEST_NICE (-20)
/* From Linux 6.12 anyone may ask for a short slice, with which a thread runs soon after waking. */
#define SHORTEST_SLICE_NS (100 * NSEC_PER_USEC)

static bool set_schedule(const struct schedule *schedule)
{
	return syscall(SYS_sched_setattr, 0, schedule, 0) == 0;
}

static int nice_allowed_by_limit(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NICE, &limit);
	return 20 - (int)MIN(limit.rlim_cur, 40);
}

struct error *priority__raise(struct schedule *before, int realtime)
{
	struct schedule wanted;

	if (syscall(SYS_sched_getattr, 0, before, sizeof(*before), 0))
		before->size = 0;
	if (realtime && sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK,
					   &(struct sched_param){ .sched_priority = realtime }))
		return error__remedy(
			error__system(errno, "cannot take real-time priority %d", realtime),
			"it runs from 1 to 99, and needs root or 'ulimit -r'");
	if (realtime || !before->size || before->policy != SCHED_OTHER)
		return NULL;
	wanted = *before;
	wanted.runtime = SHORTEST_SLICE_NS;
	wanted.nice = HIGHEST_NICE;
	if (!set_schedule(&wanted)) {
		wanted.nice = MIN(before->nice, nice_allowed_by_limit());
		set_schedule(&wanted);
	}
	return NULL;
}

struct error *thread_keep_on_cpus(int tid, const int_vec *cpus)
{
	cpu_set_t set[MOST_CPUS / CPU_SETSIZE] = { 0 };

	vec_for_each(cpu, cpus)
		CPU_SET_S(*cpu, sizeof(set), set);
	return sched_setaffinity(tid, sizeof(set), set) ?
		       error__system(errno, "cannot pin %s to CPU %d", tid ? "the command" : "perf",
				     cpus->items[0]) :
		       NULL;
}

void priority__restore(struct schedule *before)
{
	/* The slice that was read may have been the default, which only 0 brings back. */
	if (before->policy == SCHED_OTHER)
		before->runtime = 0;
	if (before->size)
		set_schedule(before);
	before->size = 0;
}

void priority__give_up_in_helper(void)
{
	id_t thread = (id_t)syscall(SYS_gettid);

	if (thread != (id_t)getpid() && getpriority(PRIO_PROCESS, thread) < 0)
		setpriority(PRIO_PROCESS, thread, 0);
}
