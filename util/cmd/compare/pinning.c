#include "cmd/compare/pinning.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/priority.h"
#include "format/abi/perf-event.h"
#include "format/event/target.h"

/* The clocks are switched one by one, so they differ a little. */
#define MOST_TIME_ELSEWHERE 0.01
#define LEAST_NOTED_NS NSEC_PER_MSEC

static struct error *add_clock(struct pinning *pinning, int pid, int cpu)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = sizeof(attr),
					.config = PERF_COUNT_SW_DUMMY,
					.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
					.disabled = 1,
					.enable_on_exec = 1,
					.inherit = 1,
					.exclude_kernel = 1,
					.exclude_hv = 1 };
	int fd = (int)syscall(SYS_perf_event_open, &attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return error__system(errno, "cannot measure the command's time on its CPUs");
	vec_push(&pinning->clocks, fd);
	return NULL;
}

struct error *pinning__start(struct pinning *pinning, int pid, const int_vec *cpus)
{
	if (!cpus->len)
		return NULL;
	TRY(add_clock(pinning, pid, -1));
	vec_for_each(cpu, cpus)
		TRY(add_clock(pinning, pid, *cpu));
	return thread_keep_on_cpus(pid, cpus);
}

static double running_ns(int clock)
{
	u64 count_and_time[2] = { 0 };

	return read(clock, count_and_time, sizeof(count_and_time)) > 0 ? (double)count_and_time[1] :
									 0;
}

struct error *pinning__check(const struct pinning *pinning)
{
	double all = pinning->clocks.len ? running_ns(pinning->clocks.items[0]) : 0,
	       elsewhere = all;

	for (size_t i = 1; i < pinning->clocks.len; i++)
		elsewhere -= running_ns(pinning->clocks.items[i]);
	if (elsewhere < LEAST_NOTED_NS || elsewhere <= MOST_TIME_ELSEWHERE * all)
		return NULL;
	return error__remedy(error__new("it moved itself to other CPUs for %.0f%% of its time",
					100 * elsewhere / all),
			     "a duet chooses the CPUs, so leave out taskset and the like");
}

void pinning__free(struct pinning *pinning)
{
	vec_for_each(clock, &pinning->clocks)
		close(*clock);
	vec_free(&pinning->clocks);
}
