#include "cmd/transfer/inject.h"

#include <sys/mman.h>

#include "base/file.h"
#include "base/log.h"
#include "binary/symbol/elf-file.h"
#include "cmd/transfer/jitted-elf.h"
#include "format/data/writer.h"
#include "model/machine/jit.h"
#include "model/machine/mappings.h"

/* For recordings without rounds. */
#define LARGEST_BATCH (8UL << 20)

struct injector {
	const struct inject_options *options;
	struct session *session;
	struct machine *machine;
	struct feature_set *features;
	struct writer writer;
	struct strbuf batch, out;
	size_t nr_identified; /* DSOs, which come in order */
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

	for (; injector->nr_identified < machine->store->dsos.len; injector->nr_identified++) {
		struct dso *dso = machine->store->dsos.items[injector->nr_identified];
		struct build_id listed = machine__listed_id(machine, dso->path);
		struct build_id_record entry = { -1,
						 dso__is_kernel(dso) ? PERF_RECORD_MISC_KERNEL :
								       PERF_RECORD_MISC_USER,
						 find_build_id(dso), dso->path };

		if (entry.build_id.size && !build_id__equal(&entry.build_id, &listed))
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

/* The whole batch first: a jitdump is known before the anonymous memory that it describes. */
static void learn_mappings(struct injector *injector)
{
	struct mmap_record mmap;

	records__for_each(record, &injector->batch, 0) {
		if (!is_mmap(record, &mmap) ||
		    (!injector->options->jit && jitdump__is_path(mmap.path)))
			continue;
		injector->machine->now = time_of(injector, record);
		machine__map(injector->machine, record__cpumode(record), &mmap);
	}
	if (injector->options->build_ids)
		identify_new_dsos(injector);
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
					const struct record_header *record)
{
	struct mmap_record mmap;

	return is_mmap(record, &mmap) && machine__has_jitdump(injector->machine, mmap.pid) &&
	       (jitdump__is_path(mmap.path) ||
		(mmap__is_anonymous(&mmap) && mmap.protection & PROT_EXEC));
}

static struct error *write_batch(struct injector *injector)
{
	learn_mappings(injector);
	records__for_each(record, &injector->batch, 0) {
		struct cursor entries = cursor__over(record, record->size, false);
		struct build_id_record entry;

		if (record->type == PERF_RECORD_SAMPLE && injector->machine->jitdump_pids.len)
			TRY(map_jit_code_until(injector, time_of(injector, record)));
		if (record->type == RECORD_BUILD_ID && record__decode_build_id(&entries, &entry))
			list_build_id(injector, &entry);
		else if (!is_replaced_by_jitted_files(injector, record))
			strbuf__add(&injector->out, record, record->size);
	}
	TRY(writer__append(&injector->writer, strbuf__str(&injector->out), injector->out.len));
	strbuf__clear(&injector->batch);
	strbuf__clear(&injector->out);
	return NULL;
}

static struct error *copy_records(struct injector *injector)
{
	struct reader *reader = &injector->session->reader;
	size_t nr_events = evlist__count(injector->session->evlist);
	struct record record;

	while (reader__next(reader, &record)) {
		u32 type = record.header->type;
		bool ends_round = type == RECORD_FINISHED_ROUND;

		if (type == RECORD_AUXTRACE)
			return error__new("%s holds a hardware trace, which cannot be copied",
					  reader->name);
		if (!is_framing(type) && (!ends_round || reader__has_rounds(reader)))
			strbuf__add(&injector->batch, record.header, record.header->size);
		if (ends_round || injector->batch.len >= LARGEST_BATCH) {
			TRY(write_batch(injector));
			reader__release_before(reader, record.offset);
		}
	}
	if (evlist__count(injector->session->evlist) != nr_events)
		return error__new(
			"%s describes events after its first records, which cannot be copied",
			reader->name);
	TRY(write_batch(injector));
	return reader__conclude(reader);
}

/* Whether the output replaces the input and holds all of it, so that no backup is needed. */
static bool supersedes_earlier_file(const struct injector *injector)
{
	const struct reader *reader = &injector->session->reader;

	return path_names_file(injector->options->output, &reader->status) && !reader->damage &&
	       !injector->options->jit;
}

static struct error *inject(struct injector *injector)
{
	const struct reader *reader = &injector->session->reader;

	if (reader->recording.swap)
		return error__new("%s is in the other byte order, and cannot be copied here",
				  reader->name);
	TRY(destination_spares_input(injector->options->output, reader));
	injector->features->present[FEATURE_COMPRESSED] = false;
	injector->features->present[FEATURE_DIR_FORMAT] = false;
	TRY(writer__create(&injector->writer, injector->options->output, injector->session->evlist,
			   injector->features, 0));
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

	/* So that it tells of a jitdump that it cannot read. No address is resolved here. */
	session->machine.wants_symbols = true;
	error = inject(&injector);
	writer__close(&injector.writer);
	strbuf__free(&injector.batch);
	strbuf__free(&injector.out);
	return error;
}
