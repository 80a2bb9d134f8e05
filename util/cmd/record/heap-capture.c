#include "cmd/record/heap-capture.h"

#include <math.h>

#include "base/log.h"
#include "base/text.h"
#include "binary/symbol/elf-symbols.h"
#include "capture/preloading.h"
#include "capture/workload.h"
#include "cmd/record/record-attrs.h"
#include "format/event/loss-advice.h"

/* Allocators that a program calls by names of their own, or a runtime that has one. */
#define OWN_ALLOCATORS \
	"_rjem_malloc _rjem_mallocx je_malloc mi_malloc mi_malloc_aligned runtime.mallocgc"

static bool has_loader(const struct elf_file *file)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type == PT_INTERP)
			return true;
	}
	return false;
}

/* The first of @names that the file defines, or NULL. */
static const char *find_definition(const struct elf_file *file, Elf_Scn *table, const char *names)
{
	struct elf_symbol_section section;
	const char *name;
	GElf_Sym symbol;

	elf_symbol_section__open(&section, file, table);
	for (size_t i = 0; (name = elf_symbol_section__get(&section, i, &symbol)); i++) {
		if (symbol.st_shndx != SHN_UNDEF && strstr(name, "alloc") &&
		    str_is_among(name, names))
			return name;
	}
	return NULL;
}

static struct error *check_program(const char *path)
{
	autoelf struct elf_file *file = elf_file__open(path);
	const char *other;

	if (file && !has_loader(file))
		return error__remedy(error__new("%s is linked statically", path),
				     "link it dynamically, or record -e page-faults");
	if (file && file->status.st_mode & (S_ISUID | S_ISGID))
		return error__remedy(error__new("%s is set-user-id or set-group-id", path),
				     "record a copy without those bits");
	if (!program__bears_helper(path))
		return error__new("%s is not a 64-bit program for this C library, or has "
				  "a sanitizer's allocator",
				  path);
	if (file && find_definition(file, file->dynsym, "malloc"))
		return error__remedy(error__new("%s has an allocator linked into it", path),
				     "link that as a shared library, or leave it out");
	other = file ? find_definition(file, file->symtab ?: file->dynsym, OWN_ALLOCATORS) : NULL;
	if (other)
		log_warning("%s has an allocator of its own (%s), of which --heap sees only what "
			    "it maps",
			    path, other);
	return NULL;
}

struct error *heap_capture__check(const struct record_options *options)
{
	autofree char *path = NULL;

	if (!target__is_workload(&options->target))
		return error__remedy(
			error__new("--heap cannot be used on a process that runs already, "
				   "or on whole CPUs"),
			"give it the command to launch");
	if (options->overwrite)
		return error__remedy(
			error__new("--heap cannot be used with --overwrite"),
			"--switch-output with --switch-max-files keeps only the latest");
	if (options->call_graph.mode != CALL_GRAPH_AUTO)
		return error__remedy(error__new("--heap unwinds its stacks while it records"),
				     "leave out -g and --call-graph, or use auto");
	if (options->no_inherit || options->sample.time == TRISTATE_NO)
		return error__new(
			"--heap cannot be used with --no-inherit, --per-thread or --no-timestamp");
	path = workload_find_program(options->command[0]);
	return path ? error__context(check_program(path), "--heap") : NULL;
}

void heap_capture__add_events(struct record_options *options)
{
	for (enum heap_event event = HEAP_ALLOCATED; event < NR_HEAP_EVENTS; event++) {
		const struct perf_event_attr never = { .type = PERF_TYPE_SOFTWARE,
						       .size = ATTR_SIZE,
						       .config = PERF_COUNT_SW_EMULATION_FAULTS,
						       .sample_period = 1,
						       .exclude_kernel = 1,
						       .exclude_hv = 1 };
		struct evsel *evsel =
			evlist__add(&options->evlist, &never, heap_event__name(event));

		options->heap_events[event] = evsel;
		record_attrs__configure_basics(options, evsel);
		evsel->attr.sample_type |= PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW;
		evsel->attr.inherit = evsel->attr.enable_on_exec = 0;
		evsel->stays_on = true;
		if (event != HEAP_FREED)
			record_attrs__configure_heap_stacks(options, evsel);
	}
}

/* Up or down by chance, so that sums have no bias. */
static u64 round_fairly(struct heap_capture *heap, double value)
{
	heap->random_state = heap->random_state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (u64)(value + (double)(heap->random_state >> 11) * 0x1p-53);
}

const struct evsel *heap_capture__weigh(struct heap_capture *heap,
					const struct record_options *options,
					const struct helper_report *report, struct sample *sample,
					struct heap_range *range)
{
	const u64 page = (u64)getpagesize();
	u64 size = MIN(report->range.size, 1ULL << 56);
	double chance;

	*range = (struct heap_range){ 1, report->range.address, size };
	if (report->header.kind == HELPER_FREE) {
		range->size = 0;
		return options->heap_events[HEAP_FREED];
	}
	if (report->header.kind != HELPER_ALLOCATE) {
		range->size = ALIGN_UP(MAX(size, 1), page);
		sample->period = report->header.kind == HELPER_MAP ? range->size : 0;
		return options->heap_events[sample->period ? HEAP_MAPPED : HEAP_FREED];
	}
	chance = options->heap_interval == 1 ?
			 1 :
			 -expm1(-(double)MAX(size, 1) / (double)options->heap_interval);
	sample->period = round_fairly(heap, (double)size / chance);
	range->count = (u32)MIN(round_fairly(heap, 1 / chance), UINT32_MAX);
	heap->samples++;
	return options->heap_events[HEAP_ALLOCATED];
}

void heap_capture__note_records(struct heap_capture *heap, const struct strbuf *batch, size_t start)
{
	struct comm_record comm;

	records__for_each(record, batch, start)
		heap->programs += record->type == PERF_RECORD_COMM &&
				  record__decode_comm(record, &comm) && comm.is_exec;
}

static void add_loss(u64 *known, u64 now, const struct evsel *evsel, struct strbuf *batch)
{
	if (now > *known)
		losses__add_foreign(evsel, now - *known, batch);
	*known = now;
}

void heap_capture__add_losses(struct heap_capture *heap, const struct record_options *options,
			      const struct helper_channel *channel, struct strbuf *batch)
{
	add_loss(&heap->lost_allocations, channel->lost_allocations,
		 options->heap_events[HEAP_ALLOCATED], batch);
	add_loss(&heap->lost_frees, channel->lost_frees, options->heap_events[HEAP_FREED], batch);
}

void heap_capture__warn(const struct heap_capture *heap, const struct record_options *options,
			const struct helper_channel *channel)
{
	if (heap->programs > channel->helped_programs)
		log_warning(
			"%u of %u programs have no heap profile: they are static, set-id, 32-bit "
			"or sanitized, or ran as another user, in a container or without "
			"LD_PRELOAD",
			heap->programs - channel->helped_programs, heap->programs);
	if (channel->programs_with_own_allocator)
		log_warning("%u of %u programs have an allocator linked into them, of which --heap "
			    "sees only what it maps",
			    channel->programs_with_own_allocator, heap->programs);
	if (heap->lost_allocations || heap->lost_frees)
		log_warning("lost %llu allocations and %llu frees that could not be handed to the "
			    "recorder; use " ADVICE_ON_HEAP_LOSSES,
			    heap->lost_allocations, heap->lost_frees);
	if (!heap->samples && options->heap_interval > 1)
		log_warning("no allocation was sampled, at one in %llu bytes; --heap=1 takes all",
			    options->heap_interval);
}
