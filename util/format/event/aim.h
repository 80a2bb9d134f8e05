/* Making a generic event, such as cycles, count on one PMU alone. */
#pragma once

#include "format/event/evsel.h"
#include "format/event/pmu.h"

/* Rewrites the attr of a hardware, cache or raw event in the way that this kernel understands. */
struct error *evsel__aim_at(struct evsel *evsel, struct pmu *pmu) __must_check;
