/* The table. Its columns are upstream's to the byte, because programs scrape it. */
#include <math.h>

#include "base/text.h"
#include "cmd/stat/print.h"

enum {
	COUNT_WIDTH = 18,
	LEAST_UNIT_WIDTH = 4,
	NAME_WIDTH = 32,
	ABSENT_NAME_WIDTH = 25,
	FIGURE_WIDTH = 35,
	FURTHER_FIGURE_INDENT = 49,
	FIGURE_COLUMN_WIDTH = 20,
	SECONDS_WIDTH = 17,
};

static const struct {
	int name_width;
	const char *heading, *before_counts;
} scope_columns[] = {
	[AGGREGATE_ALL] = { 0, "", "            " },
	[AGGREGATE_CPU] = { 7, "CPU ", "                   " },
	[AGGREGATE_CORE] = { 15, "core            cpus ", "            " },
	[AGGREGATE_CLUSTER] = { 17, "cluster           cpus ", "            " },
	[AGGREGATE_CACHE] = { 19, "cache               cpus ", "            " },
	[AGGREGATE_DIE] = { 12, "die          cpus ", "            " },
	[AGGREGATE_SOCKET] = { 6, "socket cpus ", "            " },
	[AGGREGATE_NODE] = { 6, "node   cpus ", "            " },
	[AGGREGATE_THREAD] = { 8, "            comm-pid ", "                 " },
};

static int unit_width(const struct stat_view *view)
{
	size_t width = LEAST_UNIT_WIDTH;

	evlist__for_each(evsel, &view->options->evlist)
		width = MAX(width, evsel->unit ? strlen(evsel->unit) : 0);
	return (int)width;
}

static void add_ids(struct strbuf *out, const char *kind, const int_vec *ids)
{
	strbuf__addf(out, "%s id '", kind);
	vec_for_each(id, ids)
		strbuf__addf(out, id == ids->items ? "%d" : ",%d", *id);
}

static void add_subject(const struct stat_options *options, struct strbuf *out)
{
	if (options->target.pids.len) {
		add_ids(out, "process", &options->target.pids);
	} else if (options->target.tids.len) {
		add_ids(out, "thread", &options->target.tids);
	} else if (options->cpu_list) {
		strbuf__add_str(out, "'CPU(s) ");
		text_add_printable(out, options->cpu_list, strlen(options->cpu_list));
	} else if (!target__is_workload(&options->target)) {
		strbuf__add_str(out, "'system wide");
	} else {
		for (char *const *word = options->command; *word; word++) {
			strbuf__add_char(out, word == options->command ? '\'' : ' ');
			text_add_printable(out, *word, strlen(*word));
		}
	}
	strbuf__add_char(out, '\'');
}

static void print_header(const struct stat_view *view, struct strbuf *out)
{
	const struct stat_options *options = view->options;

	if (!view->interval) {
		strbuf__add_str(out, "\n Performance counter stats for ");
		add_subject(options, out);
		if (view__is_repeated(view))
			strbuf__addf(out, " (%zu runs)", view->means->runs.len);
		strbuf__add_str(out, ":\n\n");
	} else if (!options->metric_only) {
		strbuf__addf(out, "#           time %s%scounts %*s events\n",
			     scope_columns[options->aggregation].heading,
			     scope_columns[options->aggregation].before_counts, unit_width(view),
			     "unit");
	}
}

static void start_line(const struct stat_view *view, const struct stat_row *row, struct strbuf *out)
{
	enum aggregation aggregation = view->options->aggregation;
	int width = scope_columns[aggregation].name_width;
	const char *name = row->scope->name, *tid = strrchr(name, '-');

	if (view->interval) {
		view__add_timestamp(view, out);
		strbuf__add_char(out, ' ');
	}
	if (aggregation == AGGREGATE_CPU)
		strbuf__addf(out, "CPU%-*s ", width, name);
	else if (aggregation == AGGREGATE_THREAD)
		strbuf__addf(out, "%16.*s-%-*s ", (int)(tid - name), name, width, tid + 1);
	else if (aggregation != AGGREGATE_ALL)
		strbuf__addf(out, "%-*s %4u ", width, name, row->nr_counters);
}

static void add_figure_value(const struct figure *figure, struct strbuf *out)
{
	strbuf__addf(out, "%*.*f%s", strlen(figure->suffix) == 1 ? 7 : 8, figure->decimals,
		     figure->value, figure->suffix);
}

static void add_figure(const struct figure *figure, struct strbuf *out)
{
	size_t start = out->len;

	if (!isnan(figure->value)) {
		strbuf__add_str(out, " # ");
		add_figure_value(figure, out);
		strbuf__addf(out, " %s", figure->unit);
	}
	strbuf__pad(out, start, FIGURE_WIDTH);
}

static void add_noise(const struct running_mean *series, struct strbuf *out)
{
	double percent = running_mean__error_percent(series);

	if (percent > 0)
		strbuf__addf(out, "  ( +-%6.2f%% )", percent);
}

static void print_event_row(const struct stat_view *view, const struct stat_row *row,
			    struct strbuf *out)
{
	const char *absence = row__absence(row);
	bool per_cpu = view->options->aggregation == AGGREGATE_CPU;

	start_line(view, row, out);
	if (absence)
		strbuf__addf(out, "%*s", COUNT_WIDTH, absence);
	else
		strbuf__addf(out, view->options->no_big_num ? "%*.*f" : "%'*.*f", COUNT_WIDTH,
			     row__decimals(row), row__value(row));
	strbuf__addf(out, " %-*s %-*s", unit_width(view), row__unit(row),
		     absence ? ABSENT_NAME_WIDTH : NAME_WIDTH, row->evsel->name);
	if (row->evsel->cgroup) {
		strbuf__add_char(out, ' ');
		text_add_printable(out, row->evsel->cgroup, strlen(row->evsel->cgroup));
	}
	add_figure(row->figures.items, out);
	for (size_t i = 1; i < row->figures.len; i++) {
		if (isnan(row->figures.items[i].value))
			continue;
		strbuf__add_char(out, '\n');
		start_line(view, row, out);
		strbuf__fill(out, ' ', FURTHER_FIGURE_INDENT + (per_cpu ? 8 : 0));
		add_figure(&row->figures.items[i], out);
	}
	add_noise(&row->count->count, out);
	if (row->count->running_ns.mean != row->count->enabled_ns.mean)
		strbuf__addf(out, "  (%.2f%%)", row__percent_running(row));
	strbuf__add_char(out, '\n');
}

static int column_width(const struct figure *figure)
{
	return MAX(FIGURE_COLUMN_WIDTH, (int)strlen(figure->unit) + 1);
}

static void print_figure_names(const struct stat_view *view, const struct stat_row *row,
			       struct strbuf *out)
{
	size_t start = out->len;
	STRBUF(below);

	start_line(view, row, &below);
	if (view->interval)
		strbuf__addf(out, "#           time %s",
			     scope_columns[view->options->aggregation].heading);
	strbuf__pad(out, start, below.len);
	vec_for_each(figure, &row->figures)
		strbuf__addf(out, "%*s ", column_width(figure), figure->unit);
	strbuf__add_char(out, '\n');
}

static void print_figure_row(const struct stat_view *view, const struct stat_row *row,
			     struct strbuf *out)
{
	start_line(view, row, out);
	vec_for_each(figure, &row->figures) {
		STRBUF(value);

		if (!isnan(figure->value))
			add_figure_value(figure, &value);
		strbuf__addf(out, "%*s ", column_width(figure), strbuf__str(&value));
	}
	if (row->cgroup)
		text_add_printable(out, row->cgroup, strlen(row->cgroup));
	strbuf__add_char(out, '\n');
}

static double seconds(double nanoseconds)
{
	return nanoseconds / NSEC_PER_SEC;
}

static void print_run_table(const struct mean_counts *means, int decimals, struct strbuf *out)
{
	double mean = seconds(means->elapsed_ns.mean);
	int indent = MAX(SECONDS_WIDTH - decimals - 1, 0);

	strbuf__addf(out, "%*s# Table of individual measurements:\n", indent, "");
	vec_for_each(run, &means->runs) {
		double elapsed = seconds((double)run->elapsed_ns);

		strbuf__addf(out, " %*.*f (%+.*f) ", SECONDS_WIDTH, decimals, elapsed, decimals,
			     elapsed - mean);
		/* A mark for each 5% away from the mean. */
		strbuf__fill(out, '#', 1 + (size_t)MIN(20 * fabs(elapsed - mean) / elapsed, 200));
		strbuf__add_char(out, '\n');
	}
	strbuf__addf(out, "\n%*s# Final result:\n", indent, "");
}

static void print_mean_time(const struct stat_view *view, struct strbuf *out)
{
	const struct running_mean *elapsed = &view->means->elapsed_ns;
	double error = seconds(running_mean__error(elapsed));
	/* Three digits of the error. */
	int decimals = error > 0 ? MAX((int)ceil(-log10(error)), 0) + 2 : 9;

	if (view->options->run_table)
		print_run_table(view->means, decimals, out);
	strbuf__addf(out, " %*.*f +- %.*f seconds time elapsed", SECONDS_WIDTH, decimals,
		     seconds(elapsed->mean), decimals, error);
	add_noise(elapsed, out);
}

static void print_footer(const struct stat_view *view, struct strbuf *out)
{
	const struct run_times *times = &vec_last(&view->means->runs);

	if (!view->options->no_events)
		strbuf__add_char(out, '\n');
	if (view__is_repeated(view)) {
		print_mean_time(view, out);
	} else {
		strbuf__addf(out, " %*.9f seconds time elapsed", SECONDS_WIDTH,
			     seconds((double)times->elapsed_ns));
		if (times->has_usage && target__is_workload(&view->options->target))
			strbuf__addf(out, "\n\n %*.9f seconds user\n %*.9f seconds sys\n",
				     SECONDS_WIDTH, seconds((double)times->user_ns), SECONDS_WIDTH,
				     seconds((double)times->system_ns));
	}
	strbuf__add_str(out, "\n\n");
}

const struct stat_layout text_layout = { print_header, print_event_row, print_figure_names,
					 print_figure_row, print_footer };
