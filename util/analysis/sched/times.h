/* Times as the scheduler's tables show them: cut at the microsecond, and set to the right. */
#pragma once

#include "base/strbuf.h"

static inline void add_fixed_point(struct strbuf *out, u64 whole, u64 fraction, size_t decimals,
				   size_t width)
{
	strbuf__add_decimal(out, whole, width - decimals - 1, ' ');
	strbuf__add_char(out, '.');
	strbuf__add_decimal(out, fraction, decimals, '0');
}

static inline void add_seconds(struct strbuf *out, u64 nanoseconds, size_t width)
{
	add_fixed_point(out, nanoseconds / NSEC_PER_SEC, nanoseconds % NSEC_PER_SEC / NSEC_PER_USEC,
			6, width);
}

/* After a space. */
static inline void add_milliseconds(struct strbuf *out, u64 nanoseconds, size_t width)
{
	strbuf__add_char(out, ' ');
	add_fixed_point(out, nanoseconds / NSEC_PER_MSEC,
			nanoseconds % NSEC_PER_MSEC / NSEC_PER_USEC, 3, width);
}
