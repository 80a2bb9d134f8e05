#include "format/event/lookup.h"

#include "base/number.h"
#include "base/text.h"
#include "cli/lacking.h"
#include "format/event/aim.h"
#include "format/event/modifiers.h"
#include "format/event/names.h"
#include "format/event/target.h"
#include "format/event/vendor-events.h"

static struct evsel *add_evsel(struct event_lookup *lookup, const struct perf_event_attr *attr,
			       const struct written_event *event, const struct pmu *pmu)
{
	struct evsel *evsel = evlist__add(lookup->evlist, attr, event->text);

	evsel->attr.size = ATTR_SIZE;
	/* As upstream: guests are left out, unless there are modifiers and they do not say so. */
	evsel->attr.exclude_guest = !*event->modifiers;
	if (pmu) {
		evsel->pmu_name = xstrdup(pmu->name);
		evsel->is_hybrid = pmu->is_hybrid;
		vec_append(&evsel->cpus, pmu->cpus.items, pmu->cpus.len);
	}
	return evsel;
}

static struct error *apply_pmu_event(const struct pmu *pmu, const struct pmu_event *named,
				     const term_list *given, struct evsel *evsel)
{
	const char *text = named->terms;
	TERM_LIST(terms);

	TRY(term_list__scan(&terms, &text));
	vec_for_each(term, &terms) {
		if (term->value && str_equal(term->value, "?")) {
			if (!term_list__find(given, term->name))
				return error__new("it needs a value for '%s'", term->name);
		} else if (str_equal(term->name, "period")) {
			TRY(term__number(term, INT64_MAX, &evsel->terms.usual_period));
		} else if (term__is_common(term) && !str_equal(term->name, "cpu")) {
			TRY(term__apply_common(term, evsel));
		} else {
			TRY(pmu__encode(pmu, term, &evsel->attr));
		}
	}
	evsel->unit = named->unit ? xstrdup(named->unit) : NULL;
	evsel->scale = named->scale ? named->scale : 1;
	return NULL;
}

static struct error *unknown_term(const struct pmu *pmu, const char *name)
{
	__cleanup(str_vec__free) str_vec formats = { 0 };
	struct suggestion nearest = { .typed = name };
	STRBUF(choices);

	if (pmu) {
		pmu__list_formats(pmu, &formats);
		vec_for_each(event, &pmu->events)
			suggestion__offer(&nearest, event->name);
	}
	text_split(COMMON_TERMS, " ", &formats);
	vec_for_each(format, &formats) {
		suggestion__offer(&nearest, *format);
		strbuf__addf(&choices, "%s%s", choices.len ? ", " : "the terms are ", *format);
	}
	return suggestion__error(&nearest, "term", strbuf__str(&choices));
}

/* cpu= takes a CPU, a range or a PMU that lists some. Repeating it adds to them. */
static struct error *add_cpus(struct pmus *pmus, const struct term *term, int_vec *cpus)
{
	const struct pmu *pmu = term->value ? pmus__find(pmus, term->value) : NULL;

	if (!term->value)
		return error__new("'cpu' needs a value");
	if (!pmu)
		return error__context(parse_int_list(term->value, MOST_CPUS - 1, cpus), "cpu=");
	if (!pmu->cpus.len)
		return cpus_online(cpus);
	vec_append(cpus, pmu->cpus.items, pmu->cpus.len);
	return NULL;
}

/* The chosen CPUs replace those through which a PMU outside the cores is usually read. */
static void limit_to_cpus(struct evsel *evsel, int_vec *chosen)
{
	autovec int_vec of_its_kind = evsel->cpus;

	int_vec__normalize(chosen);
	evsel->cpus = (int_vec){ 0 };
	evsel->terms.chooses_cpus = true;
	vec_for_each(cpu, chosen) {
		if (!evsel->is_hybrid || int_vec__contains(&of_its_kind, *cpu))
			vec_push(&evsel->cpus, *cpu);
	}
}

/* Applies the terms, but for @naming, and the modifiers. Without @pmu only common terms exist. */
static struct error *finish_evsel(struct event_lookup *lookup, const struct written_event *event,
				  const struct term *naming, const struct pmu *pmu,
				  struct evsel *evsel)
{
	autovec int_vec cpus = { 0 };

	vec_for_each(term, &event->terms) {
		lookup->fault_at = term->at;
		if (term == naming)
			continue;
		if (str_equal(term->name, "cpu") && !(pmu && pmu__has_format(pmu, "cpu")))
			TRY(add_cpus(&lookup->pmus, term, &cpus));
		else if (term__is_common(term) && !str_equal(term->name, "cpu"))
			TRY(term__apply_common(term, evsel));
		else if (pmu && pmu__has_format(pmu, term->name))
			TRY(pmu__encode(pmu, term, &evsel->attr));
		else if (pmu && pmu->is_core && !term->value)
			return vendor_events_advise(&lookup->pmus, unknown_term(pmu, term->name));
		else
			return unknown_term(pmu, term->name);
	}
	lookup->fault_at = NULL;
	TRY(modifiers_apply(event->modifiers, evsel));
	if (cpus.len)
		limit_to_cpus(evsel, &cpus);
	/* None of the chosen CPUs is of its kind. */
	if (cpus.len && !evsel->cpus.len)
		evlist__truncate(lookup->evlist, evsel->index);
	return NULL;
}

struct error *event_lookup__add_attr(struct event_lookup *lookup, const struct written_event *event,
				     const struct perf_event_attr *attr)
{
	return finish_evsel(lookup, event, NULL, NULL, add_evsel(lookup, attr, event, NULL));
}

/* For --cputype and --pmu-filter. */
static struct error *filter_pmus(const struct evlist *evlist, const struct written_event *event,
				 pmu_list *pmus)
{
	size_t kept = 0;

	if (!evlist->pmu_filter || !pmus->len)
		return NULL;
	vec_for_each(pmu, pmus) {
		if ((*pmu)->is_core != evlist->filters_cores ||
		    pmu_name_matches(evlist->pmu_filter, (*pmu)->name))
			pmus->items[kept++] = *pmu;
	}
	pmus->len = kept;
	return kept ? NULL :
		      error__new("'%s' is no event of '%s'", event->name, evlist->pmu_filter);
}

/* Narrows the PMUs that offer an event to the one that its group is being built for. */
static void choose_pmus(struct event_lookup *lookup, pmu_list *pmus)
{
	if (pmus->len < 2)
		return;
	vec_for_each(pmu, pmus) {
		bool is_new = true;

		if (*pmu == lookup->only_pmu) {
			pmus->items[0] = *pmu;
			pmus->len = 1;
			return;
		}
		vec_for_each(seen, &lookup->spread_over)
			is_new &= *seen != *pmu;
		if (is_new)
			vec_push(&lookup->spread_over, *pmu);
	}
}

/* Says which PMU it is in the name of an event that was written without one. */
static void name_with_pmu(struct evsel *evsel, const struct written_event *event)
{
	autofree char *name = NULL;

	if (event->has_slashes)
		name = xasprintf("%s/%s,%s", evsel->pmu_name, event->name,
				 strchr(event->text, '/') + 1);
	else
		name = xasprintf("%s/%s/", evsel->pmu_name, event->text);
	evsel__set_name(evsel, name);
}

/* For one of several PMUs that an event matched, whose counts belong together. */
static void set_merged_name(struct evsel *evsel, const struct written_event *event)
{
	const struct term *name = term_list__find(&event->terms, "name");
	const char *text = name && name->value ? name->value : event->text;

	if (!evsel->is_hybrid)
		evsel->merged_name = text_printable(text);
}

static struct error *add_generic(struct event_lookup *lookup, const struct written_event *event,
				 const struct perf_event_attr *attr)
{
	autovec pmu_list cores = { 0 };

	if (attr->type != PERF_TYPE_SOFTWARE)
		pmus__hybrid(&lookup->pmus, &cores);
	if (!cores.len)
		return event_lookup__add_attr(lookup, event, attr);
	TRY(filter_pmus(lookup->evlist, event, &cores));
	choose_pmus(lookup, &cores);
	vec_for_each(pmu, &cores) {
		struct evsel *evsel = add_evsel(lookup, attr, event, *pmu);

		TRY(evsel__aim_at(evsel, *pmu));
		name_with_pmu(evsel, event);
		TRY(finish_evsel(lookup, event, NULL, NULL, evsel));
	}
	return NULL;
}

static struct error *add_tool_event(struct event_lookup *lookup, const struct written_event *event,
				    const struct term *naming)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY };
	struct evsel *evsel = add_evsel(lookup, &attr, event, NULL);

	evsel->tool = tool_event_parse(naming ? naming->name : event->name);
	evsel->unit = tool_event__is_fact(evsel->tool) ? NULL : xstrdup("ns");
	return finish_evsel(lookup, event, naming, NULL, evsel);
}

/* As in tool/duration_time/. The kernel has no such PMU. */
static struct error *add_for_tool_pmu(struct event_lookup *lookup,
				      const struct written_event *event)
{
	vec_for_each(term, &event->terms) {
		if (!term->value && tool_event_parse(term->name))
			return add_tool_event(lookup, event, term);
	}
	return error__remedy(error__new("'%s' names no tool event", event->text),
			     "see 'perf list tool'");
}

/* Sets @is_event if a bare term names an event, as in cpu/mem-loads/ or cpu/r1a8/, and takes it. */
static struct error *apply_naming_term(struct pmu *pmu, const struct written_event *event,
				       const char *name, struct evsel *evsel, bool *is_event)
{
	struct perf_event_attr generic = { 0 };
	bool is_known = generic_event_parse(name, &generic);
	bool is_generic = is_known && generic.type != PERF_TYPE_SOFTWARE;
	const struct pmu_event *named;

	*is_event = true;
	if (is_known && !is_generic && pmu->type == PERF_TYPE_SOFTWARE) {
		evsel->attr.config = generic.config;
		return NULL;
	}
	TRY(pmu__load_events(pmu));
	named = pmu__find_event(pmu, name);
	if (named && !(is_generic && pmu->is_hybrid))
		return error__context(apply_pmu_event(pmu, named, &event->terms, evsel), "%s/%s/",
				      pmu->name, named->name);
	*is_event = is_generic && (pmu->is_core || generic.type == PERF_TYPE_RAW);
	if (!*is_event)
		return NULL;
	evsel->attr.type = generic.type;
	evsel->attr.config = generic.config;
	return evsel__aim_at(evsel, pmu);
}

static struct error *add_for_pmu(struct event_lookup *lookup, const struct written_event *event,
				 struct pmu *pmu, bool is_one_of_many)
{
	struct perf_event_attr attr = { .type = pmu->type };
	struct evsel *evsel = add_evsel(lookup, &attr, event, pmu);
	const struct term *naming = NULL;

	if (is_one_of_many) {
		autofree char *name = xasprintf("%s%s", pmu->name, strchr(event->text, '/'));

		evsel__set_name(evsel, name);
		set_merged_name(evsel, event);
	}
	vec_for_each(term, &event->terms) {
		bool is_event;

		if (term->value || term__is_common(term) || pmu__has_format(pmu, term->name))
			continue;
		lookup->fault_at = term->at;
		if (naming && pmu__find_event(pmu, term->name))
			return error__new("'%s' and '%s' are two events", naming->name, term->name);
		if (naming)
			continue;
		TRY(apply_naming_term(pmu, event, term->name, evsel, &is_event));
		naming = is_event ? term : NULL;
	}
	return finish_evsel(lookup, event, naming, pmu, evsel);
}

static struct error *add_by_pmu_name(struct event_lookup *lookup, const struct written_event *event,
				     bool *found)
{
	struct pmu *exact = pmus__find(&lookup->pmus, event->name);
	autovec pmu_list matches = { 0 };
	bool several;

	if (exact)
		return add_for_pmu(lookup, event, exact, false);
	vec_for_each(pmu, pmus__all(&lookup->pmus)) {
		if (pmu_name_matches(event->name, (*pmu)->name))
			vec_push(&matches, *pmu);
	}
	*found = matches.len;
	several = matches.len > 1;
	TRY(filter_pmus(lookup->evlist, event, &matches));
	choose_pmus(lookup, &matches);
	vec_for_each(pmu, &matches)
		TRY(add_for_pmu(lookup, event, *pmu, several));
	return NULL;
}

static struct error *find_offering(struct event_lookup *lookup, const char *name, pmu_list *found)
{
	vec_for_each(pmu, pmus__all(&lookup->pmus)) {
		TRY(pmu__load_events(*pmu));
		if (pmu__find_event(*pmu, name))
			vec_push(found, *pmu);
	}
	return NULL;
}

struct error *event_lookup__knows(struct event_lookup *lookup, const char *name, bool *known)
{
	autovec pmu_list matches = { 0 };
	struct perf_event_attr attr;

	*known = generic_event_parse(name, &attr) || tool_event_parse(name) != TOOL_NONE;
	if (!*known)
		TRY(find_offering(lookup, name, &matches));
	*known |= matches.len > 0;
	return NULL;
}

static struct error *add_by_event_name(struct event_lookup *lookup,
				       const struct written_event *event, bool *found)
{
	autovec pmu_list matches = { 0 };
	bool several;

	TRY(find_offering(lookup, event->name, &matches));
	*found = matches.len;
	several = matches.len > 1;
	TRY(filter_pmus(lookup->evlist, event, &matches));
	choose_pmus(lookup, &matches);
	vec_for_each(pmu, &matches) {
		struct perf_event_attr attr = { .type = (*pmu)->type };
		struct evsel *evsel = add_evsel(lookup, &attr, event, *pmu);
		const struct pmu_event *named = pmu__find_event(*pmu, event->name);

		if (several || (*pmu)->is_hybrid)
			name_with_pmu(evsel, event);
		if (several)
			set_merged_name(evsel, event);
		TRY(error__context(apply_pmu_event(*pmu, named, &event->terms, evsel), "%s",
				   named->name));
		TRY(finish_evsel(lookup, event, NULL, *pmu, evsel));
	}
	return NULL;
}

static struct error *add_by_name(struct event_lookup *lookup, const struct written_event *event,
				 bool *found)
{
	autofree char *form = xasprintf("-e=%s", event->name);
	struct perf_event_attr attr = { 0 };

	*found = true;
	if (generic_event_parse(event->name, &attr))
		return add_generic(lookup, event, &attr);
	if (tool_event_parse(event->name))
		return add_tool_event(lookup, event, NULL);
	if (event->has_slashes && str_equal(event->name, "tool"))
		return add_for_tool_pmu(lookup, event);
	TRY(lacking__refuse("stat", LACKS_VALUE, form));
	if (event->has_slashes) {
		TRY(add_by_pmu_name(lookup, event, found));
		if (*found)
			return NULL;
	}
	return add_by_event_name(lookup, event, found);
}

struct error *event_lookup__add(struct event_lookup *lookup, const struct written_event *event,
				bool *found)
{
	u32 before = evlist__count(lookup->evlist);

	TRY(add_by_name(lookup, event, found));
	if (*found && evlist__count(lookup->evlist) == before)
		return error__new("the CPUs of '%s' are of another kind of core", event->text);
	return NULL;
}

void event_lookup__suggest(struct event_lookup *lookup, bool with_pmus, struct suggestion *nearest)
{
	__cleanup(str_vec__free) str_vec names = { 0 };

	vec_for_each(pmu, pmus__all(&lookup->pmus)) {
		if (with_pmus)
			suggestion__offer(nearest, (*pmu)->name);
	}
	generic_event_names(&names);
	vec_for_each(name, &names)
		suggestion__offer(nearest, *name);
	vec_for_each(pmu, pmus__all(&lookup->pmus)) {
		vec_for_each(event, &(*pmu)->events)
			suggestion__offer(nearest, event->name);
	}
}

void event_lookup__free(struct event_lookup *lookup)
{
	pmus__free(&lookup->pmus);
	vec_free(&lookup->spread_over);
}
