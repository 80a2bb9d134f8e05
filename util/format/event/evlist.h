/* The events of a run or a recording, in order. It owns them. All zeroes is an empty list. */
#pragma once

#include "base/hashmap.h"
#include "format/event/evsel.h"

struct evlist {
	VEC(struct evsel *) events;
	struct hashmap index_by_id;
	u32 last_parsed; /* the index of the first event of the latest -e */
	/* Limits the cores' PMUs, or else the others, that a name is spread over; or NULL. */
	char *pmu_filter;
	bool filters_cores;
};

#define evlist__for_each(evsel_, evlist)                           \
	for (struct evsel *evsel_ = evlist__at(evlist, 0); evsel_; \
	     evsel_ = evlist__at(evlist, evsel_->index + 1))

/* NULL past the end. */
static inline struct evsel *evlist__at(const struct evlist *evlist, size_t index)
{
	return index < evlist->events.len ? evlist->events.items[index] : NULL;
}

static inline u32 evlist__count(const struct evlist *evlist)
{
	return (u32)evlist->events.len;
}

struct evsel *evlist__add(struct evlist *evlist, const struct perf_event_attr *attr,
			  const char *name) __attribute__((returns_nonnull));
void evlist__add_id(struct evlist *evlist, struct evsel *evsel, u64 id);
/* Makes one group of @count events. Returns false if some are missing or already in a group. */
bool evlist__group(struct evlist *evlist, u32 first, u32 count, const char *name);
/* Appends copies of the first @count events, with their groups. They must have no ids yet. */
void evlist__repeat(struct evlist *evlist, u32 count);
/* Drops all but the first @count events. They must have no ids yet. */
void evlist__truncate(struct evlist *evlist, u32 count);
void evlist__free(struct evlist *evlist);

/* The union of the events' sample types. */
u64 evlist__sample_type(const struct evlist *evlist);
struct evsel *evlist__find_id(const struct evlist *evlist, u64 id);
/* The event of a record with this sample id; the first for 0, which synthesized records carry. */
struct evsel *evlist__event_of_id(const struct evlist *evlist, u64 id);

/* The event that one of the kernel's records belongs to, or NULL. */
static inline struct evsel *evlist__event_of(const struct evlist *evlist,
					     const struct record_header *record)
{
	struct evsel *first = evlist__at(evlist, 0);

	if (likely(evlist->events.len <= 1))
		return first;
	return evlist__event_of_id(evlist, sample_layout__id(&first->layout, record));
}

/* The time of one of the kernel's records, or 0 if it has none. */
static inline u64 evlist__time_of(const struct evlist *evlist, const struct record_header *record)
{
	const struct evsel *evsel = evlist__event_of(evlist, record);

	return evsel ? sample_layout__time(&evsel->layout, record) : 0;
}
