/* The metrics of -M, tied to the events that they are computed from. All zeroes is none. */
#pragma once

#include "base/statistics/expr.h"
#include "cmd/stat/stat-options.h"

struct bound_metric {
	char *name, *label;
	bool is_percentage;
	bool is_repeated; /* for each kind of core, from one expression */
	struct expr expr;
	u32_vec events; /* an index in the evlist for each of expr.names */
};

typedef VEC(struct bound_metric) bound_metrics;

/* Adds the events of options->metric_names to options->evlist. */
struct error *metrics__bind(bound_metrics *metrics, struct stat_options *options) __must_check;
/* Appends copies of the first @count, for the events that lie @shift further on. */
void metrics__repeat(bound_metrics *metrics, size_t count, u32 shift);
/* A metric as one line for a recording, and back. */
char *bound_metric__format(const struct bound_metric *bound);
struct error *metrics__add_formatted(bound_metrics *metrics, const char *line,
				     const struct stat_options *options) __must_check;
void metrics__free(bound_metrics *metrics);
