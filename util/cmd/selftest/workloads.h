/* Small programs with a known profile, for "perf test -w". */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"

/* @words are the workload's own arguments, and end with NULL. */
struct error *workload_run_builtin(const char *name, char **words) __must_check;
void workload_list_builtins(struct strbuf *out);
