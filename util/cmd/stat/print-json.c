/* -j: an object a line, with upstream's members and spacing. */
#include <math.h>

#include "base/json.h"
#include "cmd/stat/print.h"

#define AFTER_MEMBER ", "

static void add_quoted(struct strbuf *out, const char *text)
{
	json__string(&(struct json){ .out = out }, NULL, text);
}

static void add_text(struct strbuf *out, const char *key, const char *text)
{
	strbuf__addf(out, "\"%s\" : ", key);
	add_quoted(out, text);
	strbuf__add_str(out, AFTER_MEMBER);
}

static void start_object(const struct stat_view *view, const struct stat_row *row,
			 struct strbuf *out)
{
	strbuf__add_char(out, '{');
	if (view->interval)
		strbuf__addf(out, "\"interval\" : %llu.%09llu" AFTER_MEMBER,
			     view->timestamp_ns / NSEC_PER_SEC, view->timestamp_ns % NSEC_PER_SEC);
	if (view__scope_kind(view))
		add_text(out, view__scope_kind(view), row->scope->name);
	if (view__counts_cpus(view))
		strbuf__addf(out, "\"aggregate-number\" : %u" AFTER_MEMBER, row->nr_counters);
}

static void end_object(struct strbuf *out)
{
	if (out->data[out->len - 1] != '{')
		strbuf__set_len(out, out->len - strlen(AFTER_MEMBER));
	strbuf__add_str(out, "}\n");
}

static void end_with_figure(const struct figure *figure, struct strbuf *out)
{
	bool known = !isnan(figure->value);

	strbuf__addf(out, "\"metric-value\" : %f" AFTER_MEMBER, known ? figure->value : 0);
	add_text(out, "metric-unit", known ? figure->unit : "");
	end_object(out);
}

static void print_event_row(const struct stat_view *view, const struct stat_row *row,
			    struct strbuf *out)
{
	autofree char *count = xasprintf("%f", row__value(row));

	start_object(view, row, out);
	add_text(out, "counter-value", row__absence(row) ? row__absence(row) : count);
	add_text(out, "unit", row__unit(row));
	add_text(out, "event", row->evsel->name);
	if (row->evsel->cgroup)
		add_text(out, "cgroup", row->evsel->cgroup);
	if (view__is_repeated(view))
		strbuf__addf(out, "\"variance\" : %.2f" AFTER_MEMBER,
			     running_mean__error_percent(&row->count->count));
	strbuf__addf(out,
		     "\"event-runtime\" : %.0f" AFTER_MEMBER "\"pcnt-running\" : %.2f" AFTER_MEMBER,
		     row->count->running_ns.mean, row__percent_running(row));
	end_with_figure(row->figures.items, out);
	for (size_t i = 1; i < row->figures.len; i++) {
		if (isnan(row->figures.items[i].value))
			continue;
		start_object(view, row, out);
		end_with_figure(&row->figures.items[i], out);
	}
}

static void print_figure_row(const struct stat_view *view, const struct stat_row *row,
			     struct strbuf *out)
{
	start_object(view, row, out);
	if (row->cgroup)
		add_text(out, "cgroup", row->cgroup);
	vec_for_each(figure, &row->figures) {
		autofree char *value = xasprintf("%.*f", figure->decimals, figure->value);

		if (!isnan(figure->value))
			add_text(out, figure->unit, value);
	}
	end_object(out);
}

const struct stat_layout json_layout = { .event_row = print_event_row,
					 .figure_row = print_figure_row };
