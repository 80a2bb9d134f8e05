#include "format/event/kinds.h"

#include <strings.h>

#include "arch/metrics.h"
#include "base/intern.h"
#include "base/text.h"
#include "format/event/names.h"

/* The parts of "cpu_core/cycles:p,period=9/u". */
struct name_parts {
	char *pmu, *event, *terms, *modifiers;
};

static void name_parts__free(struct name_parts *parts)
{
	free(parts->pmu);
	free(parts->event);
	free(parts->terms);
	free(parts->modifiers);
}

/* Returns false, and fills in only the event, unless a core's PMU leads the name. */
static bool split_name(const char *name, const str_vec *kinds, struct name_parts *parts)
{
	const char *first = strchr(name, '/'), *last = strrchr(name, '/');
	autofree char *pmu = first == last ? NULL : xstrndup(name, (size_t)(first - name));
	autofree char *inside = NULL;
	char *terms, *modifiers;

	/* Saved counters and older recordings do not list the kinds, so the name must do. */
	if (!pmu || !(is_core_pmu_name(pmu) || (kinds && str_vec__contains(kinds, pmu)))) {
		parts->event = xstrndup(name, strcspn(name, ":/"));
		return false;
	}
	terms = inside = xstrndup(first + 1, (size_t)(last - first - 1));
	/* An event that is spelled out in terms has no other name. */
	modifiers = inside[strcspn(inside, ",=")] == '=' ? steal(terms) : strsep(&terms, ",");
	parts->pmu = steal(pmu);
	parts->event = xstrdup(strsep(&modifiers, ":"));
	parts->terms = terms ? xstrdup(terms) : NULL;
	parts->modifiers =
		xasprintf("%s%s", modifiers ? modifiers : "", last + 1 + (last[1] == ':'));
	return true;
}

static char *without_kind(const char *name, const str_vec *kinds)
{
	__cleanup(name_parts__free) struct name_parts parts = { 0 };

	if (!split_name(name, kinds, &parts) || !*parts.event)
		return NULL;
	if (parts.terms)
		return xasprintf("%s/%s/%s", parts.event, parts.terms, parts.modifiers);
	return xasprintf("%s%s%s", parts.event, *parts.modifiers ? ":" : "", parts.modifiers);
}

char *event_name_without_kind(const char *name)
{
	return without_kind(name, NULL);
}

static bool has_generic_type(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

/* The type of the PMU that the attr names, or 0. */
static u32 pmu_type_of(const struct perf_event_attr *attr)
{
	if (has_generic_type(attr))
		return (u32)(attr->config >> 32);
	return attr->type == PERF_TYPE_RAW || attr->type >= PERF_TYPE_MAX ? attr->type : 0;
}

static struct generic_event generic_event_of(const struct evsel *evsel)
{
	if (has_generic_type(&evsel->attr))
		return (struct generic_event){ true, evsel->attr.type, (u32)evsel->attr.config };
	return evsel->stands_for;
}

/* Gives an event of a recording what the parser gives one that is typed. */
static void learn_from_name(struct evsel *evsel, const struct name_parts *parts,
			    const str_vec *kinds)
{
	struct perf_event_attr generic = { 0 };

	evsel->is_hybrid |= has_generic_type(&evsel->attr) && kinds && kinds->len != 1;
	if (!parts->pmu)
		return;
	evsel->is_hybrid |= kinds && kinds->len > 1 && str_vec__contains(kinds, parts->pmu);
	if (!evsel->pmu_name)
		evsel->pmu_name = xstrdup(parts->pmu);
	/* Newer versions of upstream take the number of "cycles" from sysfs. */
	if (generic_event_parse(parts->event, &generic) && has_generic_type(&generic))
		evsel->stands_for =
			(struct generic_event){ true, generic.type, (u32)generic.config };
}

/* What is the same on every kind. Precision is not: each kind gives what it can. */
static u32 identify(struct intern_table *identities, const struct evsel *evsel,
		    const struct name_parts *parts)
{
	const struct perf_event_attr *attr = &evsel->attr;
	struct generic_event generic = generic_event_of(evsel);
	STRBUF(key);

	if (generic.is_set)
		strbuf__addf(&key, "%u %u", generic.type, generic.config);
	else
		strbuf__addf(&key, "%s/%s", parts->event, parts->terms ? parts->terms : "");
	strbuf__addf(&key, " %d%d%d %llx %llx %s", attr->exclude_user, attr->exclude_kernel,
		     attr->exclude_host, (u64)attr->sample_regs_user, (u64)attr->branch_sample_type,
		     evsel->cgroup ? evsel->cgroup : "");
	return intern__add_str(identities, key.data);
}

void evlist__link_kinds(struct evlist *evlist, const str_vec *kinds)
{
	__cleanup(intern__free) struct intern_table identities = { 0 };
	/* An event that was asked for twice makes two sets. */
	__cleanup(hashmap__free) struct hashmap times_seen = { 0 };
	__cleanup(hashmap__free) struct hashmap first_of_set = { 0 };

	evlist__for_each(evsel, evlist) {
		__cleanup(name_parts__free) struct name_parts parts = { 0 };
		u32 pmu_type = pmu_type_of(&evsel->attr), identity, set;
		struct evsel *first;

		/* Events of PMUs outside the cores are not added up here. */
		if (!pmu_type || evsel->merged_name)
			continue;
		split_name(evsel__name(evsel), kinds, &parts);
		learn_from_name(evsel, &parts, kinds);
		if (!parts.pmu && !evsel->is_hybrid && strchr(evsel__name(evsel), '/'))
			continue;
		identity = identify(&identities, evsel, &parts);
		set = hashmap__get(&times_seen, identity, pmu_type);
		set = set == NO_ID ? 0 : set + 1;
		hashmap__put(&times_seen, identity, pmu_type, set);
		first = evlist__at(evlist,
				   hashmap__add(&first_of_set, identity, set, evsel->index));
		if (first == evsel)
			continue;
		first->first_kind = evsel->first_kind = first;
		first->is_hybrid = evsel->is_hybrid = true;
	}
}

bool evlist__mixes_kinds(const struct evlist *evlist, u32 first)
{
	const char *kind = NULL;

	for (u32 i = first; i < evlist__count(evlist); i++) {
		const char *pmu = evlist__at(evlist, i)->pmu_name;

		if (!evlist__at(evlist, i)->is_hybrid)
			continue;
		if (kind && !str_equal(kind, pmu))
			return true;
		kind = pmu;
	}
	return false;
}

struct error *evlist__group_all(struct evlist *evlist)
{
	u32 count = evlist__count(evlist);

	if (!count || evlist__at(evlist, 0)->nr_members == count)
		return NULL;
	if (evlist__mixes_kinds(evlist, 0))
		return error__remedy(
			error__new("--group cannot hold events of several kinds of core"),
			"write -e '{A,B}', which makes a group for each kind");
	if (!evlist__group(evlist, 0, count, NULL))
		return error__new("--group cannot be used with events that are in groups already");
	return NULL;
}

static void add_kind_to(struct evsel *first, const struct evsel *evsel)
{
	autofree char *earlier = first->added_kinds;
	autofree char *by_type = xasprintf("PMU %u", pmu_type_of(&evsel->attr));

	first->added_kinds = xasprintf("%s%s%s", earlier ? earlier : "", earlier ? " + " : "",
				       evsel->pmu_name ? evsel->pmu_name : by_type);
}

void evlist__add_up_kinds(struct evlist *evlist)
{
	evlist__for_each(evsel, evlist) {
		if (evsel->first_kind)
			add_kind_to(evsel->first_kind, evsel);
	}
	evlist__for_each(evsel, evlist) {
		str_vec own_kind = { .items = &evsel->pmu_name, .len = evsel->pmu_name != NULL };
		autofree char *shared = NULL;

		if (!evsel->added_kinds)
			continue;
		shared = without_kind(evsel__name(evsel), &own_kind);
		if (shared)
			evsel__set_name(evsel, shared);
		evsel->title = xasprintf("%s (%s)", evsel->name, evsel->added_kinds);
	}
}

const char *evsel__title(struct evsel *evsel)
{
	return evsel->title ? evsel->title : evsel__name(evsel);
}

/* A kind of core has a number of its own for an event, so only the names can agree. */
static bool have_same_event_name(struct evsel *a, struct evsel *b)
{
	__cleanup(name_parts__free) struct name_parts of_a = { 0 };
	__cleanup(name_parts__free) struct name_parts of_b = { 0 };

	split_name(evsel__name(a), NULL, &of_a);
	split_name(evsel__name(b), NULL, &of_b);
	return strcasecmp(of_a.event, of_b.event) == 0;
}

bool evsel__is_called(struct evsel *evsel, const char *typed)
{
	const char *modifiers = str_after(evsel__name(evsel), typed);

	return modifiers && (!*modifiers || *modifiers == ':' || *modifiers == '/' ||
			     (*typed && modifiers[-1] == '/'));
}

bool evsel__pairs_with(struct evsel *a, struct evsel *b)
{
	struct generic_event generic = generic_event_of(b);

	if (evsel__is_added_to_another(a) || evsel__is_added_to_another(b))
		return false;
	if (a->heap_event || b->heap_event)
		return a->heap_event == b->heap_event;
	/* A tracepoint's number differs from one boot to the next. */
	if (a->attr.type == PERF_TYPE_TRACEPOINT && b->attr.type == PERF_TYPE_TRACEPOINT)
		return str_equal(evsel__name(a), evsel__name(b));
	/* Both count CPU time. Without a PMU, perf 7 samples the one and we the other. */
	if (evsel__is_clock(a) && evsel__is_clock(b))
		return true;
	if (evsel__is_one_kind(a) != evsel__is_one_kind(b))
		return false;
	if (evsel__is_one_kind(a) &&
	    (a->pmu_name && b->pmu_name ? !str_equal(a->pmu_name, b->pmu_name) :
					  pmu_type_of(&a->attr) != pmu_type_of(&b->attr)))
		return false;
	if (generic.is_set)
		return evsel__is_generic(a, generic.type, generic.config);
	if (a->is_hybrid || b->is_hybrid)
		return have_same_event_name(a, b);
	return evsel__is(a, b->attr.type, b->attr.config);
}

bool evsel__counts_the_same(struct evsel *a, struct evsel *b)
{
	return a->attr.exclude_kernel == b->attr.exclude_kernel &&
	       a->attr.exclude_user == b->attr.exclude_user && evsel__pairs_with(a, b);
}
