/* How the host's counters differ from what the kernel's generic interface says. */
#pragma once

#include "arch/metrics.h"
#include "base/error.h"

/* Bits. */
enum memory_kind {
	MEMORY_LOADS = 1,
	MEMORY_STORES = 2,
	MEMORY_BOTH = MEMORY_LOADS | MEMORY_STORES,
};

struct memory_request {
	u32 least_latency;  /* in cycles, of the loads to sample; 0 for the usual */
	bool one_privilege; /* only user space or only the kernel */
};

struct memory_event {
	const char *tag; /* its name for perf mem */
	enum memory_kind kind;
	char *text; /* for -e */
};

typedef VEC(struct memory_event) memory_events;

typedef VEC(struct core_pmu) core_pmus;

struct own_event_name {
	const char *generic, *own;
};

/* Any member may be NULL. */
struct event_quirks {
	/* What sysfs calls the generic events. The first that exists is meant. Ends with NULLs. */
	const struct own_event_name *own_names;
	/* The kernel counts top-down events only in a group that this event leads. */
	const char *group_leader;
	/* For the vendor's event files: the term that sets an extra register, or NULL. */
	const char *(*register_term)(u64 index);
	/* Likewise: turns a made-up code into the one that the kernel takes. */
	void (*correct_code)(const char *name, u64 *code, u64 *umask);
	/* If it adds none, it may say why. */
	struct error *(*add_memory_events)(memory_events *events, const core_pmus *cores,
					   const struct memory_request *request,
					   const char **why_none);
};

extern const struct event_quirks arch_quirks;
