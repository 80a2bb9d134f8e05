/* The browser for a recording, as "perf report" opens it. */
#pragma once

#include "output/text/report-text.h"

/* @options are as the user gave them, and @branches is the choice of -b, if any. */
struct error *recording_browser__run(const struct session_options *session_options,
				     const struct hist_options *options, enum tristate branches,
				     const struct report_style *style) __must_check;
