#include "format/event/vendor-metrics.h"

#include "base/file.h"
#include "format/event/pmu.h"

void vendor_metrics_load(struct metric_list *list)
{
	__cleanup(pmus__free) struct pmus pmus = { 0 };
	autofree char *cpus_path = xasprintf("%s/devices/system/cpu", sysfs_root());

	metric_list__add_generic(list);
	vec_for_each(entry, pmus__all(&pmus)) {
		const struct pmu *pmu = *entry;
		const struct core_pmu core = { pmu->name, pmu->path, cpus_path,
					       pmu->cpus.len ? pmu->cpus.items[0] : 0,
					       pmu->is_hybrid };

		/* A kind whose cores are all offline has no CPUs. */
		if (pmu->is_core && (pmu->cpus.len || !pmu->is_hybrid))
			arch_add_core_metrics(list, &core);
	}
}

void vendor_metrics_keep_kind(struct metric_list *list, const char *pattern)
{
	size_t kept = 0;

	vec_for_each(metric, &list->all) {
		if (!metric->core_kind || pmu_name_matches(pattern, metric->core_kind))
			list->all.items[kept++] = *metric;
	}
	list->all.len = kept;
}
