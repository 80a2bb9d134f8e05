/* The events that this machine offers, in the order in which `perf list` shows them. */
#pragma once

#include "format/event/pmu.h"

enum event_kind {
	EVENT_HARDWARE,
	EVENT_SOFTWARE,
	EVENT_TOOL,
	EVENT_FACT, /* the tool events that describe the machine */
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
	const char *unit;     /* the only PMUs to list, as for pmu_name_matches(); or NULL */

	VEC(struct catalog_entry) entries;
	const char *pattern;
	struct pmus pmus;
	struct arena strings;
};

/* Appends the events of a kind whose name, alias or topic matches a glob, or all for NULL. */
struct error *catalog__add(struct catalog *catalog, enum event_kind kind, const char *pattern)
	__must_check;
/* Whether the unit, if there is one, is the PMU of some cores. */
bool catalog__covers_cores(struct catalog *catalog);
void catalog__free(struct catalog *catalog);
