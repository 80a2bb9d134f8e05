/* perf script: a recording's samples in time order, as text or JSON. */
#pragma once

#include "output/text/script-printer.h"

/* Runs an open session. It does not flush @out. */
struct error *script__run(struct session *session, const struct script_options *options,
			  struct output *out) __must_check;
