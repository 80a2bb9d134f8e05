/* Which events are one event on several kinds of core. It needs only what a recording holds. */
#pragma once

#include "format/event/evlist.h"

/* "cpu_core/cycles/u" gives "cycles:u", to be freed. NULL if no core's PMU leads the name. */
char *event_name_without_kind(const char *name);

/*
 * Sets first_kind in each event that another kind of core counts too. @kinds names the cores' PMUs,
 * if a recording lists them.
 */
void evlist__link_kinds(struct evlist *evlist, const str_vec *kinds);
/* After that: has the first of each set stand for all, under the name that they share. */
void evlist__add_up_kinds(struct evlist *evlist);

/* Whether its samples go to the event of another kind of core. */
static inline bool evsel__is_added_to_another(const struct evsel *evsel)
{
	return evsel->first_kind && evsel->first_kind != evsel && evsel->first_kind->added_kinds;
}

static inline bool evsel__is_shown(const struct evsel *evsel)
{
	return !evsel__is_dummy(evsel) && !evsel__is_added_to_another(evsel) &&
	       evsel->heap_event != HEAP_FREED;
}

/* Whether it stands for the work on only one of the machine's kinds of core. */
static inline bool evsel__is_one_kind(const struct evsel *evsel)
{
	return evsel->is_hybrid && !evsel->added_kinds;
}

/* Whether a user means this event by @typed, which may leave out the modifiers. */
bool evsel__is_called(struct evsel *evsel, const char *typed);
/* Whether events of two recordings count the same thing, whatever the kinds of core. */
bool evsel__pairs_with(struct evsel *a, struct evsel *b);
/* And in the same parts of the system, so that their costs can be added up or set side by side. */
bool evsel__counts_the_same(struct evsel *a, struct evsel *b);
/* The name, and the kinds that were added up, as in "cycles (cpu_core + cpu_atom)". */
const char *evsel__title(struct evsel *evsel);

/* Whether the events from @first on count on several kinds, so that no group can hold them. */
bool evlist__mixes_kinds(const struct evlist *evlist, u32 first);

/* For --group. */
struct error *evlist__group_all(struct evlist *evlist);
