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

static void set_unit(struct evsel *evsel, const char *unit, double scale)
{
	free(evsel->unit);
	evsel->unit = xstrdup(unit);
	evsel->scale = scale;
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
		if (evsel->tool)
			set_unit(evsel, "ns", 1);
		else if (evsel__is_clock(evsel))
			set_unit(evsel, "msec", 1e-6);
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

static bool is_refused(const struct counters *counters, const struct evsel *evsel)
{
	for (size_t slot = 0; slot < counters__per_event(counters); slot++) {
		if (counters__of(counters, evsel)[slot] >= 0)
			return false;
	}
	return !evsel->tool;
}

static bool break_up_weak_groups(const struct counters *counters)
{
	bool any = false;

	evlist__for_each(evsel, counters->evlist) {
		struct evsel *leader = evsel->leader;

		if (leader->nr_members > 1 && (leader->weak_group || evsel->weak_group) &&
		    is_refused(counters, evsel)) {
			break_up_group(counters->evlist, leader);
			any = true;
		}
	}
	return any;
}

struct error *event_set__open(struct stat_options *options, struct counters *counters)
{
	do {
		counters__close(counters);
		evlist__for_each(evsel, &options->evlist) {
			configure(options, evsel);
			if (options->verbose > 1 && !evsel->tool)
				print_attr(evsel);
		}
		TRY(counters__open(counters, &options->evlist, &options->target, COUNTERS_COUNT));
	} while (break_up_weak_groups(counters));
	evlist__for_each(evsel, &options->evlist) {
		if (evsel->nr_members > 1 && is_refused(counters, evsel))
			return error__remedy(
				error__new("the event '%s', which leads a group, is not supported "
					   "on this machine",
					   evsel__name(evsel)),
				"count the events without a group, or see 'perf doctor'");
	}
	return NULL;
}
