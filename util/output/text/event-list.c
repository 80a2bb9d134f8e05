#include "output/text/event-list.h"

#include <fnmatch.h>

#include "base/text.h"
#include "format/event/vendor-metrics.h"

#define NAME_WIDTH 50
#define LINE_WIDTH 78
#define INDENT 8

static const char *const kind_names[NR_EVENT_KINDS] = {
	[EVENT_HARDWARE] = "Hardware event",
	[EVENT_SOFTWARE] = "Software event",
	[EVENT_TOOL] = "Tool event",
	[EVENT_FACT] = "Tool event",
	[EVENT_CACHE] = "Hardware cache event",
	[EVENT_PMU] = "Kernel PMU event",
	[EVENT_RAW] = "Raw hardware event descriptor",
	[EVENT_BREAKPOINT] = "Hardware breakpoint",
	[EVENT_TRACEPOINT] = "Tracepoint event",
	[EVENT_SDT] = "SDT event",
};

void event_list__begin(struct event_list *list)
{
	list->json = (struct json){ .out = list->out };
	if (list->format == LIST_JSON)
		json__open(&list->json, NULL, '[');
}

void event_list__end(struct event_list *list)
{
	if (list->format != LIST_JSON)
		return;
	json__close(&list->json, ']');
	json__end_line(&list->json);
}

static void add_bracketed(struct strbuf *out, const char *text)
{
	strbuf__addf(out, "%*s", INDENT, "[");
	text_add_wrapped(out, text, INDENT, LINE_WIDTH);
	strbuf__add_str(out, "]\n");
}

static void add_described_event(struct strbuf *out, const struct catalog_entry *entry)
{
	const char *description = entry->event->description;
	STRBUF(text);

	strbuf__addf(out, "  %-*s\n", NAME_WIDTH, entry->name);
	strbuf__add_str(&text, description ? description : "");
	if (entry->pmu->is_hybrid)
		strbuf__addf(&text, "%sUnit: %s", text.len ? ". " : "", entry->pmu->name);
	if (text.len)
		add_bracketed(out, text.data);
}

static void add_event_text(struct event_list *list, const struct catalog_entry *entry,
			   const char **topic)
{
	const struct pmu_event *event = entry->event;
	struct strbuf *out = list->out;
	size_t start = out->len;

	if (event && event->topic && list->with_descriptions) {
		if (!*topic || !str_equal(*topic, event->topic))
			strbuf__addf(out, "\n%s:\n", event->topic);
		*topic = event->topic;
		add_described_event(out, entry);
	} else {
		strbuf__addf(out, "  %s", entry->name);
		if (entry->alias)
			strbuf__addf(out, " OR %s", entry->alias);
		strbuf__pad(out, start, NAME_WIDTH + 2);
		strbuf__addf(out, " [%s]\n", kind_names[entry->kind]);
	}
	if (event && list->with_encodings)
		strbuf__addf(out, "%*s%s/%s/ \n", INDENT, "", entry->pmu->name, event->terms);
}

static void add_member(struct json *json, const char *key, const char *text)
{
	if (text)
		json__string(json, key, text);
}

static void add_event_json(struct json *json, const struct catalog_entry *entry)
{
	const struct pmu_event *event = entry->event;

	json__open(json, NULL, '{');
	add_member(json, "Unit", entry->pmu ? entry->pmu->name : NULL);
	add_member(json, "Topic", event ? event->topic : NULL);
	add_member(json, "EventName", entry->name);
	add_member(json, "EventAlias", entry->alias);
	add_member(json, "EventType", kind_names[entry->kind]);
	if (event) {
		autofree char *encoding = xasprintf("%s/%s/", entry->pmu->name, event->terms);
		autofree char *scale = xasprintf("%.17g%s", event->scale ? event->scale : 1,
						 event->unit ? event->unit : "");

		add_member(json, "ScaleUnit", event->scale || event->unit ? scale : NULL);
		add_member(json, "Deprecated", event->deprecated ? "1" : NULL);
		add_member(json, "BriefDescription", event->description);
		add_member(json, "Encoding", encoding);
	}
	json__close(json, '}');
}

void event_list__add_events(struct event_list *list, const struct catalog *catalog)
{
	const char *topic = NULL;

	vec_for_each(entry, &catalog->entries) {
		bool is_form = entry->kind == EVENT_RAW || entry->kind == EVENT_BREAKPOINT;

		if (list->format == LIST_TEXT)
			add_event_text(list, entry, &topic);
		else if (list->format == LIST_JSON && !is_form)
			add_event_json(&list->json, entry);
		else if (!is_form)
			strbuf__addf(list->out, "%s ",
				     entry->event && entry->alias ? entry->alias : entry->name);
	}
}

static int compare_metric_names(const void *a, const void *b)
{
	const struct metric *left = a, *right = b;
	int order = strcmp(left->name, right->name);

	return order || !left->core_kind ? order : strcmp(left->core_kind, right->core_kind);
}

static int compare_metric_groups(const void *a, const void *b)
{
	int order = strcmp(((const struct metric *)a)->group, ((const struct metric *)b)->group);

	return order ? order : compare_metric_names(a, b);
}

static void add_metric(struct event_list *list, const struct metric *metric)
{
	if (list->format == LIST_NAMES) {
		strbuf__addf(list->out, "%s ", metric->name);
	} else if (list->format == LIST_JSON) {
		json__open(&list->json, NULL, '{');
		add_member(&list->json, "Unit", metric->core_kind);
		add_member(&list->json, "MetricGroup", metric->group);
		add_member(&list->json, "MetricName", metric->name);
		add_member(&list->json, "MetricExpr", metric->expression);
		add_member(&list->json, "BriefDescription", metric->description);
		json__close(&list->json, '}');
	} else {
		strbuf__addf(list->out, "  %s\n", metric->name);
		if (list->with_descriptions)
			add_bracketed(list->out, metric->description);
		if (list->with_encodings)
			strbuf__addf(list->out, "%*s%s]\n", INDENT, "[", metric->expression);
	}
}

static void add_metric_group(struct event_list *list, enum metric_view view, const char *group)
{
	if (list->format == LIST_TEXT) {
		strbuf__addf(list->out, view == METRICS_IN_GROUPS ? "%s:\n" : "%s\n", group);
	} else if (view == METRIC_GROUPS_ALONE && list->format == LIST_NAMES) {
		strbuf__addf(list->out, "%s ", group);
	} else if (view == METRIC_GROUPS_ALONE) {
		json__open(&list->json, NULL, '{');
		add_member(&list->json, "MetricGroup", group);
		json__close(&list->json, '}');
	}
}

void event_list__add_metrics(struct event_list *list, enum metric_view view, const char *pattern)
{
	__cleanup(metric_list__free) struct metric_list metrics = { 0 };
	const char *group = "";

	vendor_metrics_load(&metrics);
	if (list->unit)
		vendor_metrics_keep_kind(&metrics, list->unit);
	vec_sort(&metrics.all,
		 view == METRICS_ALONE ? compare_metric_names : compare_metric_groups);
	if (!pattern && list->format == LIST_TEXT)
		strbuf__addf(list->out, "\n%s:\n\n",
			     view == METRICS_ALONE ? "Metrics" : "Metric Groups");
	vec_for_each(metric, &metrics.all) {
		if (pattern && fnmatch(pattern, metric->name, FNM_CASEFOLD) &&
		    fnmatch(pattern, metric->group, FNM_CASEFOLD))
			continue;
		if (view != METRICS_ALONE && !str_equal(group, metric->group))
			add_metric_group(list, view, metric->group);
		group = metric->group;
		/* Kinds of core differ only in their formulas. */
		if (view != METRIC_GROUPS_ALONE &&
		    (metric_list__is_first_of_name(&metrics, metric) || list->format == LIST_JSON ||
		     (list->format == LIST_TEXT && list->with_encodings)))
			add_metric(list, metric);
	}
}
