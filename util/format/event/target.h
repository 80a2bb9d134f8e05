/* Which threads and CPUs are measured. */
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include "cli/options.h"

#define MOST_CPUS 16384

/* Both are -1 for whatever runs on a CPU. */
struct target_thread {
	int pid;
	int tid;
};

struct target {
	/* As the user gave them. */
	int_vec pids;
	int_vec tids;
	const char *user;    /* -u: a name or a number */
	bool all_cpus;	     /* -a */
	int_vec chosen_cpus; /* -C */
	bool per_thread;     /* sampled events follow their threads, each with a buffer */
	int_vec pinned_cpus; /* the command is kept on these, so no others are watched */
	enum tristate
		children; /* --children-too; unset, children that are left out get a warning */

	/* Filled by target__resolve(). */
	VEC(struct target_thread) threads;
	int_vec cpus;
	int_vec descendants; /* of @pids, with --children-too */
};

// clang-format off
#define OPTION_CHILDREN_TOO(target) \
	OPT_TRISTATE(0, "children-too", &(target)->children, "with -p, also the children that run already, and theirs")
// clang-format on

/* Whether it names running tasks, rather than a command that we start. */
static inline bool target__is_attached(const struct target *target)
{
	return target->pids.len || target->tids.len || target->user;
}

/* Whether it is everything that runs on some CPUs. Naming tasks overrides that. */
static inline bool target__is_cpu_wide(const struct target *target)
{
	return (target->all_cpus || target->chosen_cpus.len) && !target__is_attached(target);
}

/* Whether it is the command that we start, whose exec can then enable the events. */
static inline bool target__is_workload(const struct target *target)
{
	return !target__is_attached(target) && !target__is_cpu_wide(target);
}

/* Warns of options that override one another, and drops the overridden. Call it after parsing. */
void target__settle(struct target *target);
/* Lists the threads, @workload_pid's if it names none, and the CPUs. It may be called again. */
struct error *target__resolve(struct target *target, int workload_pid) __must_check;
/* How many threads of the named processes have started since target__resolve(). */
size_t target__count_new_threads(const struct target *target);
void target__free(struct target *target);

/* The callback for -C, whose target is chosen_cpus. For -G see event/cgroup.h. */
struct error *option_cpu_list(void *cpus, const char *argument);

struct error *cpus_online(int_vec *cpus) __must_check;
/* Appends the ids of all processes. */
void running_processes(int_vec *pids);
/* Appends the ids of a process's threads; none if it is gone. */
void process_threads(int pid, int_vec *tids);
/* A number from /proc/TID/status, such as "Tgid"; -1 if the thread is gone. */
int thread_status_number(int tid, const char *field);
