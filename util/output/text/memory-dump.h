/* perf mem report -D: a line for each sampled access. */
#pragma once

#include "base/output.h"
#include "model/session/session.h"

struct memory_dump_style {
	const char *separator; /* NULL for a space */
	bool physical_address, page_size;
};

struct error *memory_dump__run(struct session *session, const struct memory_dump_style *style,
			       struct output *out) __must_check;
