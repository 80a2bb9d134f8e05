/* Which threads and CPUs are measured. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

#define MOST_CPUS 16384

struct target_thread {
	int pid;
	int tid;
};

struct target {
	/* As the user gave them. */
	int_vec pids;
	int_vec tids;

	/* Filled by target__resolve(). */
	VEC(struct target_thread) threads;
	int_vec cpus;
};

/* Whether it names running tasks, rather than a command that we start. */
static inline bool target__is_attached(const struct target *target)
{
	return target->pids.len || target->tids.len;
}

/* Lists the threads, @workload_pid's if none were named, and the online CPUs. */
struct error *target__resolve(struct target *target, int workload_pid) __must_check;
void target__free(struct target *target);

struct error *cpus_online(int_vec *cpus) __must_check;
/* Appends the ids of a process's threads; none if it is gone. */
void process_threads(int pid, int_vec *tids);
/* A number from /proc/TID/status, such as "Tgid"; -1 if the thread is gone. */
int thread_status_number(int tid, const char *field);
