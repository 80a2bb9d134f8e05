#include "cmd/stat/print.h"

#include <locale.h>

#define INTERVALS_PER_HEADER 25
#define CLEAR_SCREEN "\033[H\033[2J\n"

const char *row__absence(const struct stat_row *row)
{
	if (!row->count->supported)
		return "<not supported>";
	return event_count__is_known(row->count) ? NULL : "<not counted>";
}

double row__percent_running(const struct stat_row *row)
{
	const struct event_count *count = row->count;

	return count->enabled_ns.mean > 0 ? 100 * count->running_ns.mean / count->enabled_ns.mean :
					    100;
}

void view__add_timestamp(const struct stat_view *view, struct strbuf *out)
{
	strbuf__addf(out, "%6llu.%09llu", view->timestamp_ns / NSEC_PER_SEC,
		     view->timestamp_ns % NSEC_PER_SEC);
}

/* --for-each-cgroup repeats the events in blocks, which have nothing to do with each other. */
static u32 events_per_block(const struct stat_options *options)
{
	return MAX(evlist__count(&options->evlist) / MAX((u32)options->each_cgroup.len, 1), 1);
}

static void add_figures(struct stat_row *row, const struct stat_view *view,
			const struct scope_counts *scope, const struct evsel *evsel)
{
	const struct evlist *evlist = &view->options->evlist;
	u32 block = events_per_block(view->options), first = evsel->index / block * block;
	const struct figure_source source = {
		evlist, view->metrics, view->means,
		scope,	first,	       MIN(first + block, evlist__count(evlist))
	};

	figures__derive(&row->figures, &source, evsel);
}

static void print_event(const struct stat_view *view, const struct stat_layout *layout,
			const struct scope_counts *scope, struct evsel *evsel, struct strbuf *out)
{
	const struct event_count *count = &scope->events[evsel->index];
	struct stat_row row = { &scope->scope, count->nr_counters, evsel, .count = count };

	if (count->merged || (count->supported && !count->nr_counters && !view__counts_cpus(view)))
		return;
	if (view->options->hide_zeroes && !row__absence(&row) && count->count.mean == 0)
		return;
	evsel__name(evsel);
	add_figures(&row, view, scope, evsel);
	layout->event_row(view, &row, out);
	vec_free(&row.figures);
}

static int compare_busiest_first(const void *a, const void *b, void *evsel)
{
	const struct scope_counts *x = a, *y = b;
	u32 index = ((const struct evsel *)evsel)->index;
	int order = COMPARE(y->events[index].count.mean, x->events[index].count.mean);

	return order ? order : COMPARE(x->scope.key, y->scope.key);
}

static void print_events(const struct stat_view *view, const struct stat_layout *layout,
			 struct strbuf *out)
{
	const struct evlist *evlist = &view->options->evlist;
	autovec VEC(struct scope_counts) scopes = { 0 };

	vec_for_each(scope, &view->means->scopes) {
		if (!view__counts_cpus(view)) {
			vec_push(&scopes, *scope);
			continue;
		}
		evlist__for_each(evsel, evlist)
			print_event(view, layout, scope, evsel, out);
	}
	evlist__for_each(evsel, evlist) {
		if (view->options->aggregation == AGGREGATE_THREAD && scopes.len)
			qsort_r(scopes.items, scopes.len, sizeof(*scopes.items),
				compare_busiest_first, evsel);
		vec_for_each(scope, &scopes)
			print_event(view, layout, scope, evsel, out);
	}
}

static void gather_figures(struct stat_row *row, const struct stat_view *view,
			   const struct scope_counts *scope, u32 block)
{
	const struct evlist *evlist = &view->options->evlist;
	u32 size = events_per_block(view->options);
	size_t kept = 0;

	for (u32 index = block * size; index < MIN((block + 1) * size, evlist__count(evlist));
	     index++) {
		const struct evsel *evsel = evlist__at(evlist, index);

		row->nr_counters = MAX(row->nr_counters, scope->events[evsel->index].nr_counters);
		add_figures(row, view, scope, evsel);
	}
	vec_for_each(figure, &row->figures) {
		if (view->metrics->len ? figure->is_requested : !figure->is_rate)
			row->figures.items[kept++] = *figure;
	}
	row->figures.len = kept;
}

static void print_figures(const struct stat_view *view, const struct stat_layout *layout,
			  bool with_names, struct strbuf *out)
{
	const str_vec *cgroups = &view->options->each_cgroup;

	vec_for_each(scope, &view->means->scopes) {
		for (u32 i = 0; i < MAX(cgroups->len, 1); i++) {
			struct stat_row row = { .scope = &scope->scope,
						.cgroup = cgroups->len ? cgroups->items[i] : NULL };

			gather_figures(&row, view, scope, i);
			if (with_names && layout->figure_names)
				layout->figure_names(view, &row, out);
			with_names = false;
			layout->figure_row(view, &row, out);
			vec_free(&row.figures);
		}
	}
}

static void print_with(const struct stat_view *view, const struct stat_layout *layout,
		       struct strbuf *out)
{
	bool clears = view->interval && view->options->interval_clear;
	bool with_header = view->interval <= 1 || clears ||
			   (layout == &text_layout && view->interval % INTERVALS_PER_HEADER == 1);

	if (clears && layout == &text_layout)
		strbuf__add_str(out, CLEAR_SCREEN);
	if (with_header && layout->header)
		layout->header(view, out);
	if (view->options->metric_only)
		print_figures(view, layout, with_header, out);
	else
		print_events(view, layout, out);
	if (!view->interval && layout->footer)
		layout->footer(view, out);
}

void stat_view__print(const struct stat_view *view, struct strbuf *out)
{
	const struct stat_options *options = view->options;

	if (options->json || options->separator) {
		print_with(view, options->json ? &json_layout : &csv_layout, out);
		return;
	}
	setlocale(LC_NUMERIC, "");
	print_with(view, &text_layout, out);
	setlocale(LC_NUMERIC, "C");
}
