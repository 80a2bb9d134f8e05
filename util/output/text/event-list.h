/* What `perf list` prints. */
#pragma once

#include "arch/metrics.h"
#include "base/json.h"
#include "format/event/catalog.h"

enum list_format {
	LIST_TEXT,
	LIST_NAMES, /* on one line, for shell completion */
	LIST_JSON,
};

enum metric_view {
	METRICS_ALONE,
	METRIC_GROUPS_ALONE,
	METRICS_IN_GROUPS,
};

struct event_list {
	struct strbuf *out;
	enum list_format format;
	bool with_descriptions;
	bool with_encodings;
	const char *unit; /* leaves out the metrics of other kinds of core; or NULL */
	struct json json; /* private */
};

void event_list__begin(struct event_list *list);
void event_list__add_events(struct event_list *list, const struct catalog *catalog);
/* Those whose name or group matches a glob; or for NULL all, under a heading. */
void event_list__add_metrics(struct event_list *list, enum metric_view view, const char *pattern);
void event_list__end(struct event_list *list);
