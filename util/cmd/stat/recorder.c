#include "cmd/stat/recorder.h"

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cmd/record/host-features.h"
#include "cmd/stat/tool-events.h"
#include "format/data/tracing-data.h"

/* A tool event is stored as a counter in the first slot. */
static bool is_stored(const struct counting *counting, const struct evsel *evsel, size_t slot)
{
	return evsel->tool ?
		       slot == 0 :
		       counting->slots.is_open.items[evsel->index * counting->scopes.len + slot];
}

static void describe_event(const struct counting *counting, struct evsel *evsel, struct strbuf *out)
{
	const struct counter_slots *slots = &counting->slots;
	u32 row = counting->row_of_event.items[evsel->index];
	autovec int_vec cpus = { 0 };

	for (size_t i = 0; i < slots->cpus.len; i++) {
		if (is_stored(counting, evsel, i * slots->threads.len))
			vec_push(&cpus, slots->cpus.items[i]);
	}
	cpus.len = cpus.len == slots->cpus.len ? 0 : cpus.len;
	count_records__describe_event(out, evsel, &cpus);
	if (evsel->cgroup)
		count_records__add_note(
			out, evsel, counting->options->each_cgroup.len ? "each-cgroup" : "cgroup",
			"%s", evsel->cgroup);
	if (row != evsel->index)
		count_records__add_note(out, evsel, "row", "%u", row);
}

static void describe_clusters(const struct counter_slots *slots, const struct evsel *first,
			      struct strbuf *out)
{
	__cleanup(cpu_topology__free) struct cpu_topology topology = { 0 };

	cpu_topology__read_host(&topology, &slots->cpus, 0);
	vec_for_each(cpu, &slots->cpus) {
		s64 cluster = cpu_topology__at(&topology, *cpu)->ids[PART_CLUSTER];

		if (cluster != NO_NUMBER)
			count_records__add_note(out, first, "cluster", "%d %lld", *cpu,
						MAX(cluster, 0));
	}
}

static enum stored_aggregation stored_form(enum aggregation aggregation)
{
	return aggregation == AGGREGATE_CPU    ? STORED_PER_CPU :
	       aggregation == AGGREGATE_SOCKET ? STORED_PER_SOCKET :
	       aggregation == AGGREGATE_DIE    ? STORED_PER_DIE :
						 STORED_ALL;
}

static void describe_run(const struct counting *counting, struct strbuf *out)
{
	const struct stat_options *options = counting->options;
	const struct evsel *first = evlist__at(&options->evlist, 0);
	const struct count_config config = { .aggregation = stored_form(options->aggregation),
					     .interval_ms = options->interval_ms,
					     .no_scale = options->no_scale };

	evlist__for_each(evsel, &options->evlist)
		describe_event(counting, evsel, out);
	vec_for_each(bound, &counting->metrics) {
		autofree char *line = bound_metric__format(bound);

		count_records__add_note(out, first, "metric", "%s", line);
	}
	if (options->aggregation)
		count_records__add_note(out, first, "per", "%s %u",
					aggregation__name(options->aggregation),
					options->cache_level);
	if (counter_slots__are_per_cpu(&counting->slots))
		describe_clusters(&counting->slots, first, out);
	count_records__add_maps(out, &counting->slots.cpus, &counting->slots.threads);
	count_records__add_config(out, &config);
}

struct error *count_recorder__start(struct count_recorder *recorder, struct counting *counting)
{
	struct evlist *evlist = &counting->options->evlist;
	bool has_tracepoints = false;
	STRBUF(records);

	if (counting->slots.threads.len > MOST_MAPPED_THREADS)
		return error__new("a recording of counts holds at most %d threads",
				  MOST_MAPPED_THREADS);
	if (evlist__count(evlist) > MOST_EVENTS)
		return error__new("a recording holds at most %d events", MOST_EVENTS);
	evlist__for_each(evsel, evlist) {
		evlist__add_id(evlist, evsel, evsel->index + 1ULL);
		/* In a pipe, upstream's script takes an event with any field for a sampled one. */
		evsel->attr.sample_type = 0;
		has_tracepoints |= evsel->tracepoint != NULL;
	}
	vec_extend_to(&recorder->tool_totals, evlist__count(evlist), 0);
	features__describe_host(&recorder->features);
	features__describe_topology(&recorder->features);
	features__describe_events(&recorder->features, evlist);
	features__begin(&recorder->features, FEATURE_STAT);
	/* Counts need no formats, but upstream refuses a file that has a tracepoint without one. */
	if (has_tracepoints)
		TRY(tracing_data__collect(
			evlist, features__begin(&recorder->features, FEATURE_TRACING_DATA)));
	describe_run(counting, &records);
	TRY(writer__create(&recorder->writer, counting->options->recording, evlist,
			   &recorder->features, 0));
	TRY(writer__append(&recorder->writer, records.data, records.len));
	return destination__publish(&recorder->writer.file, true);
}

static struct timed_count add_tool_reading(struct count_recorder *recorder,
					   const struct evsel *evsel, const struct run_times *times,
					   const struct target *target)
{
	struct timed_count *total = &recorder->tool_totals.items[evsel->index];
	struct timed_count reading = tool_event__read(evsel->tool, times, target);

	total->value += reading.value;
	total->enabled += reading.enabled;
	total->running += reading.running;
	return *total;
}

struct error *count_recorder__add(struct count_recorder *recorder, const struct counting *counting,
				  const struct snapshot *now)
{
	const struct stat_options *options = counting->options;
	const struct run_times times = run_times__since(now->times, recorder->latest_ns);
	size_t nr_slots = counting->scopes.len, nr_threads = counting->slots.threads.len;
	STRBUF(records);

	evlist__for_each(evsel, &options->evlist) {
		for (size_t slot = 0; slot < nr_slots; slot++) {
			struct timed_count reading =
				now->readings.items[evsel->index * nr_slots + slot];

			if (!is_stored(counting, evsel, slot))
				continue;
			if (evsel->tool)
				reading =
					add_tool_reading(recorder, evsel, &times, &options->target);
			count_records__add_count(
				&records,
				&(struct stored_count){
					evsel, counting->slots.cpus.items[slot / nr_threads],
					(u32)(slot % nr_threads), reading.value, reading.enabled,
					reading.running });
		}
	}
	recorder->latest_ns = now->times.elapsed_ns;
	count_records__end_round(&records, recorder->latest_ns, !options->interval_ms);
	return writer__append(&recorder->writer, records.data, records.len);
}

static struct error *complete_file(struct count_recorder *recorder)
{
	autofree char *path = NULL;

	TRY(writer__finish(&recorder->writer));
	TRY(destination__recover(&recorder->writer.file, &path));
	if (!str_equal(path, recorder->writer.file.path))
		log_status("The counts are in %s.", path);
	return NULL;
}

struct error *count_recorder__finish(struct count_recorder *recorder)
{
	struct error *error = recorder->latest_ns ? complete_file(recorder) : NULL;

	writer__close(&recorder->writer);
	features__free(&recorder->features);
	vec_free(&recorder->tool_totals);
	return error;
}
