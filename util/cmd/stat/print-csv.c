/* -x: upstream's fields, unquoted. */
#include <math.h>

#include "base/text.h"
#include "cmd/stat/print.h"

static bool has_summary_field(const struct stat_view *view)
{
	return !view->interval && view->options->summary && !view->options->no_csv_summary;
}

static void start_line(const struct stat_view *view, const struct stat_row *row, struct strbuf *out)
{
	const struct stat_options *options = view->options;

	if (view->interval) {
		view__add_timestamp(view, out);
		strbuf__add_str(out, options->separator);
	} else if (has_summary_field(view)) {
		strbuf__addf(out, "%16s%s", "summary", options->separator);
	}
	if (options->aggregation != AGGREGATE_ALL)
		strbuf__addf(out, "%s%s%s", options->aggregation == AGGREGATE_CPU ? "CPU" : "",
			     row->scope->name, options->separator);
	if (view__counts_cpus(view))
		strbuf__addf(out, "%u%s", row->nr_counters, options->separator);
}

static void add_figure_value(const struct figure *figure, struct strbuf *out)
{
	if (!isnan(figure->value))
		strbuf__addf(out, "%.*f", figure->decimals, figure->value);
}

static void end_with_figure(const struct figure *figure, const char *separator, struct strbuf *out)
{
	add_figure_value(figure, out);
	strbuf__addf(out, "%s%s\n", separator, isnan(figure->value) ? "" : figure->unit);
}

/* Upstream's number, which does not line the figure up with the one above it. */
static int empty_fields(const struct stat_view *view, const struct stat_row *row)
{
	static const int fields[] = {
		[AGGREGATE_ALL] = 4,	[AGGREGATE_CPU] = 5,	 [AGGREGATE_CORE] = 6,
		[AGGREGATE_DIE] = 6,	[AGGREGATE_SOCKET] = 6,	 [AGGREGATE_NODE] = 5,
		[AGGREGATE_THREAD] = 5, [AGGREGATE_CLUSTER] = 6, [AGGREGATE_CACHE] = 6
	};

	return fields[view->options->aggregation] + (row->evsel->cgroup != NULL);
}

static void print_event_row(const struct stat_view *view, const struct stat_row *row,
			    struct strbuf *out)
{
	const char *separator = view->options->separator, *cgroup = row->evsel->cgroup;

	start_line(view, row, out);
	if (row__absence(row))
		strbuf__add_str(out, row__absence(row));
	else
		strbuf__addf(out, "%.*f", row__decimals(row), row__value(row));
	strbuf__addf(out, "%s%s%s%s%s", separator, row__unit(row), separator, row->evsel->name,
		     separator);
	if (cgroup) {
		text_add_printable(out, cgroup, strlen(cgroup));
		strbuf__add_str(out, separator);
	}
	if (view__is_repeated(view))
		strbuf__addf(out, "%.2f%%%s", running_mean__error_percent(&row->count->count),
			     separator);
	strbuf__addf(out, "%.0f%s%.2f%s", row->count->running_ns.mean, separator,
		     row__percent_running(row), separator);
	end_with_figure(row->figures.items, separator, out);
	for (size_t i = 1; i < row->figures.len; i++) {
		if (isnan(row->figures.items[i].value))
			continue;
		start_line(view, row, out);
		for (int field = 0; field < empty_fields(view, row); field++)
			strbuf__add_str(out, separator);
		end_with_figure(&row->figures.items[i], separator, out);
	}
}

static void print_figure_names(const struct stat_view *view, const struct stat_row *row,
			       struct strbuf *out)
{
	const char *separator = view->options->separator;

	if (view->interval || has_summary_field(view))
		strbuf__addf(out, " time%s", separator);
	if (view__scope_kind(view))
		strbuf__addf(out, "%s%s", view__scope_kind(view), separator);
	if (view__counts_cpus(view))
		strbuf__addf(out, "cpus%s", separator);
	if (row->cgroup)
		strbuf__addf(out, "cgroup%s", separator);
	vec_for_each(figure, &row->figures)
		strbuf__addf(out, "%s%s", figure->unit, separator);
	strbuf__add_char(out, '\n');
}

static void print_figure_row(const struct stat_view *view, const struct stat_row *row,
			     struct strbuf *out)
{
	start_line(view, row, out);
	if (row->cgroup) {
		text_add_printable(out, row->cgroup, strlen(row->cgroup));
		strbuf__add_str(out, view->options->separator);
	}
	vec_for_each(figure, &row->figures) {
		add_figure_value(figure, out);
		strbuf__add_str(out, view->options->separator);
	}
	strbuf__add_char(out, '\n');
}

const struct stat_layout csv_layout = { .event_row = print_event_row,
					.figure_names = print_figure_names,
					.figure_row = print_figure_row };
