#include "format/event/memory-events.h"

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "format/event/pmu.h"
#include "format/event/vendor-events.h"

#define USUAL_LEAST_LATENCY 30
#define IBS_LATENCY_STEP 128
#define IBS_HIGHEST_LATENCY 2048

static bool samples_precisely(const struct pmu *pmu)
{
	s64 precision = 1;

	file_read_number(&precision, "%s/caps/max_precise", pmu->path);
	return precision > 0;
}

static char *intel_loads(const struct pmu *pmu, const struct memory_request *request)
{
	u32 latency = request->least_latency ? request->least_latency : USUAL_LEAST_LATENCY;
	autofree char *loads = xasprintf("%s/mem-loads,ldlat=%u/", pmu->name, latency);

	/* Where this event exists, a load's source is right only in a group that it leads. */
	if (pmu__find_event(pmu, "mem-loads-aux"))
		return xasprintf("{%s/mem-loads-aux/,%s}:P", pmu->name, loads);
	return xasprintf("%sP", loads);
}

/* One event of each kind, which names every kind of core that has it. */
static struct error *add_intel(memory_events *events, struct pmus *pmus,
			       const struct memory_request *request)
{
	STRBUF(loads);
	STRBUF(stores);

	vec_for_each(each, pmus__all(pmus)) {
		struct pmu *pmu = *each;

		if (!pmu->is_core || !samples_precisely(pmu))
			continue;
		TRY(pmu__load_events(pmu));
		if (pmu__find_event(pmu, "mem-loads")) {
			autofree char *text = intel_loads(pmu, request);

			strbuf__addf(&loads, "%s%s", loads.len ? "," : "", text);
		}
		if (pmu__find_event(pmu, "mem-stores"))
			strbuf__addf(&stores, "%s%s/mem-stores/P", stores.len ? "," : "",
				     pmu->name);
	}
	if (loads.len)
		vec_push(events, { "ldlat-loads", MEMORY_LOADS, strbuf__detach(&loads) });
	if (stores.len)
		vec_push(events, { "ldlat-stores", MEMORY_STORES, strbuf__detach(&stores) });
	return NULL;
}

static struct error *add_ibs(memory_events *events, const struct pmu *pmu,
			     const struct memory_request *request)
{
	u32 latency = request->least_latency;
	STRBUF(terms);

	/* The hardware samples every privilege level, and only newer kernels can filter for it. */
	if (pmu__has_format(pmu, "swfilt"))
		strbuf__add_str(&terms, "swfilt=1");
	else if (request->one_privilege)
		return error__remedy(
			error__new("this kernel cannot limit IBS to user space or to the kernel"),
			"leave out -U and -K");
	if (latency && !pmu__has_format(pmu, "ldlat"))
		log_warning("--ldlat is ignored, since IBS cannot filter by latency here");
	else if (latency % IBS_LATENCY_STEP || latency > IBS_HIGHEST_LATENCY)
		return error__new("--ldlat: IBS takes a multiple of %d, up to %d", IBS_LATENCY_STEP,
				  IBS_HIGHEST_LATENCY);
	else if (latency)
		strbuf__addf(&terms, "%sldlat=%u", terms.len ? "," : "", latency);
	vec_push(events,
		 { "mem-ldst", MEMORY_BOTH, xasprintf("%s/%s/", pmu->name, strbuf__str(&terms)) });
	return NULL;
}

static const char *why_none(struct pmus *pmus)
{
	const char *reason =
		"the kernel shows no hardware counters (PMU), as in most virtual machines";

	vec_for_each(pmu, pmus__all(pmus)) {
		if (str_starts_with((*pmu)->name, "arm_spe"))
			return "Arm's SPE writes a hardware trace, which is not supported";
		if ((*pmu)->is_core && !samples_precisely(*pmu))
			reason = "its counters cannot sample precisely (PEBS or IBS), as in most "
				 "virtual machines";
		else if ((*pmu)->is_core)
			reason = "the kernel offers neither Intel's mem-loads and mem-stores nor "
				 "AMD's ibs_op";
	}
	return reason;
}

struct error *memory_events__find(memory_events *events, const struct memory_request *request)
{
	__cleanup(pmus__free) struct pmus pmus = { 0 };
	const struct pmu *ibs = pmus__find(&pmus, "ibs_op");

	TRY(ibs ? add_ibs(events, ibs, request) : add_intel(events, &pmus, request));
	if (events->len)
		return NULL;
	return error__remedy(
		error__new("this CPU cannot sample memory accesses: %s", why_none(&pmus)),
		"'perf record -d -e page-faults' shows the data that causes faults on any machine");
}

void memory_events__free(memory_events *events)
{
	vec_for_each(event, events)
		free(event->text);
	vec_free(events);
}
