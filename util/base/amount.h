/* A typed length of time or size, with its unit. What could be misread is refused. */
#pragma once

#include "base/error.h"

struct amount {
	double value; /* seconds or bytes, below 2^63 */
	bool is_time;
};

/* Either kind, so a lone "m" is ambiguous. */
struct error *amount__parse(const char *text, struct amount *amount) __must_check;

/* Option callbacks for a u64 of nanoseconds, as in "90s" or "5m", or of bytes. Neither takes 0. */
struct error *option_duration(void *nanoseconds, const char *argument) __must_check;
struct error *option_bytes(void *bytes, const char *argument) __must_check;
