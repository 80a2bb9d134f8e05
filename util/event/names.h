/* The names of the kernel's generic events. */
#pragma once

#include "abi/attr.h"

struct named_event {
	const char *name;
	const char *alias; /* or NULL */
	u32 type;
	u64 config;
};

/* Ends with a NULL name. */
extern const struct named_event named_events[];

/* The name, with modifiers, of an event that a file leaves unnamed. To be freed. */
char *event_name_from_attr(const struct perf_event_attr *attr);
