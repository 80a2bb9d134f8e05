/* The text of a call's arguments and of its result. Its signature must be loaded. */
#pragma once

#include "cmd/trace/tracees.h"

struct argument_style {
	const struct tracees *tracees; /* to name threads by */
	bool has_names; /* without them zeroes are shown too, so that each value keeps its place */
};

/* For any kind but VALUE_CONSTANTS. @text is NULL if it is not known. */
void parameter__add_value(const struct parameter *parameter, u64 value, const char *text,
			  const struct tracees *tracees, struct strbuf *out);
/* Appends "fd: 3, count: 10". As upstream does, it leaves out zeroes that have no meaning. */
void call__add_arguments(const struct call *call, struct argument_style style, struct strbuf *out);
/* @call is NULL if the entry was not seen. */
void syscall__add_result(const struct syscall *syscall, const struct call *call, s64 result,
			 const struct tracees *tracees, struct strbuf *out);
