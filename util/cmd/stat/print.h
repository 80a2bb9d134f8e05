/* Counts as a table, CSV or JSON, and what those share. Only the table follows the locale. */
#pragma once

#include "cmd/stat/figures.h"

struct stat_view {
	const struct stat_options *options;
	const bound_metrics *metrics;
	const struct mean_counts *means;
	u64 interval;	  /* its number, from 1; or 0 for the totals */
	u64 timestamp_ns; /* of the interval's end */
};

struct stat_row {
	const struct count_scope *scope;
	u32 nr_counters;
	/* With --metric-only there are figures alone, for all events. */
	const struct evsel *evsel;
	const struct event_count *count;
	figure_list figures;
	const char *cgroup; /* of all those figures, with --for-each-cgroup; or NULL */
};

struct stat_layout {
	void (*header)(const struct stat_view *view, struct strbuf *out); /* optional */
	void (*event_row)(const struct stat_view *view, const struct stat_row *row,
			  struct strbuf *out);
	/* Optional. */
	void (*figure_names)(const struct stat_view *view, const struct stat_row *row,
			     struct strbuf *out);
	void (*figure_row)(const struct stat_view *view, const struct stat_row *row,
			   struct strbuf *out);
	void (*footer)(const struct stat_view *view, struct strbuf *out); /* optional */
};

extern const struct stat_layout text_layout, csv_layout, json_layout;

/* It switches the process's locale meanwhile, so no other thread may be formatting numbers. */
void stat_view__print(const struct stat_view *view, struct strbuf *out);

/* "<not supported>" or "<not counted>"; NULL if there is a count. */
const char *row__absence(const struct stat_row *row);
double row__percent_running(const struct stat_row *row);
/* The time since counting began, in upstream's 16 columns. */
void view__add_timestamp(const struct stat_view *view, struct strbuf *out);

/* The count in the event's unit. */
static inline double row__value(const struct stat_row *row)
{
	return row->count->count.mean * row->evsel->scale;
}

static inline int row__decimals(const struct stat_row *row)
{
	return row->evsel->scale == (double)(u64)row->evsel->scale ? 0 : 2;
}

static inline const char *row__unit(const struct stat_row *row)
{
	return row->evsel->unit ? row->evsel->unit : "";
}

/* Whether a scope is several CPUs, whose number is printed with it. */
static inline bool view__counts_cpus(const struct stat_view *view)
{
	return aggregation__joins_cpus(view->options->aggregation);
}

/* NULL if all is summed. */
static inline const char *view__scope_kind(const struct stat_view *view)
{
	return aggregation__name(view->options->aggregation);
}

static inline bool view__is_repeated(const struct stat_view *view)
{
	return view->options->repeat > 1 && !view->interval;
}
