#include "cmd/transfer/inject.h"

#include <sys/mman.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "binary/symbol/elf-file.h"
#include "cmd/transfer/inject-chains.h"
#include "cmd/transfer/inject-mappings.h"
#include "cmd/transfer/jitted-elf.h"
#include "format/data/writer.h"
#include "model/machine/jit.h"
#include "model/machine/mappings.h"

/* For recordings without rounds. */
#define LARGEST_BATCH (8UL << 20)
/* From MMAP to MMAP2, with padding. */
#define MOST_MAPPING_GROWTH 40

struct injector {
	const struct inject_options *options;
	struct session *session;
	struct machine *machine;
	struct feature_set *features;
	struct writer writer;
	struct order_queue queue;
	struct chain_converter converter;
	struct mapping_holder holder;
	struct strbuf batch, out;
	VEC(struct dso *) mapped;	/* by each mapping of the batch; or NULL */
	VEC(struct build_id) build_ids; /* by the DSO's id */
	size_t nr_jitted;
};

/* The writer says these things itself, or they are about how the input was stored. */
static bool is_framing(u32 type)
{
	return type == RECORD_ATTR || type == RECORD_FEATURE || type == RECORD_TRACING_DATA ||
	       type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2;
}

static void list_build_id(struct injector *injector, const struct build_id_record *entry)
{
	log_debug("%s %s", build_id__text(&entry->build_id).hex, entry->path);
	if (injector->writer.file.is_pipe)
		record__add_build_id(&injector->out, RECORD_BUILD_ID, entry);
	else
		record__add_build_id(features__extend(injector->features, FEATURE_BUILD_ID), 0,
				     entry);
}

/* Only a file that would be trusted to name the samples may give its build id. */
static struct build_id find_build_id(struct dso *dso)
{
	struct build_id id = dso->build_id;

	if (id.size)
		return id;
	if (dso->kind == DSO_KERNEL)
		return dso__is_running_kernel(dso) ? build_id__of_running_kernel() : id;
	if (dso->kind == DSO_MODULE || dso->kind == DSO_VDSO ||
	    (dso->kind == DSO_FILE && dso->code_size))
		dso__find_files(dso);
	dso__warn(dso, steal(dso->problem));
	return dso->binary ? dso->binary->build_id : id;
}

static void identify_new_dsos(struct injector *injector)
{
	struct machine *machine = injector->machine;

	while (injector->build_ids.len < machine->store->dsos.len) {
		struct dso *dso = machine->store->dsos.items[injector->build_ids.len];
		struct build_id listed = machine__listed_id(machine, dso->path);
		struct build_id_record entry = { -1,
						 dso__is_kernel(dso) ? PERF_RECORD_MISC_KERNEL :
								       PERF_RECORD_MISC_USER,
						 find_build_id(dso), dso->path };

		vec_push(&injector->build_ids, entry.build_id);
		if (injector->options->build_ids && entry.build_id.size &&
		    !build_id__equal(&entry.build_id, &listed))
			list_build_id(injector, &entry);
	}
}

static u64 time_of(const struct injector *injector, const struct record_header *record)
{
	u64 time = record->type < RECORD_FIRST_USER_TYPE ?
			   evlist__time_of(injector->session->evlist, record) :
			   0;

	return time == ~0ULL ? 0 : time;
}

static bool is_mmap(const struct record_header *record, struct mmap_record *mmap)
{
	return (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2) &&
	       record__decode_mmap(record, mmap);
}

/* The binary that has just been mapped, or NULL if the record was about something else. */
static struct dso *mapped_binary(struct machine *machine, u8 cpumode,
				 const struct mmap_record *mmap)
{
	const struct span *span = NULL;
	struct dso *dso;

	if (cpumode == PERF_RECORD_MISC_KERNEL)
		span = space__find(machine->host.space, mmap->start);
	else if (cpumode == PERF_RECORD_MISC_USER)
		span = space__find(
			threads__get(&machine->threads, mmap->pid, mmap->tid)->process->space,
			mmap->start);
	dso = span && !(mmap->flags & MAPPING_IN_DOUBT) ? span->map->dso : NULL;
	/* The kernel's record has a symbol's name after the path. */
	return dso && str_starts_with(mmap->path, dso->path) ? dso : NULL;
}

/* The whole batch first: a jitdump is known before the anonymous memory that it describes. */
static void learn_mappings(struct injector *injector)
{
	struct mmap_record mmap;

	injector->mapped.len = 0;
	records__for_each(record, &injector->batch, 0) {
		if (!is_mmap(record, &mmap))
			continue;
		injector->machine->now = time_of(injector, record);
		if (injector->options->jit || !jitdump__is_path(mmap.path))
			machine__map(injector->machine, record__cpumode(record), &mmap);
		vec_push(&injector->mapped,
			 mapped_binary(injector->machine, record__cpumode(record), &mmap));
	}
	if (injector->options->build_ids || injector->options->ids_in_mappings)
		identify_new_dsos(injector);
}

static void copy_mapping(struct injector *injector, const struct record_header *record,
			 struct mmap_record mmap, const struct dso *dso)
{
	size_t path_end = (size_t)(strchr(mmap.path, '\0') + 1 - (const char *)record);
	size_t sample_id = MIN(ALIGN_UP(path_end, sizeof(u64)), record->size), start;
	bool gains_id = injector->options->ids_in_mappings && dso && !mmap.build_id.size &&
			injector->build_ids.items[dso->id].size &&
			record->size <= RECORD_MAX_SIZE - MOST_MAPPING_GROWTH;

	if (!gains_id) {
		strbuf__add(&injector->out, record, record->size);
		return;
	}
	mmap.build_id = injector->build_ids.items[dso->id];
	log_debug("%s %s", build_id__text(&mmap.build_id).hex, mmap.path);
	start = record__begin_mmap(&injector->out, PERF_RECORD_MMAP2, record->misc, &mmap);
	strbuf__add(&injector->out, (const char *)record + sample_id, record->size - sample_id);
	record__end(&injector->out, start);
}

static struct error *map_jitted_file(struct injector *injector, const struct dso *dso,
				     const struct jit_load *load)
{
	const struct evsel *first = evlist__at(injector->session->evlist, 0);
	autofree char *folder = path_dirname(dso->path);
	autofree char *path = xasprintf("%s/jitted-%d-%llu.so", folder, dso->pid, load->index);
	struct mmap_record mmap = { .pid = dso->pid,
				    .tid = dso->pid,
				    .start = load->address,
				    .length = load->size,
				    .file_offset = JITTED_CODE_OFFSET,
				    .protection = PROT_READ | PROT_EXEC,
				    .flags = MAP_SHARED,
				    .path = path };
	struct sample id = { .pid = dso->pid,
			     .tid = dso->pid,
			     .time = MAX(load->time, dso->mapped_at),
			     .id = first->ids.len ? first->ids.items[0] : 0 };
	size_t start;

	TRY(jitted_elf__write(path, dso->jitdump, load, &mmap.build_id));
	start = record__begin_mmap(&injector->out, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, &mmap);
	sample_layout__add_trailer(&first->layout, &id, &injector->out);
	record__end(&injector->out, start);
	injector->nr_jitted++;
	return NULL;
}

/* Each function goes in just before the first later record, which keeps the rounds' promise. */
static struct error *map_jit_code_until(struct injector *injector, u64 time)
{
	const struct jit_load *load;
	struct dso *dso;

	injector->machine->now = time;
	while ((load = machine__take_jit_load(injector->machine, &dso))) {
		dso__warn(dso, steal(dso->problem));
		TRY(map_jitted_file(injector, dso, load));
	}
	return NULL;
}

static bool is_replaced_by_jitted_files(const struct injector *injector,
					const struct mmap_record *mmap)
{
	return machine__has_jitdump(injector->machine, mmap->pid) &&
	       (jitdump__is_path(mmap->path) ||
		(mmap__is_anonymous(mmap) && mmap->protection & PROT_EXEC));
}

/* Each stage reads the batch and fills @out, which then becomes the batch. */
static void end_stage(struct injector *injector)
{
	struct strbuf spent = injector->batch;

	injector->batch = injector->out;
	injector->out = spent;
	strbuf__clear(&injector->out);
}

static struct error *add_ids_and_jit_code(struct injector *injector)
{
	size_t nr_mappings = 0;

	learn_mappings(injector);
	records__for_each(record, &injector->batch, 0) {
		struct cursor entries = cursor__over(record, record->size, false);
		struct build_id_record entry;
		struct mmap_record mmap;

		if (record->type == PERF_RECORD_SAMPLE && injector->machine->jitdump_pids.len)
			TRY(map_jit_code_until(injector, time_of(injector, record)));
		if (record->type == RECORD_BUILD_ID && record__decode_build_id(&entries, &entry)) {
			list_build_id(injector, &entry);
		} else if (is_mmap(record, &mmap)) {
			const struct dso *dso = injector->mapped.items[nr_mappings++];

			if (!is_replaced_by_jitted_files(injector, &mmap))
				copy_mapping(injector, record, mmap, dso);
		} else {
			strbuf__add(&injector->out, record, record->size);
		}
	}
	return NULL;
}

static struct error *write_batch(struct injector *injector)
{
	TRY(add_ids_and_jit_code(injector));
	end_stage(injector);
	if (injector->options->converts_chains) {
		records__for_each(record, &injector->batch, 0)
			chain_converter__add(&injector->converter, record, &injector->out);
		end_stage(injector);
	}
	if (injector->options->only_used_mappings) {
		records__for_each(record, &injector->batch, 0)
			mapping_holder__add(&injector->holder, record, &injector->out);
		end_stage(injector);
	}
	TRY(writer__append(&injector->writer, strbuf__str(&injector->batch), injector->batch.len));
	strbuf__clear(&injector->batch);
	return NULL;
}

static struct error *add_to_batch(struct injector *injector, const struct record_header *record)
{
	strbuf__add(&injector->batch, record, record->size);
	return injector->batch.len >= LARGEST_BATCH ? write_batch(injector) : NULL;
}

static struct error *add_released(struct injector *injector, size_t count)
{
	for (size_t i = 0; i < count; i++)
		TRY(add_to_batch(injector, injector->queue.records.items[i].header));
	return NULL;
}

/* Only the stages that follow each process's mappings need the records in time order. */
static bool sorts(const struct injector *injector)
{
	return (injector->options->converts_chains || injector->options->only_used_mappings) &&
	       evlist__at(injector->session->evlist, 0)->attr.sample_id_all;
}

static struct error *take_record(struct injector *injector, const struct record *record)
{
	u64 time = sorts(injector) ? time_of(injector, record->header) : 0;

	if (record->header->type == RECORD_FINISHED_ROUND) {
		if (reader__has_rounds(&injector->session->reader)) {
			TRY(add_released(injector, order__end_round(&injector->queue)));
			TRY(add_to_batch(injector, record->header));
		}
		return write_batch(injector);
	}
	if (!time)
		return add_to_batch(injector, record->header);
	order__add(&injector->queue, record, time);
	return order__is_full(&injector->queue) ?
		       add_released(injector, order__end_round(&injector->queue)) :
		       NULL;
}

static struct error *copy_records(struct injector *injector)
{
	struct reader *reader = &injector->session->reader;
	size_t nr_events = evlist__count(injector->session->evlist);
	struct record record;
	u64 written_before = 0;

	while (reader__next(reader, &record)) {
		u32 type = record.header->type;

		if (type == RECORD_AUXTRACE)
			return error__new("%s holds a hardware trace, which cannot be copied",
					  reader->name);
		if (is_framing(type))
			continue;
		TRY(take_record(injector, &record));
		/* What waits to be put in order was read since the round before. */
		if (type == RECORD_FINISHED_ROUND || (!injector->batch.len && !sorts(injector))) {
			reader__release_before(reader, written_before);
			written_before = record.offset;
		}
	}
	if (evlist__count(injector->session->evlist) != nr_events)
		return error__new(
			"%s describes events after its first records, which cannot be copied",
			reader->name);
	TRY(add_released(injector, order__drain(&injector->queue)));
	TRY(write_batch(injector));
	chain_converter__warn(&injector->converter);
	if (injector->queue.late_records)
		log_warning("%s: %llu records came too late to be put in time order, so some "
			    "samples may lack their mappings",
			    reader->name, injector->queue.late_records);
	return reader__conclude(reader);
}

/* Whether the output replaces the input and holds all of it, so that no backup is needed. */
static bool supersedes_earlier_file(const struct injector *injector)
{
	const struct reader *reader = &injector->session->reader;

	return path_names_file(injector->options->output, &reader->status) && !reader->damage &&
	       !injector->options->jit && !injector->options->ids_in_mappings &&
	       !injector->options->converts_chains;
}

static struct error *inject(struct injector *injector)
{
	const struct reader *reader = &injector->session->reader;
	const struct evlist *events = injector->session->evlist;

	if (reader->recording.swap)
		return error__new("%s is in the other byte order, and cannot be copied here",
				  reader->name);
	TRY(destination_spares_input(injector->options->output, reader));
	injector->features->present[FEATURE_COMPRESSED] = false;
	injector->features->present[FEATURE_DIR_FORMAT] = false;
	if (injector->options->converts_chains) {
		TRY(chain_converter__init(&injector->converter, injector->session));
		events = &injector->converter.converted_events;
		features__describe_events(injector->features, events);
	}
	injector->holder.events = events;
	TRY(writer__create(&injector->writer, injector->options->output, events, injector->features,
			   0));
	TRY(copy_records(injector));
	if (injector->options->jit && !injector->machine->jitdump_pids.len &&
	    injector->machine->store->commons.nr_warnings[true])
		return error__new("no jitdump of %s could be read", reader->name);
	if (injector->options->jit && !injector->machine->jitdump_pids.len)
		log_warning("%s names no jit-PID.dump file, so no JIT code is added", reader->name);
	log_debug("%zu JIT functions added", injector->nr_jitted);
	TRY(writer__finish(&injector->writer));
	/* Only now, so that a failure leaves any earlier file, which may be the input. */
	return destination__publish(&injector->writer.file, !supersedes_earlier_file(injector));
}

struct error *inject__run(struct session *session, const struct inject_options *options)
{
	struct injector injector = { .options = options,
				     .session = session,
				     .machine = &session->machine,
				     .features = &session->reader.recording.features };
	struct error *error;

	if (session->sequence.pieces.len)
		return error__remedy(
			error__new("%s is a folder of pieces, and inject rewrites one file",
				   session->reader.name),
			"name each piece with -i");
	/* So that it tells of a jitdump that it cannot read. No address is resolved here. */
	session->machine.wants_symbols = true;
	error = inject(&injector);
	writer__close(&injector.writer);
	order__free(&injector.queue);
	chain_converter__free(&injector.converter);
	mapping_holder__free(&injector.holder);
	vec_free(&injector.mapped);
	vec_free(&injector.build_ids);
	strbuf__free(&injector.batch);
	strbuf__free(&injector.out);
	return error;
}
