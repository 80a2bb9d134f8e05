/* struct perf_event_attr as files hold it. */
#pragma once

#include "base/strbuf.h"
#include "format/abi/perf-event.h"

/* perf 6.1 refuses a file with a larger attr. */
#define ATTR_SIZE 128

/* Appends ATTR_SIZE bytes. */
void attr__store(const struct perf_event_attr *attr, struct strbuf *out);
/* Calls @visit with the name and text of each field that is not zero, in upstream's order. */
void attr__describe(const struct perf_event_attr *attr,
		    void (*visit)(void *context, const char *name, const char *value),
		    void *context);
