#include "arch/quirks.h"

#include <strings.h>

#include "base/file.h"
#include "base/log.h"

#define USUAL_LEAST_LATENCY 30
#define IBS_LOWEST_LATENCY 128
#define IBS_HIGHEST_LATENCY 2048

static char *intel_loads(const struct core_pmu *pmu, const struct memory_request *request)
{
	u32 latency = request->least_latency ? request->least_latency : USUAL_LEAST_LATENCY;
	autofree char *loads = xasprintf("%s/mem-loads,ldlat=%u/", pmu->name, latency);

	/* Where this event exists, a load's source is right only in a group that it leads. */
	if (core_pmu__lists(pmu, "mem-loads-aux"))
		return xasprintf("{%s/mem-loads-aux/,%s}:P", pmu->name, loads);
	return xasprintf("%sP", loads);
}

/* One event of each kind, which names every kind of core that has it. */
static void add_intel(memory_events *events, const core_pmus *cores,
		      const struct memory_request *request, const char **why_none)
{
	STRBUF(loads);
	STRBUF(stores);

	vec_for_each(pmu, cores) {
		if (file_read_number(1, "%s/caps/max_precise", pmu->path) <= 0) {
			*why_none =
				"its counters cannot sample precisely (PEBS or IBS), as in most "
				"virtual machines";
			continue;
		}
		*why_none = "the kernel offers neither Intel's mem-loads and mem-stores nor "
			    "AMD's ibs_op";
		if (core_pmu__lists(pmu, "mem-loads")) {
			autofree char *text = intel_loads(pmu, request);

			strbuf__addf(&loads, "%s%s", loads.len ? "," : "", text);
		}
		if (core_pmu__lists(pmu, "mem-stores"))
			strbuf__addf(&stores, "%s%s/mem-stores/P", stores.len ? "," : "",
				     pmu->name);
	}
	if (loads.len)
		vec_push(events, { "ldlat-loads", MEMORY_LOADS, strbuf__detach(&loads) });
	if (stores.len)
		vec_push(events, { "ldlat-stores", MEMORY_STORES, strbuf__detach(&stores) });
}

static bool ibs_has(const char *file)
{
	autofree char *text =
		file_read_value("%s/bus/event_source/devices/ibs_op/%s", sysfs_root(), file);

	return text;
}

static struct error *add_ibs(memory_events *events, const struct memory_request *request)
{
	u32 latency = request->least_latency;
	STRBUF(terms);

	/* The hardware samples every privilege level, and only newer kernels can filter for it. */
	if (ibs_has("format/swfilt"))
		strbuf__add_str(&terms, "swfilt=1");
	else if (request->one_privilege)
		return error__remedy(
			error__new("this kernel cannot limit IBS to user space or to the kernel"),
			"leave out --all-user and --all-kernel");
	if (latency && !ibs_has("format/ldlat"))
		log_warning("--ldlat is ignored, since IBS cannot filter by latency here");
	else if (latency && (latency < IBS_LOWEST_LATENCY || latency > IBS_HIGHEST_LATENCY))
		return error__new("--ldlat: IBS takes %d to %d cycles", IBS_LOWEST_LATENCY,
				  IBS_HIGHEST_LATENCY);
	else if (latency)
		strbuf__addf(&terms, "%sldlat=%u", terms.len ? "," : "", latency);
	vec_push(events, { "mem-ldst", MEMORY_BOTH, xasprintf("ibs_op/%s/", strbuf__str(&terms)) });
	return NULL;
}

static struct error *add_memory_events(memory_events *events, const core_pmus *cores,
				       const struct memory_request *request, const char **why_none)
{
	if (ibs_has("type"))
		return add_ibs(events, request);
	add_intel(events, cores, request, why_none);
	return NULL;
}

static const char *register_term(u64 index)
{
	if (index == 0x1a6 || index == 0x1a7)
		return "offcore_rsp";
	if (index == 0x3f6)
		return "ldlat";
	return index == 0x3f7 ? "frontend" : NULL;
}

/* Intel's files give made-up codes to the events of fixed counters. */
static void encode_fixed_counter(const char *name, u64 *code, u64 *umask)
{
	if (*code)
		return;
	if (*umask == 2 || strcasecmp(name, "inst_retired.any") == 0) {
		*code = *umask == 2 ? 0x3c : 0xc0;
		*umask = 0;
	}
}

const struct event_quirks arch_quirks = {
	.group_leader = "slots",
	.register_term = register_term,
	.correct_code = encode_fixed_counter,
	.add_memory_events = add_memory_events,
};
