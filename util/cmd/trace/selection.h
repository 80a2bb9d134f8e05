/* Which system calls and tracepoints -e asks for. All zeroes names none. */
#pragma once

#include "base/vec.h"

struct named_tracepoint {
	char *text;   /* as typed: it may have globs and terms */
	char *filter; /* or NULL */
};

struct trace_selection {
	str_vec wanted, unwanted; /* globs of system calls; without any, all are contained */
	VEC(struct named_tracepoint) tracepoints;
	size_t latest_tracepoints; /* where those of the last -e begin */
};

bool trace_selection__contains(const struct trace_selection *selection, const char *name);
bool trace_selection__excludes(const struct trace_selection *selection, const char *name);
void trace_selection__free(struct trace_selection *selection);

/* Of the system calls. */
static inline bool trace_selection__is_everything(const struct trace_selection *selection)
{
	return !selection->wanted.len && !selection->unwanted.len;
}
