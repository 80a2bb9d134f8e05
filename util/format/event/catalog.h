/* The events that this machine offers, in the order in which `perf list` shows them. */
#pragma once

#include "format/event/pmu.h"

enum event_kind {
	EVENT_HARDWARE,
	EVENT_SOFTWARE,
	EVENT_TOOL,
	EVENT_CACHE,
	EVENT_PMU,
	EVENT_RAW, /* these two are forms to fill in */
	EVENT_BREAKPOINT,
	EVENT_TRACEPOINT,
	EVENT_SDT, /* its entries come from binaries, so the catalog's owner adds them */
	NR_EVENT_KINDS
};

/* Its strings live as long as the catalog. */
struct catalog_entry {
	enum event_kind kind;
	const char *name;
	const char *alias;	       /* or NULL */
	const struct pmu *pmu;	       /* or NULL */
	const struct pmu_event *event; /* for EVENT_PMU */
};

struct catalog {
	/* Set these first. */
	bool with_deprecated;
	const char *core_pmu; /* on a hybrid CPU, the only kind of core to list; or NULL */

	VEC(struct catalog_entry) entries;
	const char *pattern;
	struct pmus pmus;
	struct arena strings;
};

/* Appends the events of a kind whose name, alias or topic matches a glob, or all for NULL. */
struct error *catalog__add(struct catalog *catalog, enum event_kind kind, const char *pattern)
	__must_check;
void catalog__free(struct catalog *catalog);
