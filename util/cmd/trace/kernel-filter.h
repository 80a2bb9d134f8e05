/* Tracepoint filters, so that unwanted calls cost little. Each is to be freed, or NULL for none. */
#pragma once

#include "cmd/trace/syscalls.h"
#include "cmd/trace/trace-options.h"

/* Leaves out the threads of --filter-pids, and our own. */
char *kernel_filter__for_tasks(const struct trace_options *options);
/*
 * The same, and the calls that are neither selected nor needed. The kernel filters by number alone,
 * so excluding a call also drops the 32-bit one of that number: @hidden_compat is set to the names
 * of those.
 */
char *kernel_filter__for_calls(const struct trace_options *options,
			       const struct syscall_table *syscalls, bool follow_descriptors,
			       struct strbuf *hidden_compat);
