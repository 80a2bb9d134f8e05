/* Why an event cannot be opened, and what would lift that. Only our own process is probed. */
#pragma once

#include "format/event/evsel.h"
#include "format/event/target.h"

/* The values of kernel.perf_event_paranoid that each thing needs, at most. */
enum paranoid_level {
	PARANOID_RAW_TRACEPOINTS = -1,
	PARANOID_WHOLE_CPUS = 0,
	PARANOID_KERNEL = 1,
	PARANOID_USER_SPACE = 2,
};

struct privileges {
	bool has_perf_events; /* the kernel was built with them */
	int paranoid_level;
	bool perfmon;	   /* CAP_PERFMON or CAP_SYS_ADMIN, outside any user namespace */
	bool admin;	   /* CAP_SYS_ADMIN, likewise */
	bool locks_memory; /* CAP_IPC_LOCK, likewise */
	bool seccomp;	   /* system calls pass through a filter */
};

struct privileges privileges_of_self(void);
/* NULL if the paranoid level or a capability allows what needs @level; else the reason and cure. */
struct error *privileges__check(const struct privileges *privileges, enum paranoid_level level)
	__must_check;

/* NULL if the kernel drives the CPU's counters; else the reason and cure. */
struct error *diagnose_missing_pmu(void) __must_check;
/* The reason and cure alone, for an open that failed with the errno value @code. */
struct error *diagnose_blocker(const struct evsel *evsel, const struct target *target,
			       int code) ERROR_RESULT;
/* The same after "cannot open the event 'NAME'". */
struct error *diagnose_open_failure(struct evsel *evsel, const struct target *target,
				    int code) ERROR_RESULT;
