/* Option callbacks whose target is a struct trace_selection. */
#pragma once

#include "base/error.h"

/* -e: system calls and tracepoints in one list. */
struct error *option_traced_events(void *selection, const char *argument);
/* --filter, for the tracepoints of the last -e. */
struct error *option_traced_filter(void *selection, const char *argument);
