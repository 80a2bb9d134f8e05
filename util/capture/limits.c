#include "capture/limits.h"

#include "base/file.h"
#include "capture/diagnose.h"

#define SPARE_DESCRIPTORS 16

/* Returns whether it was lower. */
static bool raise_limit(int resource, struct rlimit *before)
{
	return getrlimit(resource, before) == 0 && before->rlim_cur < before->rlim_max &&
	       setrlimit(resource, &(struct rlimit){ before->rlim_max, before->rlim_max }) == 0;
}

void limits__raise(struct raised_limits *limits)
{
	limits->are_raised = raise_limit(RLIMIT_NOFILE, &limits->descriptors);
	limits->are_raised |= raise_limit(RLIMIT_MEMLOCK, &limits->locked_memory);
}

void limits__restore(struct raised_limits *limits)
{
	if (!limits->are_raised)
		return;
	setrlimit(RLIMIT_NOFILE, &limits->descriptors);
	setrlimit(RLIMIT_MEMLOCK, &limits->locked_memory);
	limits->are_raised = false;
}

static u64 hard_limit(int resource)
{
	struct rlimit limit = { 0 };

	getrlimit(resource, &limit);
	return limit.rlim_max == RLIM_INFINITY ? ~0ULL : limit.rlim_max;
}

bool limits__leave_spare_descriptors(size_t taken)
{
	return taken + SPARE_DESCRIPTORS <= hard_limit(RLIMIT_NOFILE);
}

static u64 allowance_for_each_cpu(void)
{
	s64 usual = 512 + (getpagesize() >> 10);
	s64 kibibytes = file_read_number(usual, "/proc/sys/kernel/perf_event_mlock_kb");

	return (u64)MAX(kibibytes, 0) << 10;
}

/* As in perf_mmap(): what goes beyond the user's allowance counts against the process's limit. */
u64 lockable_bytes(size_t nr_online, u32 nr_rivals)
{
	struct privileges privileges = privileges_of_self();
	u64 limit = hard_limit(RLIMIT_MEMLOCK), allowance = allowance_for_each_cpu() * nr_online;

	if (limit == ~0ULL || privileges.locks_memory || privileges.paranoid_level < 0)
		return ~0ULL;
	return nr_rivals ? MAX(allowance / (nr_rivals + 1), limit) : allowance + limit;
}

void lockable_bytes__explain(struct strbuf *text)
{
	strbuf__addf(
		text,
		"kernel.perf_event_mlock_kb lets you lock %llu KiB for each CPU, and 'ulimit -l' "
		"%llu KiB more",
		allowance_for_each_cpu() >> 10, hard_limit(RLIMIT_MEMLOCK) >> 10);
}
