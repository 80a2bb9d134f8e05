#include "cmd/stat/rows.h"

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

const char *view__scope_kind(const struct stat_view *view)
{
	static const char *const kinds[] = {
		[AGGREGATE_CPU] = "cpu",   [AGGREGATE_CORE] = "core",
		[AGGREGATE_DIE] = "die",   [AGGREGATE_SOCKET] = "socket",
		[AGGREGATE_NODE] = "node", [AGGREGATE_THREAD] = "thread",
	};

	return kinds[view->options->aggregation];
}

void view__add_timestamp(const struct stat_view *view, struct strbuf *out)
{
	strbuf__addf(out, "%6llu.%09llu", view->timestamp_ns / NSEC_PER_SEC,
		     view->timestamp_ns % NSEC_PER_SEC);
}
