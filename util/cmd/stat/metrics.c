#include "cmd/stat/metrics.h"

#include <strings.h>

#include "arch/quirks.h"
#include "base/number.h"
#include "base/suggest.h"
#include "base/text.h"
#include "format/event/parse.h"
#include "format/event/vendor-events.h"
#include "format/event/vendor-metrics.h"

static bool must_lead(const char *event)
{
	const char *leader = arch_quirks.group_leader, *slash = strchr(event, '/');
	const char *rest = leader ? str_after(slash ? slash + 1 : event, leader) : NULL;

	return rest && str_equal(rest, slash ? "/" : "");
}

/* Sharing all of another metric's events keeps them counted at the same moments. */
static bool share_events(struct bound_metric *bound, const struct bound_metric *other)
{
	bound->events.len = 0;
	vec_for_each(name, &bound->expr.names) {
		for (size_t i = 0; i < other->expr.names.len; i++) {
			if (str_equal(*name, other->expr.names.items[i]))
				vec_push(&bound->events, other->events.items[i]);
		}
	}
	return bound->events.len == bound->expr.names.len;
}

/* On a hybrid CPU a generic name is an event for each kind of core; @kind picks one. */
static struct error *add_event(struct evlist *evlist, const char *name, u32 kind, u32 *nr_kinds,
			       u32 *index)
{
	__cleanup(evlist__free) struct evlist parsed = { 0 };
	struct evsel *evsel;

	parsed.pmu_filter = evlist->pmu_filter ? xstrdup(evlist->pmu_filter) : NULL;
	parsed.filters_cores = evlist->filters_cores;
	TRY(evlist__parse(&parsed, name));
	*nr_kinds = MAX(*nr_kinds, evlist__count(&parsed));
	kind = MIN(kind, evlist__count(&parsed) - 1);
	evsel = parsed.events.items[kind];
	parsed.events.items[kind] = parsed.events.items[--parsed.events.len];
	*index = evsel->index = evlist__count(evlist);
	vec_push(&evlist->events, evsel);
	return NULL;
}

static struct error *add_events(struct bound_metric *bound, struct stat_options *options, u32 kind,
				u32 *nr_kinds)
{
	struct evlist *evlist = &options->evlist;
	const str_vec *names = &bound->expr.names;
	u32 first = evlist__count(evlist);
	bool needs_group = false;

	bound->events.len = 0;
	vec_extend_to(&bound->events, names->len, 0);
	for (int leaders = 1; leaders >= 0; leaders--) {
		for (size_t i = 0; i < names->len; i++) {
			if (must_lead(names->items[i]) != leaders)
				continue;
			needs_group |= leaders;
			TRY(add_event(evlist, names->items[i], kind, nr_kinds,
				      &bound->events.items[i]));
		}
	}
	if (!needs_group && (options->metric_no_group || options->one_group))
		return NULL;
	evlist__group(evlist, first, (u32)names->len, NULL);
	for (u32 index = first; index < evlist__count(evlist); index++)
		evlist__at(evlist, index)->weak_group = !needs_group;
	return NULL;
}

/* Without the events beside it, a figure must itself say which kind of core it is for. */
static char *label_of(const struct bound_metric *bound, const struct stat_options *options)
{
	const char *kind = NULL;

	vec_for_each(index, &bound->events) {
		const struct evsel *evsel = evlist__at(&options->evlist, *index);

		if (evsel->is_hybrid)
			kind = evsel->pmu_name;
	}
	return kind && options->metric_only ? xasprintf("%s [%s]", bound->name, kind) :
					      xstrdup(bound->name);
}

static struct error *bind_metric(bound_metrics *metrics, const struct metric *metric,
				 struct stat_options *options)
{
	size_t nr_earlier = options->metric_no_merge ? 0 : metrics->len;
	u32 nr_kinds = 1;

	for (u32 kind = 0; kind < nr_kinds; kind++) {
		struct bound_metric *bound;
		bool shared = false;

		vec_push(metrics,
			 { .name = xstrdup(metric->name), .is_percentage = metric->is_percentage });
		bound = &vec_last(metrics);
		TRY(expr__parse(&bound->expr, metric->expression));
		for (size_t i = 0; i < nr_earlier && !shared; i++) {
			const struct bound_metric *other = &metrics->items[i];

			shared = !other->is_repeated && share_events(bound, other);
		}
		if (!shared)
			TRY(add_events(bound, options, kind, &nr_kinds));
		bound->is_repeated = nr_kinds > 1;
		bound->label = label_of(bound, options);
	}
	return NULL;
}

static bool is_named(const struct metric *metric, const char *name)
{
	return strcasecmp(name, metric->name) == 0 || strcasecmp(name, metric->group) == 0;
}

static bool is_named_before(const struct metric *metric, const str_vec *names, size_t end)
{
	for (size_t i = 0; i < end; i++) {
		if (is_named(metric, names->items[i]))
			return true;
	}
	return false;
}

static struct error *unknown_metric(const struct metric_list *known, const char *name)
{
	__cleanup(pmus__free) struct pmus pmus = { 0 };
	struct suggestion nearest = { .typed = name };
	const char *remedy = "this machine has no hardware counters, as is usual in a virtual one; "
			     "see 'perf list metric'";

	vec_for_each(metric, &known->all) {
		suggestion__offer(&nearest, metric->name);
		suggestion__offer(&nearest, metric->group);
	}
	vec_for_each(pmu, pmus__all(&pmus)) {
		if ((*pmu)->is_core)
			remedy = "'perf list metric' shows those of this CPU";
	}
	return vendor_events_advise(&pmus, suggestion__error(&nearest, "metric", remedy));
}

static struct error *ask_for_top_down(const struct metric_list *known, struct stat_options *options)
{
	autofree char *group = xasprintf("TopdownL%u", options->top_down_level);
	bool has_first_level = false;

	vec_for_each(metric, &known->all) {
		has_first_level |= is_named(metric, "TopdownL1");
		if (is_named(metric, group)) {
			vec_push(&options->metric_names, steal(group));
			return NULL;
		}
	}
	if (has_first_level)
		return error__remedy(error__new("this CPU has no top-down metrics of level %u",
						options->top_down_level),
				     "'perf list metricgroup' shows its levels");
	return error__remedy(
		error__new("this machine has no top-down metrics"),
		"'perf help stat' lists the CPUs that have them; a virtual machine seldom does");
}

struct error *metrics__bind(bound_metrics *metrics, struct stat_options *options)
{
	__cleanup(metric_list__free) struct metric_list known = { 0 };
	const str_vec *names = &options->metric_names;

	if (names->len || options->top_down_level)
		vendor_metrics_load(&known);
	if (options->evlist.filters_cores)
		vendor_metrics_keep_kind(&known, options->evlist.pmu_filter);
	if (options->top_down_level)
		TRY(ask_for_top_down(&known, options));
	for (size_t i = 0; i < names->len; i++) {
		bool found = false;

		vec_for_each(metric, &known.all) {
			if (!is_named(metric, names->items[i]))
				continue;
			found = true;
			if (!is_named_before(metric, names, i))
				TRY(error__context(bind_metric(metrics, metric, options),
						   "the metric %s", metric->name));
		}
		if (!found)
			return unknown_metric(&known, names->items[i]);
	}
	return NULL;
}

void metrics__repeat(bound_metrics *metrics, size_t count, u32 shift)
{
	for (size_t i = 0; i < count; i++) {
		const struct bound_metric original = metrics->items[i];
		struct bound_metric copy = { .name = xstrdup(original.name),
					     .label = xstrdup(original.label),
					     .is_percentage = original.is_percentage };

		error__warn(expr__parse(&copy.expr, original.expr.text));
		vec_for_each(index, &original.events)
			vec_push(&copy.events, *index + shift);
		vec_push(metrics, copy);
	}
}

/* Between tabs: its name, "%" or "1", its expression, and the index of each event. */
char *bound_metric__format(const struct bound_metric *bound)
{
	struct strbuf line = { 0 };

	strbuf__addf(&line, "%s\t%s\t%s", bound->name, bound->is_percentage ? "%" : "1",
		     bound->expr.text);
	vec_for_each(index, &bound->events)
		strbuf__addf(&line, "\t%u", *index);
	return strbuf__detach(&line);
}

struct error *metrics__add_formatted(bound_metrics *metrics, const char *line,
				     const struct stat_options *options)
{
	__cleanup(str_vec__free) str_vec fields = text_pieces(line, "\t");
	const size_t first_event = 3;
	struct bound_metric *bound;
	u64 index;

	if (fields.len <= first_event)
		return error__new("it is cut off");
	vec_push(metrics, { .name = text_printable(fields.items[0]),
			    .is_percentage = str_equal(fields.items[1], "%") });
	bound = &vec_last(metrics);
	TRY(expr__parse(&bound->expr, fields.items[2]));
	for (size_t i = first_event; i < fields.len; i++) {
		if (!parse_u64(fields.items[i], &index) || !evlist__at(&options->evlist, index))
			return error__new("it names an event that is not there");
		vec_push(&bound->events, (u32)index);
	}
	if (bound->events.len != bound->expr.names.len)
		return error__new("its events are not those of its formula");
	bound->label = label_of(bound, options);
	return NULL;
}

void metrics__free(bound_metrics *metrics)
{
	vec_for_each(bound, metrics) {
		free(bound->name);
		free(bound->label);
		expr__free(&bound->expr);
		vec_free(&bound->events);
	}
	vec_free(metrics);
}
