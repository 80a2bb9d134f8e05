#include "record/sink.h"

#include <sys/mman.h>

#include "data/tracing-data.h"
#include "record/host-features.h"

void sink__init(struct sink *sink, const struct record_options *options)
{
	memset(sink, 0, sizeof(*sink));
	sink->options = options;
	sink->keep_old = true;
	binaries__init(&sink->binaries, &sink->features, !options->no_buildid_cache);
}

static void identify(void *context, u8 cpumode, struct mmap_record *mmap)
{
	struct sink *sink = context;

	if (!sink->no_build_ids)
		binaries__note(&sink->binaries, cpumode, mmap);
}

struct synthesizer sink__synthesizer(struct sink *sink, struct strbuf *out)
{
	const struct evsel *first = evlist__at(&sink->options->evlist, 0);

	return (struct synthesizer){ out, &first->layout, first->attr.mmap_data, identify, sink };
}

static void store_sample_times(struct sink *sink)
{
	struct strbuf *payload = features__begin(&sink->features, FEATURE_SAMPLE_TIME);

	strbuf__add_u64(payload, sink->totals.first_time);
	strbuf__add_u64(payload, sink->totals.last_time);
}

struct error *sink__open(struct sink *sink, const char *path, struct strbuf *first_records)
{
	const struct evlist *evlist = &sink->options->evlist;
	bool has_tracepoints = false;

	features__describe_host(&sink->features);
	features__describe_events(&sink->features, evlist);
	evlist__for_each(evsel, evlist)
		has_tracepoints |= evsel->tracepoint != NULL;
	if (has_tracepoints)
		TRY(tracing_data__collect(evlist,
					  features__begin(&sink->features, FEATURE_TRACING_DATA)));
	TRY(writer__create(&sink->writer, path, evlist, &sink->features,
			   sink->options->compression_level));
	record__add_empty(first_records, RECORD_FINISHED_INIT);
	TRY(sink__write(sink, first_records));
	return writer__publish(&sink->writer, sink->keep_old);
}

static void count_sample(struct sink *sink, const struct record_header *record)
{
	const struct evsel *evsel = evlist__event_of(&sink->options->evlist, record);
	u64 time = evsel ? sample_layout__time(&evsel->layout, record) : 0;
	struct sink_totals *totals = &sink->totals;

	totals->first_time = totals->samples++ ? MIN(totals->first_time, time) : time;
	totals->last_time = MAX(totals->last_time, time);
}

static void look_at(struct sink *sink, const struct record_header *record)
{
	struct mmap_record mmap;

	if (record->type == PERF_RECORD_SAMPLE)
		count_sample(sink, record);
	else if (record->type == PERF_RECORD_LOST)
		sink->totals.lost += record__lost_count(record);
	else if (record->type == PERF_RECORD_THROTTLE)
		sink->totals.throttles++;
	else if (record->type == PERF_RECORD_MMAP2 && record__decode_mmap(record, &mmap) &&
		 mmap.protection & PROT_EXEC)
		identify(sink, record__cpumode(record), &mmap);
}

struct error *sink__write(struct sink *sink, struct strbuf *records)
{
	const struct record_header *record;
	const char *next = strbuf__str(records);
	const char *end = next + records->len;

	while ((record = record__next(&next, end)))
		look_at(sink, record);
	store_sample_times(sink);
	TRY(writer__append(&sink->writer, records->data, records->len));
	strbuf__clear(records);
	return NULL;
}

struct error *sink__finish(struct sink *sink)
{
	TRY(writer__finish(&sink->writer));
	binaries__finish(&sink->binaries);
	return NULL;
}

u64 sink__bytes_written(const struct sink *sink)
{
	return sink->writer.data_size;
}

void sink__free(struct sink *sink)
{
	binaries__free(&sink->binaries);
	writer__close(&sink->writer);
	features__free(&sink->features);
}
