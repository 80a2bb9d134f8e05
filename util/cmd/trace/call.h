/* One system call of one thread, as it was entered. */
#pragma once

#include <time.h>

#include "base/text.h"
#include "cmd/trace/syscalls.h"

#define LARGEST_ERRNO 4095
#define TRACE_CLOCK CLOCK_MONOTONIC

struct call {
	struct syscall *syscall;
	u64 start;
	u64 arguments[MOST_ARGUMENTS];
	/* What an argument stood for on entry: a string's text, or a descriptor's name. */
	struct strbuf texts[MOST_ARGUMENTS];
	u8 known_texts; /* a bit for each */
};

/* NULL if it is not known. */
static inline const char *call__text(const struct call *call, unsigned int argument)
{
	return call->known_texts >> argument & 1 ? strbuf__str(&call->texts[argument]) : NULL;
}

static inline void call__set_text(struct call *call, unsigned int argument, const char *text,
				  size_t length)
{
	strbuf__clear(&call->texts[argument]);
	text_add_printable(&call->texts[argument], text, length);
	call->known_texts |= 1 << argument;
}

/* The errno value in a call's result, or 0. */
static inline int result_errno(s64 result)
{
	return result < 0 && result >= -LARGEST_ERRNO ? (int)-result : 0;
}
