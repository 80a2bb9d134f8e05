#include "format/data/repair.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/progress.h"
#include "format/data/deferred-join.h"
#include "format/data/portable-header.h"
#include "format/data/reader.h"
#include "format/data/writer.h"

#define BATCH_SIZE (1UL << 20)

struct repair {
	struct reader reader;
	struct writer writer;
	struct feature_set features;
	struct strbuf batch;
	struct deferred_join deferred;
	struct repair_totals *totals;
	u64 first_time, last_time;
	u64 malformed;
	bool keeps_rounds; /* they promise an order, which merging or joining breaks */
};

static void keep(struct repair *repair, const struct record_header *record)
{
	strbuf__add(&repair->batch, record, record->size);
	repair->totals->records++;
}

static void keep_sample(struct repair *repair, const struct record_header *record,
			const struct sample *sample)
{
	repair->first_time =
		repair->totals->samples++ ? MIN(repair->first_time, sample->time) : sample->time;
	repair->last_time = MAX(repair->last_time, sample->time);
	if (!sample__is_deferred(sample)) {
		keep(repair, record);
		return;
	}
	deferred_join__add_sample(&repair->deferred, record);
	repair->totals->records++;
	repair->keeps_rounds = false;
}

static bool has_whole_body(const struct record_header *record)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return record__decode_mmap(record, &(struct mmap_record){ 0 });
	case PERF_RECORD_COMM:
		return record__decode_comm(record, &(struct comm_record){ 0 });
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return record__decode_task(record, &(struct task_record){ 0 });
	default:
		return true;
	}
}

static void take_kernel_record(struct repair *repair, const struct record_header *record)
{
	const struct evsel *evsel = evlist__event_of(&repair->reader.recording.evlist, record);
	struct sample_details details;
	struct sample sample;

	if (!evsel || !sample__decode(&evsel->layout, record, &sample, &details) ||
	    !has_whole_body(record))
		repair->malformed++;
	else if (record->type == PERF_RECORD_SAMPLE)
		keep_sample(repair, record, &sample);
	else if (record->type == RECORD_CALLCHAIN_DEFERRED)
		deferred_join__add_chain(&repair->deferred, record, &sample);
	else if (record->type <= RECORD_AUX_OUTPUT_HW_ID)
		keep(repair, record);
}

static void take_build_id(struct repair *repair, const struct record_header *record)
{
	struct cursor cursor = cursor__over(record, record->size, false);
	struct build_id_record entry;

	if (!record__decode_build_id(&cursor, &entry)) {
		repair->malformed++;
	} else if (repair->writer.file.is_pipe) {
		record__add_build_id(&repair->batch, RECORD_BUILD_ID, &entry);
		repair->totals->records++;
	} else {
		record__add_build_id(features__extend(&repair->features, FEATURE_BUILD_ID), 0,
				     &entry);
	}
}

static void join_deferred(struct repair *repair, bool is_last)
{
	deferred_join__end_round(&repair->deferred, &repair->reader.recording.evlist, is_last,
				 &repair->batch);
}

static void take_user_record(struct repair *repair, const struct record_header *record)
{
	switch (record->type) {
	case RECORD_ATTR:
	case RECORD_EVENT_TYPE:
	case RECORD_TRACING_DATA:
	case RECORD_FEATURE:
	case RECORD_COMPRESSED:
		break;
	case RECORD_BUILD_ID:
		take_build_id(repair, record);
		break;
	case RECORD_FINISHED_ROUND:
		if (repair->keeps_rounds)
			keep(repair, record);
		if (reader__has_rounds(&repair->reader))
			join_deferred(repair, false);
		break;
	case RECORD_AUXTRACE:
		keep(repair, record);
		strbuf__add(&repair->batch, repair->reader.trace.data, repair->reader.trace.len);
		break;
	default:
		if (record->type <= RECORD_FINISHED_INIT)
			keep(repair, record);
	}
}

static struct error *flush(struct repair *repair)
{
	TRY(writer__append(&repair->writer, repair->batch.data, repair->batch.len));
	strbuf__clear(&repair->batch);
	return NULL;
}

static struct error *copy_records(struct repair *repair, struct progress *progress)
{
	struct reader *reader = &repair->reader;
	u32 nr_events = evlist__count(&reader->recording.evlist);
	struct record record;

	while (reader__next(reader, &record)) {
		if (evlist__count(&reader->recording.evlist) != nr_events)
			return error__new("%s: at offset %llu: an event is added after sampling "
					  "has begun, which a file cannot hold",
					  reader->name, record.offset);
		if (record.header->type < RECORD_FIRST_USER_TYPE)
			take_kernel_record(repair, record.header);
		else
			take_user_record(repair, record.header);
		if (deferred_join__is_full(&repair->deferred))
			join_deferred(repair, false);
		if (repair->batch.len >= BATCH_SIZE) {
			TRY(flush(repair));
			reader__release_before(reader, record.offset);
			progress__update(progress, reader__bytes_read(reader));
		}
	}
	join_deferred(repair, true);
	return NULL;
}

static struct error *finish(struct repair *repair)
{
	const struct reader *reader = &repair->reader;
	const struct timespec times[] = { { .tv_nsec = UTIME_OMIT }, reader->status.st_mtim };
	struct strbuf *sample_times = features__begin(&repair->features, FEATURE_SAMPLE_TIME);

	if (!repair->totals->records)
		return error__new("%s holds no record that could be kept", reader->name);
	strbuf__add_u64(sample_times, repair->first_time);
	strbuf__add_u64(sample_times, repair->last_time);
	TRY(flush(repair));
	TRY(writer__finish(&repair->writer));
	TRY(destination__publish(&repair->writer.file, true));
	/* Readers tell by a recording's age whether a binary has changed since. */
	if (repair->writer.file.is_regular && S_ISREG(reader->status.st_mode))
		utimensat(AT_FDCWD, repair->writer.file.path, times, 0);
	if (repair->malformed)
		log_warning("%s: left out %llu damaged records", reader->name, repair->malformed);
	if (repair->deferred.unmatched)
		log_warning("%s: %llu samples lack the user half of their call stacks",
			    reader->name, repair->deferred.unmatched);
	return NULL;
}

static struct error *run(struct repair *repair, const char *input, const char *output, bool force)
{
	struct reader *reader = &repair->reader;
	struct progress progress = { 0 };
	struct error *error;

	TRY(reader__open(reader, input, force));
	TRY(reader__refuse_sysprof(reader));
	if (!str_equal(output, "-") && path_names_file(output, &reader->status))
		return error__remedy(error__new("%s is the input itself", output),
				     "choose another -o");
	TRY(destination_spares_input(output, reader));
	reader->keeps_trace = true;
	repair->keeps_rounds = reader__has_rounds(reader);
	portable_header__adapt_events(&reader->recording.evlist);
	portable_header__copy_features(&reader->recording, &repair->features);
	TRY(writer__create(&repair->writer, output, &reader->recording.evlist, &repair->features,
			   0));
	progress__start(&progress, "Repairing", reader->bytes_total);
	error = copy_records(repair, &progress);
	progress__finish(&progress);
	TRY(error);
	TRY(reader__conclude(reader));
	/* A stream can say more about itself as it goes on. */
	if (reader->recording.is_pipe) {
		recording__complete_events(&reader->recording);
		portable_header__copy_features(&reader->recording, &repair->features);
	}
	return finish(repair);
}

struct error *repair_recording(const char *input, const char *output, bool force,
			       struct repair_totals *totals)
{
	struct repair repair = { .totals = totals };
	struct error *error;

	*totals = (struct repair_totals){ 0 };
	error = run(&repair, input, output, force);
	writer__close(&repair.writer);
	reader__close(&repair.reader);
	features__free(&repair.features);
	strbuf__free(&repair.batch);
	deferred_join__free(&repair.deferred);
	return error;
}
