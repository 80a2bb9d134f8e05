/* From one event as it was written to the evsels that it stands for. */
#pragma once

#include "base/suggest.h"
#include "format/event/evlist.h"
#include "format/event/pmu.h"

struct written_event {
	const char *start; /* where it stands in the list */
	char *text;	   /* all of it, for the evsel's name */
	char *name;	   /* what precedes the first slash or colon */
	char *modifiers;   /* scanned; "" for none */
	bool has_slashes;
	term_list terms;
};

struct event_lookup {
	struct evlist *evlist;
	struct pmus pmus;
	/* An event that several PMUs offer is added for each, or else for this one alone. */
	const struct pmu *only_pmu;
	pmu_list spread_over; /* the PMUs of such events so far */
	const char *fault_at; /* the place of the last error, if it has its own */
};

/* Sets @known if this is the name of an event, tracepoints aside. */
struct error *event_lookup__knows(struct event_lookup *lookup, const char *name, bool *known)
	__must_check;
/* Clears @found, and adds nothing, if the name is neither an event's nor a PMU's. */
struct error *event_lookup__add(struct event_lookup *lookup, const struct written_event *event,
				bool *found) __must_check;
/* Adds an event that needs no looking up, such as a breakpoint. */
struct error *event_lookup__add_attr(struct event_lookup *lookup, const struct written_event *event,
				     const struct perf_event_attr *attr) __must_check;
/* Offers every name that event_lookup__add() has tried. */
void event_lookup__suggest(struct event_lookup *lookup, bool with_pmus, struct suggestion *nearest);
void event_lookup__free(struct event_lookup *lookup);
