/* The metrics of -M, as data. */
#pragma once

#include "base/vec.h"

struct metric {
	const char *name;
	const char *group;
	const char *expression; /* for stats/expr.h, with events in square brackets */
	const char *description;
	bool is_percentage;
};

typedef VEC(const struct metric *) metric_list;

/* Appends the metrics of this CPU, or of the one that PERF_CPUID names. */
void arch_metrics(metric_list *metrics);
