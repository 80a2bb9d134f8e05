#include "stat/metrics.h"

#include <strings.h>

#include "base/suggest.h"
#include "base/text.h"
#include "event/parse.h"

/* The kernel counts Intel's top-down events only in a group that this one leads. */
static bool must_lead(const char *event)
{
	return str_equal(event, "slots") || str_ends_with(event, "/slots/");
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

static struct error *bind_metric(bound_metrics *metrics, const struct metric *metric,
				 struct stat_options *options)
{
	size_t nr_earlier = metrics->len;
	u32 nr_kinds = 1;

	vec_for_each(earlier, metrics) {
		if (earlier->metric == metric)
			return NULL;
	}
	for (u32 kind = 0; kind < nr_kinds; kind++) {
		struct bound_metric *bound;
		bool shared = false;

		vec_push(metrics, { .metric = metric });
		bound = &vec_last(metrics);
		TRY(expr__parse(&bound->expr, metric->expression));
		for (size_t i = 0; i < nr_earlier && !shared && !options->metric_no_merge; i++) {
			const struct bound_metric *other = &metrics->items[i];
			bool is_hybrid = (i && other[-1].metric == other->metric) ||
					 other[1].metric == other->metric;

			shared = !is_hybrid && share_events(bound, other);
		}
		if (!shared)
			TRY(add_events(bound, options, kind, &nr_kinds));
	}
	return NULL;
}

struct error *metrics__bind(bound_metrics *metrics, struct stat_options *options)
{
	autovec metric_list known = { 0 };

	if (options->metric_names.len)
		arch_metrics(&known);
	vec_for_each(name, &options->metric_names) {
		struct suggestion nearest = { .typed = *name };
		bool found = false;

		vec_for_each(entry, &known) {
			const struct metric *metric = *entry;

			suggestion__offer(&nearest, metric->name);
			suggestion__offer(&nearest, metric->group);
			if (strcasecmp(*name, metric->name) != 0 &&
			    strcasecmp(*name, metric->group) != 0)
				continue;
			found = true;
			TRY(error__context(bind_metric(metrics, metric, options), "the metric %s",
					   metric->name));
		}
		if (!found)
			return suggestion__error(&nearest, "metric",
						 "'perf list metric' shows those of this CPU");
	}
	return NULL;
}

void metrics__free(bound_metrics *metrics)
{
	vec_for_each(bound, metrics) {
		expr__free(&bound->expr);
		vec_free(&bound->events);
	}
	vec_free(metrics);
}
