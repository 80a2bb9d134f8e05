/* The metrics of -M, as data. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"

struct metric {
	const char *name;
	const char *group;
	const char *expression; /* for stats/expr.h, with events in square brackets */
	const char *description;
	bool is_percentage;
	const char *core_kind; /* the PMU that it is for on a CPU with several, and else NULL */
};

/* It owns its strings. A name may appear once for each kind of core. All zeroes is empty. */
struct metric_list {
	VEC(struct metric) all;
	struct arena strings;
};

/* One kind of core, as sysfs shows it. */
struct core_pmu {
	const char *name;
	const char *path;
	const char *cpus_path; /* devices/system/cpu */
	int first_cpu;
	bool is_one_of_several;
};

/* Expressions for numbers of issue slots. '@' stands for the PMU's name. */
struct top_down {
	const char *all, *frontend, *speculation, *retiring, *backend;
};

void metric_list__add_generic(struct metric_list *list);
void metric_list__add_top_down(struct metric_list *list, const struct core_pmu *pmu,
			       const struct top_down *slots);
/* The second level. @parts has the slots of fetch latency, mispredicts, heavy operations and
 * memory. */
void metric_list__add_top_down_parts(struct metric_list *list, const struct core_pmu *pmu,
				     const struct top_down *slots, const struct top_down *parts);
bool metric_list__is_first_of_name(const struct metric_list *list, const struct metric *metric);
void metric_list__free(struct metric_list *list);

/* Whether Linux gives such a name to a core's PMU, on any processor. */
bool is_core_pmu_name(const char *name);
/* Whether the kernel names all these events in sysfs. They have a space between them. */
bool core_pmu__lists(const struct core_pmu *pmu, const char *events);

/* For each host's folder: appends the metrics that only some cores have. */
void arch_add_core_metrics(struct metric_list *list, const struct core_pmu *pmu);
