#include "cmd/stat/stat-options.h"

#define LEAST_TIMEOUT_MS 10

const char *aggregation__name(enum aggregation aggregation)
{
	static const char *const names[] = {
		[AGGREGATE_CPU] = "cpu",	 [AGGREGATE_CORE] = "core",
		[AGGREGATE_CLUSTER] = "cluster", [AGGREGATE_CACHE] = "cache",
		[AGGREGATE_DIE] = "die",	 [AGGREGATE_SOCKET] = "socket",
		[AGGREGATE_NODE] = "node",	 [AGGREGATE_THREAD] = "thread",
	};

	return names[aggregation];
}

static struct error *check_recording(const struct stat_options *options)
{
	if (options->repeat > 1 || options->forever)
		return error__remedy(error__new("a recording holds one run, so -r cannot be used"),
				     "save the means with 'perf stat -r N -j -o FILE'");
	if (options->append)
		return error__new("a recording cannot be added to with --append");
	if (options->no_events && !evlist__count(&options->evlist) && !options->metric_names.len)
		return error__new("--null leaves nothing to record");
	return NULL;
}

static struct error *check_cgroups(const struct stat_options *options)
{
	evlist__for_each(evsel, &options->evlist) {
		if (evsel->cgroup)
			return error__new("--for-each-cgroup cannot be used with -G");
	}
	return target__is_cpu_wide(&options->target) ?
		       NULL :
		       error__new("--for-each-cgroup needs -a or -C");
}

static struct error *check_timing(const struct stat_options *options)
{
	if (!options->command && (options->repeat > 1 || options->forever))
		return error__new("-r needs a command to repeat");
	if (options->run_table && options->repeat < 2)
		return error__new("--table needs -r with at least 2 runs");
	if (options->interval_count && !options->interval_ms)
		return error__new("--interval-count needs -I");
	if (options->timeout_ms && options->interval_ms)
		return error__remedy(error__new("--timeout cannot be used with -I"),
				     "use --interval-count");
	if (options->timeout_ms && options->timeout_ms < LEAST_TIMEOUT_MS)
		return error__new("--timeout must be at least %d ms", LEAST_TIMEOUT_MS);
	return NULL;
}

struct error *stat_options__check_layout(const struct stat_options *options)
{
	if (options->separator && options->json)
		return error__new("-x cannot be used with -j");
	if (options->separator && !*options->separator)
		return error__new("the separator of -x is empty");
	if (options->run_table && (options->separator || options->json))
		return error__new("--table cannot be used with -x or -j");
	return NULL;
}

static struct error *check_aggregation(const struct stat_options *options)
{
	bool per_thread = options->aggregation == AGGREGATE_THREAD;

	if (per_thread && !target__is_attached(&options->target))
		return error__new("--per-thread needs -p or -t");
	if (options->aggregation && !per_thread && !target__is_cpu_wide(&options->target))
		return error__new("-A and the --per options for CPUs need -a or -C");
	return NULL;
}

struct error *stat_options__check(const struct stat_options *options)
{
	if (options->all_user && options->all_kernel)
		return error__new("--all-user cannot be used with --all-kernel");
	if (options->no_events && options->detail)
		return error__new("--null cannot be used with -d");
	if (options->recording)
		TRY(check_recording(options));
	if (options->each_cgroup.len)
		TRY(check_cgroups(options));
	TRY(check_timing(options));
	TRY(stat_options__check_layout(options));
	return check_aggregation(options);
}

void stat_options__free(struct stat_options *options)
{
	evlist__free(&options->evlist);
	target__free(&options->target);
	str_vec__free(&options->metric_names);
	str_vec__free(&options->each_cgroup);
}
