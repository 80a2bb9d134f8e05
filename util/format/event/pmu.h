/* The kernel's event sources, as sysfs (or the tree at $SYSFS_PATH) describes them. */
#pragma once

#include "base/arena.h"
#include "base/hashmap.h"
#include "format/event/terms.h"

/* A name for a list of terms. Its strings live as long as its PMU. */
struct pmu_event {
	const char *name;
	const char *terms;
	const char *unit; /* or NULL */
	double scale;	  /* 0 for none */
	/* The rest is set only for the CPU vendor's events. */
	const char *topic;
	const char *description; /* or NULL */
	bool deprecated;
};

struct pmu {
	char *name;
	char *path;
	u32 type;
	int_vec cpus; /* the only CPUs on which it counts; empty for all */
	bool is_core;
	bool is_hybrid; /* it is that of one of several kinds of core */
	bool events_loaded;
	VEC(struct pmu_event) events; /* see pmu__load_events() */
	struct hashmap event_index;
	struct arena strings;
};

typedef VEC(struct pmu *) pmu_list;

/* The PMUs that have been read so far. All zeroes is a fresh set. */
struct pmus {
	pmu_list known;
	bool complete;
};

/* NULL if there is none of this name. */
struct pmu *pmus__find(struct pmus *pmus, const char *name);
/* The kinds of core in the order of their CPUs, and then the rest by name. */
const pmu_list *pmus__all(struct pmus *pmus);
/* Adds a PMU for each kind of core if the CPU has more than one kind, and else none. */
void pmus__hybrid(struct pmus *pmus, pmu_list *found);
/* Their names as a list for a message, to be freed; or NULL if there are none. */
char *pmus__name_kinds(struct pmus *pmus);
/* A kind of core by its PMU's name, or by the end of that: "atom" or "a55". */
struct error *pmus__find_kind(struct pmus *pmus, const char *name, const struct pmu **kind)
	__must_check;
void pmus__free(struct pmus *pmus);

/* "imc" stands for uncore_imc_0, uncore_imc_1 and so on, and a glob for what it matches. */
bool pmu_name_matches(const char *pattern, const char *name);

/* Adds the events that sysfs names. */
struct error *pmu__load_kernel_events(struct pmu *pmu) __must_check;
/* Ignores case. NULL if it is not among the loaded events. */
struct pmu_event *pmu__find_event(const struct pmu *pmu, const char *name);
/* The first event of a name stays. */
void pmu__add_event(struct pmu *pmu, const struct pmu_event *event);

/* The names of the terms that stand for bits of the attr. */
void pmu__list_formats(const struct pmu *pmu, str_vec *names);
bool pmu__has_format(const struct pmu *pmu, const char *name);
/* Replaces the bits that the term stands for. */
struct error *pmu__encode(const struct pmu *pmu, const struct term *term,
			  struct perf_event_attr *attr) __must_check;
