/* The names of the kernel's generic events. */
#pragma once

#include "base/vec.h"
#include "format/abi/attr.h"

/* Events that perf measures itself, without the kernel. */
enum tool_event {
	TOOL_NONE,
	TOOL_DURATION_TIME,
	TOOL_USER_TIME,
	TOOL_SYSTEM_TIME,
	/* The rest are facts of the machine and the target, which do not grow with time. */
	TOOL_CORE_WIDE,
	TOOL_HAS_PMEM,
	TOOL_NUM_CORES,
	TOOL_NUM_CPUS,
	TOOL_NUM_CPUS_ONLINE,
	TOOL_NUM_DIES,
	TOOL_NUM_PACKAGES,
	TOOL_SMT_ON,
	TOOL_TARGET_CPU,
	NR_TOOL_EVENTS
};

static inline bool tool_event__is_fact(enum tool_event tool)
{
	return tool > TOOL_SYSTEM_TIME;
}

/* The type that perf 7 stores for a tool event, whose id is then 0. */
#define UPSTREAM_TOOL_TYPE 0xfffffffe

struct named_event {
	const char *name;
	const char *alias; /* or NULL */
	u32 type;
	u64 config;
};

/* Ends with a NULL name. */
extern const struct named_event named_events[];

/* By enum tool_event. */
extern const char *const tool_event_names[NR_TOOL_EVENTS];

/* Sets the type and config of a hardware, software, cache or raw event. Ignores case. */
bool generic_event_parse(const char *name, struct perf_event_attr *attr);
enum tool_event tool_event_parse(const char *name);
/* Appends the usual name of every cache event. */
void cache_event_names(str_vec *names);
/* Appends those, and the names of hardware, software and tool events. */
void generic_event_names(str_vec *names);

/* The name, with modifiers, of an event that a file leaves unnamed. To be freed. */
char *event_name_from_attr(const struct perf_event_attr *attr);
