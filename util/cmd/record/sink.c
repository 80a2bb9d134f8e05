#include "cmd/record/sink.h"

#include <sys/mman.h>

#include "base/clock.h"
#include "base/thread.h"
#include "binary/symbol/cache-space.h"
#include "cmd/record/host-features.h"
#include "cmd/record/unwind-check.h"
#include "format/data/tracing-data.h"
#include "model/machine/mappings.h"

#define COMMIT_INTERVAL_WITHOUT_END_NS NSEC_PER_SEC
#define MOST_UNCOMMITTED (64UL << 10)

void sink__init(struct sink *sink, const struct record_options *options)
{
	memset(sink, 0, sizeof(*sink));
	sink->options = options;
	sink->keep_old = true;
	sink->checks_stacks = !options->steward;
	pthread_mutex_init(&sink->lock, NULL);
	recorded_binaries__init(&sink->binaries, &sink->features, !options->no_buildid_cache,
				options->steward);
	sink->binaries.chosen_clock = options->clock.given ? &options->clock.id : NULL;
	if (options->call_graph.mode == CALL_GRAPH_AUTO || options->off_cpu)
		sink->binaries.held = held_files__new();
}

static void note_synthesized_mapping(void *context, u8 cpumode, struct mmap_record *mmap)
{
	struct sink *sink = context;
	const struct target *target = &sink->options->target;

	if (sink->no_build_ids)
		return;
	LOCKED(&sink->lock);
	if (cpumode == PERF_RECORD_MISC_USER)
		anonymous_code__restore(&sink->binaries.anonymous, mmap);
	if (target__is_cpu_wide(target) || target->user)
		recorded_binaries__note_idle(&sink->binaries, cpumode, mmap);
	else
		recorded_binaries__note(&sink->binaries, cpumode, mmap, 0);
}

struct synthesizer sink__synthesizer(struct sink *sink, struct strbuf *out)
{
	const struct evsel *first = evlist__at(&sink->options->evlist, 0);

	return (struct synthesizer){ .out = out,
				     .layout = &first->layout,
				     .with_data_maps = first->attr.mmap_data,
				     .identify = note_synthesized_mapping,
				     .context = sink };
}

static void store_sample_times(struct sink *sink)
{
	struct strbuf *payload = features__begin(&sink->features, FEATURE_SAMPLE_TIME);

	strbuf__add_u64(payload, sink->totals.first_time);
	strbuf__add_u64(payload, sink->totals.last_time);
}

static void count_sample(struct sink *sink, const struct record_header *record)
{
	const struct evsel *evsel = evlist__event_of(sink->writer.evlist, record);
	struct sink_totals *totals = &sink->totals;
	struct sample_details details;
	struct sample sample;
	u64 start;

	if (!evsel || !sample__decode(&evsel->layout, record, &sample, &details))
		return;
	start = evsel->is_off_cpu ? wait_sample__start(&sample) : sample.time;
	totals->first_time = totals->samples++ ? MIN(totals->first_time, start) : start;
	totals->last_time = MAX(totals->last_time, sample.time);
	recorded_binaries__note_active(&sink->binaries, sample.pid);
}

/* The synthesizer's records have no time, and have been through note_synthesized_mapping(). */
static bool is_from_kernel(const struct sink *sink, const struct record_header *record)
{
	const struct evsel *evsel = evlist__event_of(&sink->options->evlist, record);

	return !evsel || !evsel->layout.trailer.time || sample_layout__time(&evsel->layout, record);
}

bool sink__hold_binaries(struct sink *sink, struct strbuf *records, size_t start)
{
	struct mmap_record mmap;
	bool any = false;

	records__for_each(record, records, start) {
		if (sink->no_build_ids || record->type != PERF_RECORD_MMAP2 ||
		    !is_from_kernel(sink, record) || !record__decode_mmap(record, &mmap) ||
		    !(mmap.protection & PROT_EXEC))
			continue;
		LOCKED(&sink->lock);
		mmap.flags |= anonymous_code__judge(&sink->binaries.anonymous, &mmap);
		recorded_binaries__note(&sink->binaries, record__cpumode(record), &mmap,
					evlist__time_of(&sink->options->evlist, record));
		/* The flags come just before the path. */
		memcpy(records->data + (mmap.path - records->data) - sizeof(mmap.flags),
		       &mmap.flags, sizeof(mmap.flags));
		any |= !mmap__is_anonymous(&mmap);
	}
	return any;
}

static void count_record(struct sink *sink, const struct record_header *record)
{
	struct lines_record names;
	struct task_record task;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		count_sample(sink, record);
		break;
	case PERF_RECORD_LOST:
		sink->totals.lost += record__lost_count(record);
		break;
	case PERF_RECORD_THROTTLE:
		sink->totals.throttles++;
		break;
	case PERF_RECORD_FORK:
		if (record__decode_task(record, &task) && task.time)
			recorded_binaries__note_active(&sink->binaries, task.parent_pid);
		break;
	case PERF_RECORD_BPF_EVENT:
		if (record__decode_jit_names(record, &names))
			jit_files__leave_map(&sink->binaries.jit, names.pid);
		break;
	default:
		break;
	}
}

static struct error *bear(struct sink *sink, struct error *file_failure)
{
	if (!sink->outlives_file)
		return file_failure;
	sink->file_failure = error__first(sink->file_failure, file_failure);
	return NULL;
}

static struct error *append(struct sink *sink, const struct strbuf *records)
{
	if (!records->len || sink->file_failure)
		return NULL;
	store_sample_times(sink);
	TRY(bear(sink, writer__append(&sink->writer, records->data, records->len)));
	if (!sink->file_failure)
		sink->totals.written_samples = sink->totals.samples;
	__atomic_store_n(&sink->bytes_written, sink->writer.data_size, __ATOMIC_RELAXED);
	return NULL;
}

/* At a low rate, a commit for each round would cost more, in time and in bytes, than its samples.
 */
static struct error *commit(struct sink *sink, const struct strbuf *records, u64 horizon)
{
	struct strbuf *uncommitted = &sink->uncommitted;

	LOCKED(&sink->lock);
	records__for_each(record, records, 0)
		count_record(sink, record);
	if (!sink->options->steward)
		return append(sink, records);
	strbuf__add(uncommitted, strbuf__str(records), records->len);
	if (horizon != NO_HORIZON && monotonic_ns() < sink->next_commit_ns &&
	    uncommitted->len < MOST_UNCOMMITTED)
		return NULL;
	sink->next_commit_ns = monotonic_ns() + COMMIT_INTERVAL_WITHOUT_END_NS;
	TRY(append(sink, uncommitted));
	strbuf__clear(uncommitted);
	return NULL;
}

static struct error *rewrite(void *context, const struct strbuf *batch, u64 horizon)
{
	struct sink *sink = context;
	size_t count = ordering__release(&sink->ordering, &sink->options->evlist, batch, horizon);
	struct strbuf *out = &sink->rewritten;
	bool ends_round = sink->ordering.ends_round;

	strbuf__clear(out);
	record_unwinder__begin_batch(&sink->unwinder);
	for (size_t i = 0; i < count; i++) {
		const struct queued_record *next = &sink->ordering.queue.records.items[i];
		const struct record_header *record =
			record_unwinder__rewrite(&sink->unwinder, next->header);

		if (record && (!sink->waits || !waits__take(sink->waits, record, next)))
			strbuf__add(out, record, record->size);
	}
	if (sink->waits && horizon == NO_HORIZON)
		waits__end_file(sink->waits);
	live_runtimes__end_batch(sink->runtimes, &sink->unwinder.rewritten_events, out);
	/* Each round is compressed by itself, so without end there is one for each commit. */
	if (ends_round && out->len && (!sink->waits || waits__end_round(sink->waits)) &&
	    monotonic_ns() >= sink->next_commit_ns)
		record__add_empty(out, RECORD_FINISHED_ROUND);
	return commit(sink, out, horizon);
}

struct error *sink__open(struct sink *sink, const char *path, struct strbuf *first_records)
{
	const struct evlist *evlist = &sink->options->evlist;
	bool has_tracepoints = false, unwinds = sink->waits || sink->runtimes->sifts_jit_names;

	evlist__for_each(evsel, evlist) {
		has_tracepoints |= evsel->tracepoint != NULL;
		unwinds |= evsel->is_unwound_early;
	}
	if (has_tracepoints)
		TRY(tracing_data__collect(evlist,
					  features__begin(&sink->features, FEATURE_TRACING_DATA)));
	if (sink->options->call_graph.mode == CALL_GRAPH_AUTO || unwinds) {
		record_unwinder__init(&sink->unwinder, sink->options, sink->binaries.held,
				      sink->symbols);
		sink->unwinder.runtimes = sink->runtimes;
		live_runtimes__begin_file(sink->runtimes);
		evlist = &sink->unwinder.rewritten_events;
		sink->queue = batch_queue__new(rewrite, sink);
	}
	if (sink->waits)
		waits__begin_file(sink->waits,
				  &evlist__at(evlist, sink->options->switches->index)->layout,
				  &sink->unwinder, &sink->rewritten);
	features__describe_host(&sink->features);
	/* On a large machine it would be most of a short piece. */
	if (!sink->options->steward)
		features__describe_topology(&sink->features);
	if (evlist__sample_type(evlist) & PERF_SAMPLE_PHYS_ADDR)
		features__describe_memory_blocks(&sink->features);
	features__describe_events(&sink->features, evlist);
	sink->writer.evlist = evlist;
	if (!sink->file_failure)
		TRY(bear(sink, writer__create(&sink->writer, path, evlist, &sink->features,
					      sink->options->compression_level)));
	sink__hold_binaries(sink, first_records, 0);
	record__add_empty(first_records, RECORD_FINISHED_INIT);
	TRY(sink__write(sink, first_records, NO_HORIZON));
	if (sink->queue)
		TRY(batch_queue__flush(sink->queue));
	if (sink->file_failure)
		return NULL;
	return bear(sink, destination__publish(&sink->writer.file, sink->keep_old));
}

struct error *sink__write(struct sink *sink, struct strbuf *records, u64 horizon)
{
	TRY(sink->queue ? batch_queue__add(sink->queue, records, horizon) :
			  commit(sink, records, horizon));
	strbuf__clear(records);
	return NULL;
}

struct error *sink__finish(struct sink *sink)
{
	bool has_stacks = evlist__sample_type(&sink->options->evlist) & PERF_SAMPLE_CALLCHAIN;

	if (sink->queue)
		TRY(batch_queue__flush(sink->queue));
	vec_for_each(process, &sink->binaries.jit.processes) {
		if (sink->runtimes->sifts_jit_names &&
		    !jit_names__came_late(&sink->runtimes->jit_names, process->pid))
			jit_files__leave_map(&sink->binaries.jit, process->pid);
	}
	recorded_binaries__finish(&sink->binaries);
	if (sink->file_failure)
		return NULL;
	TRY(bear(sink, writer__finish(&sink->writer) ?:
			       destination__recover(&sink->writer.file, &sink->final_path)));
	if (sink->binaries.copies.has_grown && !sink->options->quiet && !sink->options->steward)
		cache_space__note_if_large(sink->binaries.copies.root);
	if (has_stacks && sink->writer.file.is_regular && !sink->options->quiet &&
	    sink->checks_stacks)
		check_recorded_stacks(sink->final_path, sink->totals.samples, sink->waits != NULL);
	return NULL;
}

u64 sink__bytes_written(const struct sink *sink)
{
	return __atomic_load_n(&sink->bytes_written, __ATOMIC_RELAXED);
}

void sink__free(struct sink *sink)
{
	if (sink->queue) {
		batch_queue__free(steal(sink->queue));
		record_unwinder__free(&sink->unwinder);
	}
	ordering__free(&sink->ordering);
	strbuf__free(&sink->rewritten);
	strbuf__free(&sink->uncommitted);
	recorded_binaries__free(&sink->binaries);
	writer__close(&sink->writer);
	free(steal(sink->final_path));
	error__free(steal(sink->file_failure));
	features__free(&sink->features);
}
