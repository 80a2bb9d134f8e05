/* A recording as a store sees it: a series of stacks for each event, process name and container. */
#pragma once

#include "analysis/named/named-profile.h"
#include "output/push/labels.h"

/* What an event's values are called. */
struct value_types {
	const char *family; /* Pyroscope's name for the kind of profile */
	const char *count_type, *type, *unit;
	const char *period_type;
	u64 period; /* the mean; 0 where samples are not evenly spaced */
	bool counts_objects;
};

struct series_row {
	u32 stack;
	u64 count, weight;
};

struct series {
	const char *labels[NR_OWN_LABELS]; /* "" for none; equal ones are one pointer */
	u32 event;
	VEC(struct series_row) rows; /* at least one */
};

/* All zeroes is empty. */
struct series_set {
	struct named_profile profile;
	const struct given_labels *given;
	VEC(struct value_types) types; /* by event */
	VEC(struct series) list;       /* by service and event, whatever names the frames have */
	u64 time, duration;	       /* in nanoseconds, since 1970 */
};

/* Fills in the rest from @set->profile, of one recording. @event may be EVERY_EVENT. */
void series_set__make(struct series_set *set, const struct given_labels *given, u32 event);
void series_set__free(struct series_set *set);
