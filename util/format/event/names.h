/* The names of the kernel's generic events. */
#pragma once

#include "base/vec.h"
#include "format/abi/attr.h"

/* Events that perf measures itself, without the kernel. */
enum tool_event {
	TOOL_NONE,
	TOOL_DURATION_TIME,
	TOOL_USER_TIME,
	TOOL_SYSTEM_TIME
};

struct named_event {
	const char *name;
	const char *alias; /* or NULL */
	u32 type;
	u64 config;
};

/* Ends with a NULL name. */
extern const struct named_event named_events[];

/* By enum tool_event. */
extern const char *const tool_event_names[TOOL_SYSTEM_TIME + 1];

/* Sets the type and config of a hardware, software, cache or raw event. Ignores case. */
bool generic_event_parse(const char *name, struct perf_event_attr *attr);
enum tool_event tool_event_parse(const char *name);
/* Appends the usual name of every cache event. */
void cache_event_names(str_vec *names);
/* Appends those, and the names of hardware, software and tool events. */
void generic_event_names(str_vec *names);

/* The name, with modifiers, of an event that a file leaves unnamed. To be freed. */
char *event_name_from_attr(const struct perf_event_attr *attr);
