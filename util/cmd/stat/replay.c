#include "cmd/stat/replay.h"

#include "base/log.h"
#include "base/number.h"
#include "base/output-file.h"
#include "base/text.h"
#include "cmd/stat/print.h"
#include "format/data/event-features.h"
#include "format/data/reader.h"
#include "format/event/kinds.h"

#define MOST_READINGS (16U << 20)

struct replay {
	struct stat_options options; /* its evlist is the reader's */
	struct reader reader;
	struct count_reader counts;
	str_vec command;
	bound_metrics metrics;
	u32_vec row_of_event;
	struct counter_slots slots;
	scope_list scopes;
	struct snapshot before, now;
	u64 nr_rounds;
};

static void take_command(struct replay *replay)
{
	const struct recording *recording = &replay->reader.recording;
	struct cursor words = features__cursor(&recording->features, FEATURE_CMDLINE);

	for (u32 left = cursor__u32(&words); left && cursor__left(&words) && !recording->is_pipe;
	     left--)
		vec_push(&replay->command, xstrdup(feature_read_string(&words)));
	if (!replay->command.len)
		vec_push(&replay->command,
			 xstrdup(recording->is_pipe ? "pipe" : replay->reader.name));
	vec_push(&replay->command, NULL);
	replay->options.command = replay->command.items;
}

/* A note of ours says it exactly, where upstream's numbers depend on the version. */
static void take_aggregation(struct replay *replay)
{
	static const enum aggregation numbered[][10] = {
		{ AGGREGATE_CPU, AGGREGATE_ALL, AGGREGATE_SOCKET, AGGREGATE_DIE, AGGREGATE_CORE,
		  AGGREGATE_THREAD, AGGREGATE_ALL, AGGREGATE_NODE },
		{ AGGREGATE_CPU, AGGREGATE_ALL, AGGREGATE_SOCKET, AGGREGATE_DIE, AGGREGATE_CLUSTER,
		  AGGREGATE_CACHE, AGGREGATE_CORE, AGGREGATE_THREAD, AGGREGATE_ALL,
		  AGGREGATE_NODE },
	};
	const struct count_config *config = &replay->counts.config;
	const u64 upstream_last_cache = 5;
	struct stat_options *options = &replay->options;

	if (config->aggregation < ARRAY_SIZE(*numbered))
		options->aggregation = numbered[config->knows_caches][config->aggregation];
	if (options->aggregation == AGGREGATE_CLUSTER) {
		log_warning("%s was summed by cluster, but does not say which CPUs each has",
			    replay->reader.name);
		options->aggregation = AGGREGATE_CPU;
	}
	options->cache_level =
		config->cache_level < upstream_last_cache ? (u32)config->cache_level : 0;
	vec_for_each(note, &replay->counts.notes) {
		for (enum aggregation kind = AGGREGATE_CPU; kind <= AGGREGATE_THREAD; kind++) {
			const char *level = str_after(note->value, aggregation__name(kind));

			if (!level || !str_equal(note->key, "per"))
				continue;
			options->aggregation = kind;
			options->cache_level = (u32)strtoul(level, NULL, 10);
		}
	}
}

static struct error *take_note(struct replay *replay, const struct count_note *note)
{
	str_vec *each_cgroup = &replay->options.each_cgroup;
	struct evsel *evsel = note->evsel;
	u64 row;

	if (str_equal(note->key, "metric"))
		return metrics__add_formatted(&replay->metrics, note->value, &replay->options);
	if (str_equal(note->key, "row")) {
		if (!parse_u64(note->value, &row) || row > evsel->index ||
		    replay->row_of_event.items[row] != row)
			return error__new("it names a row that is not there");
		replay->row_of_event.items[evsel->index] = (u32)row;
	}
	if (str_is_among(note->key, "cgroup each-cgroup") && !evsel->cgroup)
		evsel->cgroup = xstrdup(note->value);
	if (str_equal(note->key, "each-cgroup") &&
	    (!each_cgroup->len || !str_equal(vec_last(each_cgroup), note->value)))
		vec_push(each_cgroup, xstrdup(note->value));
	return NULL;
}

static void take_topology(struct replay *replay, struct cpu_topology *topology)
{
	const struct recording *recording = &replay->reader.recording;

	if (recording->is_pipe && !recording->features.present[FEATURE_CPU_TOPOLOGY]) {
		log_warning("%s does not describe its machine, so this one's CPUs stand in",
			    replay->reader.name);
		cpu_topology__read_host(topology, &replay->slots.cpus, replay->options.cache_level);
		return;
	}
	cpu_topology__read_features(topology, &recording->features, replay->options.cache_level);
	vec_for_each(note, &replay->counts.notes) {
		char *rest;
		u64 cpu = strtoull(note->value, &rest, 10);

		if (str_equal(note->key, "cluster") && cpu < MOST_CPUS)
			parse_s64(rest, &cpu_topology__at(topology, (int)cpu)->ids[PART_CLUSTER]);
	}
}

/* A PMU outside the cores may have been read through a CPU that the map lacks. */
static struct error *take_slots(struct replay *replay)
{
	const struct count_reader *counts = &replay->counts;
	struct counter_slots *slots = &replay->slots;
	u64 nr_readings;

	if (!counts->cpus.len || !counts->threads.len)
		return error__new("it does not say which CPUs and threads were counted");
	vec_append(&slots->threads, counts->threads.items, counts->threads.len);
	vec_append(&slots->cpus, counts->cpus.items, counts->cpus.len);
	vec_for_each(count, &counts->round) {
		if (count->cpu >= 0)
			vec_push(&slots->cpus, count->cpu);
	}
	int_vec__normalize(&slots->cpus);
	nr_readings =
		(u64)evlist__count(&replay->options.evlist) * slots->cpus.len * slots->threads.len;
	if (nr_readings > MOST_READINGS)
		return error__new("it has more than the limit of %u counters", MOST_READINGS);
	vec_extend_to(&slots->is_open, nr_readings, 0);
	vec_extend_to(&replay->now.readings, nr_readings, 0);
	return NULL;
}

static struct error *take_scopes(struct replay *replay)
{
	__cleanup(cpu_topology__free) struct cpu_topology topology = { 0 };
	enum aggregation aggregation = replay->options.aggregation;
	bool per_thread = aggregation == AGGREGATE_THREAD;

	if (aggregation && (per_thread ? replay->slots.threads.items[0].tid < 0 :
					 !counter_slots__are_per_cpu(&replay->slots)))
		return error__remedy(
			error__new("it has no counts for each %s", aggregation__name(aggregation)),
			"record with %s", per_thread ? "-p or -t" : "-a or -C");
	if (aggregation__joins_cpus(aggregation))
		take_topology(replay, &topology);
	return scopes__find(&replay->scopes, &replay->slots, aggregation, &topology);
}

/* All that describes the run precedes its first round. */
static struct error *take_description(struct replay *replay)
{
	struct recording *recording = &replay->reader.recording;
	__cleanup(str_vec__free) str_vec kinds = { 0 };
	struct stat_options *options = &replay->options;

	features__list_core_kinds(&recording->features, &kinds);
	evlist__for_each(evsel, &recording->evlist) {
		evsel__name(evsel);
		vec_push(&replay->row_of_event, evsel->index);
	}
	evlist__link_kinds(&recording->evlist, &kinds);
	options->evlist = recording->evlist;
	options->no_scale |= replay->counts.config.no_scale;
	take_command(replay);
	if (!options->aggregation)
		take_aggregation(replay);
	vec_for_each(note, &replay->counts.notes)
		TRY(error__context(take_note(replay, note), "a note of '%s' is damaged",
				   note->evsel->name));
	TRY(take_slots(replay));
	return take_scopes(replay);
}

static int compare_cpus(const void *a, const void *b)
{
	return COMPARE(*(const int *)a, *(const int *)b);
}

static struct error *take_reading(struct replay *replay, const struct stored_count *count)
{
	struct counter_slots *slots = &replay->slots;
	/* Upstream gives no CPU to some tool events of a run on whole CPUs. */
	const int *cpu = count->cpu < 0 ? slots->cpus.items :
					  bsearch(&count->cpu, slots->cpus.items, slots->cpus.len,
						  sizeof(int), compare_cpus);
	struct timed_count *reading;
	size_t at;

	if (!cpu || count->thread >= slots->threads.len)
		return error__new("a count of '%s' is of an unknown CPU or thread",
				  count->evsel->name);
	at = count->evsel->index * replay->scopes.len +
	     (size_t)(cpu - slots->cpus.items) * slots->threads.len + count->thread;
	reading = &replay->now.readings.items[at];
	*reading = (struct timed_count){ count->value, count->enabled, count->running };
	slots->is_open.items[at] = true;
	return NULL;
}

static struct error *print_round(struct replay *replay, struct output *out)
{
	const struct stat_options *options = &replay->options;
	const struct count_source source = {
		&options->evlist, &options->target,	      &replay->slots,
		&replay->scopes,  replay->row_of_event.items, options->no_scale
	};
	__cleanup(mean_counts__free) struct mean_counts means = { 0 };
	struct stat_view view = { options, &replay->metrics, &means,
				  .timestamp_ns = replay->counts.time_ns };

	if (evlist__count(&replay->reader.recording.evlist) != replay->row_of_event.len)
		return error__remedy(error__new("more events follow its first counts"),
				     "read joined recordings one by one");
	vec_for_each(count, &replay->counts.round)
		TRY(take_reading(replay, count));
	replay->now.times.elapsed_ns = replay->counts.time_ns;
	mean_counts__add(&means, &source, &replay->before, &replay->now);
	view.interval = replay->counts.config.interval_ms ? replay->nr_rounds : 0;
	stat_view__print(&view, &out->text);
	output__flush(out);
	if (view.interval) {
		replay->before.times = replay->now.times;
		replay->before.readings.len = 0;
		vec_append(&replay->before.readings, replay->now.readings.items,
			   replay->now.readings.len);
	}
	return NULL;
}

static struct error *print_rounds(struct replay *replay, struct output *out)
{
	struct reader *reader = &replay->reader;

	for (bool is_whole = true; is_whole && !out->error_code;) {
		TRY(count_reader__next_round(&replay->counts, &is_whole));
		if (is_whole && !replay->nr_rounds++)
			TRY(error__context(take_description(replay), "%s", reader->name));
		if (is_whole)
			TRY(error__context(print_round(replay, out), "%s", reader->name));
	}
	TRY(reader__conclude(reader));
	return replay->nr_rounds ?
		       NULL :
		       error__new("%s ends before its first counts are complete", reader->name);
}

static struct error *read_and_print(struct replay *replay, const char *path, bool force)
{
	struct output standard_error = { .fd = replay->options.output_fd };
	struct reader *reader = &replay->reader;
	struct output_file file;
	struct error *error;

	TRY(reader__open(reader, path, force));
	TRY(reader__refuse_sysprof(reader));
	if (!recording_holds_counts(&reader->recording))
		return error__remedy(error__new("%s holds samples, not the counts of 'stat record'",
						reader->name),
				     "read it with 'perf report'");
	if (replay->options.output) {
		TRY(output_file__open(&file, replay->options.output));
		return output_file__close(&file, print_rounds(replay, &file.output));
	}
	error = print_rounds(replay, &standard_error);
	return error__first(error, output__finish(&standard_error));
}

struct error *replay__run(const struct stat_options *options, const char *path, bool force)
{
	struct replay replay = { .options = *options,
				 .counts = { .reader = &replay.reader,
					     .config.aggregation = STORED_ALL } };
	struct error *error = read_and_print(&replay, path, force);

	vec_free(&replay.before.readings);
	vec_free(&replay.now.readings);
	scopes__free(&replay.scopes);
	counter_slots__free(&replay.slots);
	vec_free(&replay.row_of_event);
	metrics__free(&replay.metrics);
	str_vec__free(&replay.command);
	str_vec__free(&replay.options.each_cgroup);
	count_reader__free(&replay.counts);
	reader__close(&replay.reader);
	return error;
}
