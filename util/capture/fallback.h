/* What to try next when the kernel refuses an event. */
#pragma once

#include "capture/counters.h"

bool open_error_means_unsupported(int code);
/* Changes something that may have caused the errno value. Returns false when nothing is left. */
bool counters__fall_back(struct counters *counters, struct evsel *evsel, int code);
