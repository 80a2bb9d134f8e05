/* What -s and -F ask for: the columns that are shown, and the ones that order the rows. */
#pragma once

#include "analysis/hist/trace-keys.h"

#define MOST_SORT_KEYS 128

enum metric_id {
	METRIC_SELF,
	METRIC_KERNEL,
	METRIC_USER,
	METRIC_GUEST_KERNEL,
	METRIC_GUEST_USER,
	METRIC_CHILDREN,
	METRIC_LATENCY,
	METRIC_LATENCY_CHILDREN,
	METRIC_SAMPLES,
	METRIC_PERIOD, /* METRIC_SELF, shown as a number */
	NR_METRICS,
};

struct metric {
	const char *name;
	const char *heading;
	enum metric_id stored_as;
	u32 width;
	bool is_percent;
};

extern const struct metric metrics[NR_METRICS];

/* Whether a sample counts its period over its parallelism. */
static inline bool metric__is_latency(const struct metric *metric)
{
	return metric->stored_as == METRIC_LATENCY || metric->stored_as == METRIC_LATENCY_CHILDREN;
}

/* A metric, or else a sort key. */
struct column {
	const struct metric *metric;
	const struct sort_key *key;
	u32 key_index;	  /* in the layout's keys, and in each row's cells */
	u32 level;	  /* of a key in the hierarchy */
	u32 chosen_width; /* by -w, or 0 */
	bool hidden;	  /* a filter leaves it one value */
};

typedef VEC(struct column) column_list;

struct column_request {
	const char *sort;   /* or NULL */
	const char *fields; /* or NULL */
	const char *default_sort;
	const char *widths;	     /* or NULL */
	const struct evlist *evlist; /* whose tracepoints' fields are keys too, or NULL */
	enum hist_mode mode;
	bool children;
	bool show_samples, show_period, show_cpu_modes;
	bool show_latency, by_latency;
	bool show_guest_modes; /* with @show_cpu_modes */
	bool add_parent;
	bool hierarchy;
	bool has_pipeline_stages; /* whether the default keys include their cycles */
	bool has_vm_states;	  /* the recording is a Lua profile */
	bool without_metrics;	  /* for diff, which has columns of its own */
};

struct column_layout {
	column_list shown;
	column_list order;
	VEC(const struct sort_key *) keys;
	sort_key_list field_keys;
	u32 nr_levels;
	bool has_latency;
};

/* Whether upstream's empty IPC column follows the keys, as it does when -s spells out "symbol". */
bool column_request__has_ipc(const struct column_request *request);
struct error *column_layout__parse(struct column_layout *layout,
				   const struct column_request *request) __must_check;
/* Hides the columns that the filter leaves with one value, unless no key would remain. */
void column_layout__hide_filtered(struct column_layout *layout, const struct sample_filter *filter);
bool column_layout__has_key(const struct column_layout *layout, const char *name);
void column_layout__free(struct column_layout *layout);
