#include "stat/event-set.h"

#include "base/file.h"
#include "event/parse.h"

#define RULE "------------------------------------------------------------\n"

static const char *const detailed_events[] = {
	"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
	"L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-"
	"misses",
	"L1-dcache-prefetches,L1-dcache-prefetch-misses",
};

static struct error *add_if_listed(struct evlist *evlist, const char *name)
{
	const char *sysfs = getenv("SYSFS_PATH");
	autofree char *terms = file_read_value("%s/bus/event_source/devices/cpu/events/%s",
					       sysfs ? sysfs : "/sys", name);

	return terms ? evlist__parse(evlist, name) : NULL;
}

static struct error *add_defaults(struct stat_options *options)
{
	struct evlist *evlist = &options->evlist;

	TRY(evlist__parse(evlist, "task-clock"));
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

struct error *event_set__complete(struct stat_options *options)
{
	struct evlist *evlist = &options->evlist;

	if (!evlist__count(evlist) && !options->no_events)
		TRY(add_defaults(options));
	for (int level = 0; level < MIN(options->detail, (int)ARRAY_SIZE(detailed_events)); level++)
		TRY(evlist__parse(evlist, detailed_events[level]));
	if (options->one_group && evlist__count(evlist) &&
	    !evlist__group(evlist, 0, evlist__count(evlist), NULL))
		return error__new("--group cannot be used with events that are in groups already");
	evlist__for_each(evsel, evlist) {
		if (!evsel->tool && evsel__is_clock(evsel) && !evsel->unit) {
			evsel->unit = xstrdup("msec");
			evsel->scale = 1e-6;
		}
		if (evsel->tool && evsel->nr_members > 1)
			return error__remedy(
				error__new("'%s' cannot lead a group", evsel__name(evsel)),
				"put a counter first");
	}
	return NULL;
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
	if (options->all_user || options->all_kernel) {
		attr->exclude_kernel = options->all_user;
		attr->exclude_user = options->all_kernel;
		evsel->privilege_given = true;
	}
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
		if (!error || !break_up_failed_weak_group(counters))
			return error;
		error__free(error);
		counters__close(counters);
	}
}
