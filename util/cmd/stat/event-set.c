#include "cmd/stat/event-set.h"

#include <errno.h>

#include "base/file.h"
#include "base/text.h"
#include "capture/diagnose.h"
#include "format/event/kinds.h"
#include "format/event/modifiers.h"
#include "format/event/parse.h"
#include "format/event/pmu.h"

#define RULE "------------------------------------------------------------\n"

static const char *const detailed_events[] = {
	"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
	("L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,"
	 "iTLB-loads,iTLB-load-misses"),
	"L1-dcache-prefetches,L1-dcache-prefetch-misses",
};

static struct error *add_if_listed(struct evlist *evlist, const char *name)
{
	__cleanup(pmus__free) struct pmus pmus = { 0 };
	const struct pmu *core = pmus__find(&pmus, "cpu");
	autofree char *terms = core ? file_read_value("%s/events/%s", core->path, name) : NULL;

	return terms ? evlist__parse(evlist, name) : NULL;
}

static struct error *add_defaults(struct stat_options *options)
{
	struct evlist *evlist = &options->evlist;

	TRY(evlist__parse(evlist,
			  target__is_cpu_wide(&options->target) ? "cpu-clock" : "task-clock"));
	TRY(evlist__parse(evlist, "context-switches,cpu-migrations,page-faults,cycles"));
	TRY(add_if_listed(evlist, "stalled-cycles-frontend"));
	TRY(add_if_listed(evlist, "stalled-cycles-backend"));
	return evlist__parse(evlist, "instructions,branches,branch-misses");
}

static void break_up_group(const struct evlist *evlist, struct evsel *leader)
{
	for (u32 i = 0; i < leader->nr_members; i++) {
		struct evsel *member = evlist__at(evlist, leader->index + i);

		member->leader = member;
	}
	leader->nr_members = 1;
}

static bool only_whole_cpus_count(const struct evlist *evlist)
{
	__cleanup(pmus__free) struct pmus pmus = { 0 };
	bool any = false;

	evlist__for_each(evsel, evlist) {
		const struct pmu *pmu;

		if (evsel->tool)
			continue;
		pmu = evsel->cpus.len && evsel->pmu_name ? pmus__find(&pmus, evsel->pmu_name) :
							   NULL;
		if (!pmu || pmu->is_core || !pmu->cpus.len)
			return false;
		any = true;
	}
	return any;
}

static const char *sampling_term(const struct event_terms *terms)
{
	return terms->frequency	  ? "freq" :
	       terms->call_graph  ? "call-graph" :
	       terms->branch_type ? "branch_type" :
	       terms->stack_size  ? "stack-size" :
	       terms->max_stack	  ? "max-stack" :
	       terms->time	  ? "time" :
	       terms->overwrite	  ? "overwrite" :
				    NULL;
}

struct error *event_set__complete(struct stat_options *options)
{
	struct evlist *evlist = &options->evlist;

	if (!evlist__count(evlist) && !options->no_events)
		TRY(add_defaults(options));
	for (int level = 0; level < MIN(options->detail, (int)ARRAY_SIZE(detailed_events)); level++)
		TRY(evlist__parse(evlist, detailed_events[level]));
	if (target__is_workload(&options->target) && only_whole_cpus_count(evlist))
		options->target.all_cpus = true;
	if (options->one_group)
		TRY(evlist__group_all(evlist));
	evlist__for_each(evsel, evlist) {
		if (!evsel->tool && evsel__is_clock(evsel) && !evsel->unit) {
			evsel->unit = xstrdup("msec");
			evsel->scale = 1e-6;
		}
		if (sampling_term(&evsel->terms))
			return error__new("the term '%s' of '%s' is for sampling, and not usable "
					  "in 'perf stat'",
					  sampling_term(&evsel->terms), evsel__name(evsel));
		/* A task's count on some CPUs would look multiplexed, and be scaled up to all. */
		if (evsel->terms.chooses_cpus && !target__is_cpu_wide(&options->target))
			return error__remedy(
				error__new("the term 'cpu' of '%s' chooses among whole CPUs",
					   evsel__name(evsel)),
				"add -a or -C");
		if (evsel->tool && evsel->nr_members > 1)
			return error__remedy(
				error__new("'%s' cannot lead a group", evsel__name(evsel)),
				"put a counter first");
	}
	return NULL;
}

static u32 find_row(const struct evlist *evlist, const u32_vec *rows, const struct evsel *evsel)
{
	u32 row = evsel->index;

	if (!evsel->merged_name)
		return row;
	for (u32 left = evsel->index; left; left--) {
		const struct evsel *earlier = evlist__at(evlist, left - 1);

		if (!earlier->merged_name || !str_equal(earlier->merged_name, evsel->merged_name))
			continue;
		if (row == evsel->index)
			row = rows->items[earlier->index];
		/* The same event was asked for twice. */
		if (rows->items[earlier->index] == row &&
		    str_equal(earlier->pmu_name, evsel->pmu_name))
			return evsel->index;
	}
	return row;
}

void event_set__assign_rows(struct stat_options *options, u32_vec *rows)
{
	evlist__for_each(evsel, &options->evlist) {
		vec_push(rows, options->no_merge ? evsel->index :
						   find_row(&options->evlist, rows, evsel));
		if (evsel->merged_name && !options->no_merge) {
			evsel__set_name(evsel, evsel->merged_name);
		} else if (evsel->merged_name && !strchr(evsel->merged_name, '/')) {
			autofree char *name =
				xasprintf("%s [%s]", evsel->merged_name, evsel->pmu_name);

			evsel__set_name(evsel, name);
		}
	}
}

static void configure(const struct stat_options *options, struct evsel *evsel)
{
	struct perf_event_attr *attr = &evsel->attr;

	attr->size = ATTR_SIZE;
	attr->sample_type = PERF_SAMPLE_IDENTIFIER;
	attr->sample_period = 0;
	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	if (evsel->leader->nr_members > 1)
		attr->read_format |= PERF_FORMAT_ID | PERF_FORMAT_GROUP;
	attr->inherit = tristate_or(evsel->terms.inherit, !options->no_inherit);
	attr->disabled = evsel__is_leader(evsel);
	attr->enable_on_exec = attr->disabled && event_set__starts_on_exec(options);
	if (options->all_user || options->all_kernel)
		modifiers_override_privilege(evsel, options->all_user);
}

static void add_attr_field(void *text, const char *name, const char *value)
{
	strbuf__addf(text, "  %-32s %s\n", name, value);
}

static void print_attr(const struct evsel *evsel)
{
	STRBUF(text);

	strbuf__add_str(&text, RULE "perf_event_attr:\n");
	attr__describe(&evsel->attr, add_attr_field, &text);
	strbuf__add_str(&text, RULE);
	(void)write_all(STDERR_FILENO, text.data, text.len);
}

/* Events are opened in order, so the first that is closed and leads others is what failed. */
static bool break_up_failed_weak_group(const struct counters *counters)
{
	if (!counters->fds.len)
		return false;
	evlist__for_each(evsel, counters->evlist) {
		if (evsel->nr_members == 1 || counters__is_open(counters, evsel))
			continue;
		if (evsel->weak_group)
			break_up_group(counters->evlist, evsel);
		return evsel->weak_group;
	}
	return false;
}

/* An event that exists must not be shown as unsupported when its cgroup is at fault. */
static struct error *check_cgroups(const struct counters *counters)
{
	evlist__for_each(evsel, counters->evlist) {
		if (evsel->cgroup && !evsel->tool && evsel__is_leader(evsel) && !evsel->cpus.len &&
		    !counters__is_open(counters, evsel) && probe_event(&evsel->attr) == 0)
			return diagnose_open_failure(evsel, counters->target, ENOENT);
	}
	return NULL;
}

static struct error *check_chosen_cpus(const struct counters *counters)
{
	evlist__for_each(evsel, counters->evlist) {
		bool is_counted = !evsel->terms.chooses_cpus;

		vec_for_each(cpu, &evsel->cpus)
			is_counted = is_counted || int_vec__contains(&counters->target->cpus, *cpu);
		if (!is_counted)
			return error__new("no CPU of '%s' is online and among those counted",
					  evsel__name(evsel));
	}
	return NULL;
}

struct error *event_set__open(struct stat_options *options, int workload_pid,
			      struct counters *counters)
{
	for (;;) {
		struct error *error;

		evlist__for_each(evsel, &options->evlist) {
			configure(options, evsel);
			if (options->verbose > 1 && !evsel->tool)
				print_attr(evsel);
		}
		error = counters__attach(counters, &options->evlist, &options->target, workload_pid,
					 COUNTERS_COUNT);
		if (!error)
			return check_chosen_cpus(counters) ?: check_cgroups(counters);
		if (!break_up_failed_weak_group(counters))
			return error;
		error__free(error);
		counters__close(counters);
	}
}
