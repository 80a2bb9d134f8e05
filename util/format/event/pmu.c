#include "format/event/pmu.h"

#include <ctype.h>
#include <fnmatch.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"
#include "format/event/target.h"

static char *devices_path(void)
{
	return xasprintf("%s/bus/event_source/devices", sysfs_root());
}

/* A PMU that belongs to some of the cores lists them in a file "cpus". */
static bool has_several_kinds_of_core(void)
{
	__cleanup(str_vec__free) str_vec names = { 0 };
	autofree char *devices = devices_path();
	size_t kinds = 0;

	(void)directory_list(devices, &names);
	vec_for_each(name, &names) {
		autofree char *cpus = xasprintf("%s/%s/cpus", devices, *name);

		kinds += access(cpus, F_OK) == 0;
	}
	return kinds > 1;
}

static struct pmu *read_pmu(const char *name)
{
	autofree char *devices = devices_path();
	autofree char *cpus = NULL;
	struct pmu *pmu;
	s64 type = file_read_number(-1, "%s/%s/type", devices, name);

	if (type < 0)
		return NULL;
	pmu = xcalloc(1, sizeof(*pmu));
	pmu->name = xstrdup(name);
	pmu->path = xasprintf("%s/%s", devices, name);
	pmu->type = (u32)type;
	cpus = file_read_value("%s/cpus", pmu->path);
	pmu->is_core = cpus || str_equal(name, "cpu");
	pmu->is_hybrid = cpus && has_several_kinds_of_core();
	if (!cpus)
		cpus = file_read_value("%s/cpumask", pmu->path);
	if (cpus && *cpus)
		error__warn(error__context(parse_int_list(cpus, MOST_CPUS - 1, &pmu->cpus),
					   "the CPUs of %s", pmu->path));
	return pmu;
}

struct pmu *pmus__find(struct pmus *pmus, const char *name)
{
	struct pmu *pmu;

	vec_for_each(known, &pmus->known) {
		if (str_equal((*known)->name, name))
			return *known;
	}
	pmu = pmus->complete ? NULL : read_pmu(name);
	if (pmu)
		vec_push(&pmus->known, pmu);
	return pmu;
}

static int rank_of(const struct pmu *pmu)
{
	return pmu->is_hybrid && pmu->cpus.len ? pmu->cpus.items[0] : MOST_CPUS;
}

static int compare_pmus(const void *a, const void *b)
{
	const struct pmu *left = *(struct pmu *const *)a, *right = *(struct pmu *const *)b;

	return COMPARE(rank_of(left), rank_of(right)) ?: strverscmp(left->name, right->name);
}

const pmu_list *pmus__all(struct pmus *pmus)
{
	__cleanup(str_vec__free) str_vec names = { 0 };
	autofree char *devices = devices_path();

	if (pmus->complete)
		return &pmus->known;
	(void)directory_list(devices, &names);
	vec_for_each(name, &names)
		pmus__find(pmus, *name);
	vec_sort(&pmus->known, compare_pmus);
	pmus->complete = true;
	return &pmus->known;
}

void pmus__hybrid(struct pmus *pmus, pmu_list *found)
{
	/* This spares a server the look at each of its hundreds of uncore PMUs. */
	if (pmus__find(pmus, "cpu") || !has_several_kinds_of_core())
		return;
	vec_for_each(pmu, pmus__all(pmus)) {
		/* A kind whose cores are all offline has no CPUs. */
		if ((*pmu)->is_hybrid && (*pmu)->cpus.len)
			vec_push(found, *pmu);
	}
}

char *pmus__name_kinds(struct pmus *pmus)
{
	autovec pmu_list kinds = { 0 };
	struct strbuf names = { 0 };

	pmus__hybrid(pmus, &kinds);
	vec_for_each(kind, &kinds)
		strbuf__addf(&names, "%s%s", names.len ? ", " : "", (*kind)->name);
	return kinds.len ? strbuf__detach(&names) : NULL;
}

struct error *pmus__find_kind(struct pmus *pmus, const char *name, const struct pmu **kind)
{
	autofree char *ending = xasprintf("_%s", name);
	autofree char *kinds = pmus__name_kinds(pmus);
	struct error *error;

	vec_for_each(pmu, pmus__all(pmus)) {
		*kind = *pmu;
		if ((*pmu)->is_core &&
		    (str_equal((*pmu)->name, name) || str_ends_with((*pmu)->name, ending)))
			return NULL;
	}
	error = error__new("this machine has no cores of the kind '%s'", name);
	return kinds ? error__remedy(error, "its kinds are %s", kinds) :
		       error__remedy(error, "its cores are all alike");
}

bool pmu_name_matches(const char *pattern, const char *name)
{
	const char *bare = str_after(name, "uncore_");
	const char *suffix = str_after(name, pattern);

	if (suffix && *suffix == '_' && suffix[1] && !suffix[1 + strspn(suffix + 1, "0123456789")])
		return true;
	return fnmatch(pattern, name, 0) == 0 || (bare && pmu_name_matches(pattern, bare));
}

void pmus__free(struct pmus *pmus)
{
	vec_for_each(known, &pmus->known) {
		struct pmu *pmu = *known;

		free(pmu->name);
		free(pmu->path);
		vec_free(&pmu->cpus);
		vec_free(&pmu->events);
		hashmap__free(&pmu->event_index);
		arena__free(&pmu->strings);
		free(pmu);
	}
	vec_free(&pmus->known);
	pmus->complete = false;
}

/* Files beside an event's own that say more about it. */
static bool is_event_property(const char *name)
{
	return str_ends_with(name, ".unit") || str_ends_with(name, ".scale") ||
	       str_ends_with(name, ".per-pkg") || str_ends_with(name, ".snapshot");
}

static struct error *read_kernel_event(struct pmu *pmu, const char *name)
{
	autofree char *terms = file_read_value("%s/events/%s", pmu->path, name);
	autofree char *unit = file_read_value("%s/events/%s.unit", pmu->path, name);
	autofree char *scale = file_read_value("%s/events/%s.scale", pmu->path, name);
	struct pmu_event event = { 0 };

	if (!terms)
		return NULL;
	if (scale && !parse_double(scale, &event.scale))
		return error__new("%s/events/%s.scale does not hold a number", pmu->path, name);
	event.name = arena__strdup(&pmu->strings, name);
	event.terms = arena__strdup(&pmu->strings, terms);
	event.unit = unit ? arena__strdup(&pmu->strings, unit) : NULL;
	pmu__add_event(pmu, &event);
	return NULL;
}

struct error *pmu__load_kernel_events(struct pmu *pmu)
{
	__cleanup(str_vec__free) str_vec names = { 0 };
	autofree char *folder = xasprintf("%s/events", pmu->path);

	(void)directory_list(folder, &names);
	vec_for_each(name, &names) {
		if (!is_event_property(*name))
			TRY(read_kernel_event(pmu, *name));
	}
	return NULL;
}

static struct wide_hash hash_ignoring_case(const char *name)
{
	autofree char *lower = xstrdup(name);

	for (char *c = lower; *c; c++)
		*c = (char)tolower((u8)*c);
	return hash_bytes_wide(lower, strlen(lower));
}

struct pmu_event *pmu__find_event(const struct pmu *pmu, const char *name)
{
	struct wide_hash hash = hash_ignoring_case(name);
	u32 index = hashmap__get(&pmu->event_index, hash.low, (u32)hash.high);

	return index == NO_ID ? NULL : &pmu->events.items[index];
}

void pmu__add_event(struct pmu *pmu, const struct pmu_event *event)
{
	struct wide_hash hash = hash_ignoring_case(event->name);

	if (hashmap__add(&pmu->event_index, hash.low, (u32)hash.high, pmu->events.len) ==
	    pmu->events.len)
		vec_push(&pmu->events, *event);
}

void pmu__list_formats(const struct pmu *pmu, str_vec *names)
{
	autofree char *folder = xasprintf("%s/format", pmu->path);

	(void)directory_list(folder, names);
}

bool pmu__has_format(const struct pmu *pmu, const char *name)
{
	autofree char *format = file_read_value("%s/format/%s", pmu->path, name);

	return format;
}

static u64 *config_field(struct perf_event_attr *attr, const char *name)
{
	if (str_equal(name, "config"))
		return &attr->config;
	if (str_equal(name, "config1"))
		return &attr->config1;
	return str_equal(name, "config2") ? &attr->config2 : NULL;
}

/* A format reads "config:0-7,32-35": the value's bits go there, lowest first. */
struct error *pmu__encode(const struct pmu *pmu, const struct term *term,
			  struct perf_event_attr *attr)
{
	autofree char *format = file_read_value("%s/format/%s", pmu->path, term->name);
	autovec int_vec bits = { 0 };
	char *ranges = format;
	u64 *field, value;

	if (!format)
		return error__new("the PMU '%s' has no term '%s'", pmu->name, term->name);
	field = config_field(attr, strsep(&ranges, ":"));
	if (!field || !ranges)
		return error__new("the term '%s' sets '%s', which is not supported", term->name,
				  format);
	TRY(error__context(parse_int_list(ranges, 63, &bits), "%s/format/%s", pmu->path,
			   term->name));
	TRY(term__number(term, bits.len < 64 ? (1ULL << bits.len) - 1 : ~0ULL, &value));
	vec_for_each(bit, &bits) {
		*field = (*field & ~(1ULL << *bit)) | (value & 1) << *bit;
		value >>= 1;
	}
	return NULL;
}
