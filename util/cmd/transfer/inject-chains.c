#include "cmd/transfer/inject-chains.h"

#include "base/log.h"
#include "base/process.h"
#include "model/machine/changes.h"
#include "model/machine/jit.h"
#include "model/machine/mappings.h"

#define STACK_FIELDS (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)

static bool has_stack_copies(const struct evsel *evsel)
{
	const u64 needed = STACK_FIELDS | PERF_SAMPLE_CALLCHAIN;

	return (evsel->attr.sample_type & needed) == needed;
}

/* It becomes what "record --call-graph auto" writes. */
static void add_converted_event(struct evlist *converted, struct evsel *original)
{
	struct perf_event_attr attr = original->attr;
	struct evsel *evsel;

	if (has_stack_copies(original)) {
		attr.sample_type &= ~(u64)STACK_FIELDS;
		attr.sample_regs_user = attr.sample_stack_user = 0;
		attr.exclude_callchain_user = 0;
		attr.sample_max_stack = UNWOUND_MAX_STACK;
	}
	evsel = evlist__add(converted, &attr, evsel__name(original));
	evsel->is_off_cpu = original->is_off_cpu;
	vec_for_each(id, &original->ids)
		evlist__add_id(converted, evsel, *id);
}

static void list_build_ids(struct machine *machine, struct cursor entries)
{
	struct build_id_record entry;

	while (cursor__left(&entries) && record__decode_build_id(&entries, &entry))
		machine__add_build_id(machine, &entry);
}

struct error *chain_converter__init(struct chain_converter *converter,
				    const struct session *session)
{
	const char *architecture = features__string(session->features, FEATURE_ARCH);
	bool has_work = false;

	evlist__for_each(evsel, session->evlist) {
		has_work |= has_stack_copies(evsel);
		add_converted_event(&converter->converted_events, evsel);
	}
	evlist__for_each(evsel, session->evlist) {
		if (evsel->nr_members > 1)
			evlist__group(&converter->converted_events, evsel->index, evsel->nr_members,
				      evsel->group_name);
	}
	if (!has_work)
		return error__remedy(error__new("--convert-callchain: %s has no copies of stacks",
						session->reader.name),
				     "only a recording with --call-graph dwarf needs converting");
	converter->session = session;
	/* The session's machine reads ahead for mappings, and this one must keep in step. */
	dso_store__init(&converter->store);
	machine__init(&converter->machine, &converter->store, session->machine.options,
		      *architecture ? architecture : host_system()->machine);
	unwinder__init(&converter->chains.unwinder, &converter->machine);
	list_build_ids(&converter->machine, features__cursor(session->features, FEATURE_BUILD_ID));
	return NULL;
}

static void add_between(struct strbuf *out, const void *start, const void *end)
{
	strbuf__add(out, start, (size_t)((const u8 *)end - (const u8 *)start));
}

/* The fields between the chain and the registers stay, as do those after the stack. */
static void add_with_chain(const struct record_header *record, const struct sample *sample,
			   const struct call_chain *chain, struct strbuf *out)
{
	const struct sample_details *details = sample->details;
	const unaligned_u64 *stack_field = (const unaligned_u64 *)details->user_stack - 1;
	const unaligned_u64 *registers_field = (details->user_regs.values ?: stack_field) - 1;
	const u8 *after_stack = (const u8 *)details->user_stack + details->user_stack_capacity +
				(details->user_stack_capacity ? sizeof(u64) : 0);
	size_t removed = (size_t)(after_stack - (const u8 *)registers_field) +
			 sample->callchain_length * sizeof(u64);
	size_t length =
		MIN(chain->length, (RECORD_MAX_SIZE - record->size + removed) / sizeof(u64));
	size_t start = record__begin(out, record->type, record->misc);
	bool is_cut = length < chain->length;

	add_between(out, record + 1, sample->callchain - 1);
	strbuf__add_u64(out, length);
	strbuf__add(out, chain->addresses, (length - is_cut) * sizeof(u64));
	if (is_cut)
		strbuf__add_u64(out, CUT_STACK_MARKER + STACK_TOO_DEEP);
	add_between(out, sample->callchain + sample->callchain_length, registers_field);
	add_between(out, after_stack, (const u8 *)record + record->size);
	record__end(out, start);
}

static void convert_sample(struct chain_converter *converter, const struct evsel *evsel,
			   const struct record_header *record, struct strbuf *out)
{
	const struct thread *thread;
	struct sample_details details;
	struct call_chain chain;
	struct sample sample;

	if (!sample__decode(&evsel->layout, record, &sample, &details)) {
		converter->nr_damaged++;
		return;
	}
	thread = threads__get(&converter->machine.threads, sample.pid, sample.tid);
	chain_finder__find(&converter->chains, evsel, &sample, thread->process->space, &chain);
	add_with_chain(record, &sample, &chain, out);
}

void chain_converter__add(struct chain_converter *converter, const struct record_header *record,
			  struct strbuf *out)
{
	const struct evsel *evsel = record->type < RECORD_FIRST_USER_TYPE ?
					    evlist__event_of(converter->session->evlist, record) :
					    NULL;
	u64 time = evsel ? sample_layout__time(&evsel->layout, record) : 0;
	struct machine *machine = &converter->machine;

	if (time && time != ~0ULL) {
		machine->now = time;
		if (time >= machine->next_change)
			machine__advance(machine);
	}
	if (record->type == PERF_RECORD_SAMPLE && evsel && has_stack_copies(evsel)) {
		convert_sample(converter, evsel, record, out);
		return;
	}
	if (record->type == RECORD_BUILD_ID)
		list_build_ids(machine, cursor__over(record, record->size, false));
	machine__apply(machine, record);
	strbuf__add(out, record, record->size);
}

void chain_converter__warn(const struct chain_converter *converter)
{
	if (converter->nr_damaged)
		log_warning("%s: %llu damaged samples are left out",
			    converter->session->reader.name, converter->nr_damaged);
}

void chain_converter__free(struct chain_converter *converter)
{
	if (converter->session) {
		chain_finder__free(&converter->chains);
		machine__free(&converter->machine);
		dso_store__free(&converter->store);
	}
	evlist__free(&converter->converted_events);
}
