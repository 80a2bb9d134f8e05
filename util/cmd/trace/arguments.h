/* The text of a call's arguments and of its result. Its signature must be loaded. */
#pragma once

#include "cmd/trace/tracees.h"

/* Appends "fd: 3, count: 10". As upstream does, it leaves out zeroes that have no meaning. */
void call__add_arguments(const struct call *call, const struct tracees *tracees,
			 struct strbuf *out);
/* @call is NULL if the entry was not seen. */
void syscall__add_result(const struct syscall *syscall, const struct call *call, s64 result,
			 const struct tracees *tracees, struct strbuf *out);
