/* What this machine can measure, as candidates for -e and -M. */
#include "cmd/complete/offer.h"
#include "format/event/catalog.h"
#include "format/event/tracefs.h"
#include "format/event/vendor-metrics.h"

static bool is_offered(enum event_kind kind)
{
	/* Listing tracepoints would mount tracefs, which pressing Tab must not do. */
	if (kind == EVENT_TRACEPOINT)
		return tracefs_is_mounted();
	return kind != EVENT_RAW && kind != EVENT_BREAKPOINT;
}

void offer__add_events(struct offer *offer)
{
	__cleanup(catalog__free) struct catalog catalog = { 0 };

	offer__start_after(offer, ",{");
	for (enum event_kind kind = 0; kind < NR_EVENT_KINDS; kind++) {
		if (is_offered(kind))
			error__free(catalog__add(&catalog, kind, NULL));
	}
	vec_for_each(entry, &catalog.entries) {
		offer__add(offer, entry->name, NULL);
		if (entry->alias)
			offer__add(offer, entry->alias, NULL);
	}
}

void offer__add_metrics(struct offer *offer)
{
	__cleanup(str_vec__free) str_vec groups = { 0 };
	__cleanup(metric_list__free) struct metric_list metrics = { 0 };

	vendor_metrics_load(&metrics);
	vec_for_each(metric, &metrics.all) {
		if (!metric_list__is_first_of_name(&metrics, metric))
			continue;
		offer__add(offer, metric->name, metric->description);
		if (!str_vec__contains(&groups, metric->group))
			vec_push(&groups, xstrdup(metric->group));
	}
	offer__add_all(offer, &groups);
}
