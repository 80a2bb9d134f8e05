#include "model/runtime/lua/sysprof.h"

#include "base/log.h"
#include "binary/unwind/unwind.h"
#include "model/runtime/lua/markers.h"
#include "model/runtime/lua/splice.h"

#define DEFAULT_COMM "lua"
/* What fits a record. */
#define DEEPEST_STACK 8000
#define LEAST_PERCENT_WARNED_OF 2.0
#define FEWEST_WARNED_OF 8

struct sysprof {
	struct runtime runtime;
	struct record_source source;
	struct reader *reader;
	struct sysprof_stream stream;
	struct process process; /* holds the address space until the table has named the thread */
	struct lua_code lua;
	struct native_code native;
	struct markers markers;
	const struct evsel *event;
	struct thread *thread;
	struct strbuf record;
	u64 nr_samples, nr_too_deep, nr_not_unwound, nr_undefined;
};

static void take_symbol(struct sysprof *sysprof)
{
	struct sysprof_stream *stream = &sysprof->stream;
	const struct stream_entry *entry = &stream->entry;

	if (stream_entry__is_marker(entry)) {
		if (!markers__take(&sysprof->markers, &entry->name))
			stream->damage = error__new("damaged at offset %llu: a malformed marker",
						    entry->offset);
		return;
	}
	markers__forget_stacks(&sysprof->markers);
	if (entry->kind == ENTRY_NATIVE) {
		native_code__add_symbol(&sysprof->native, entry->address, &entry->name);
	} else if (entry->kind == ENTRY_PROTOTYPE) {
		lua_code__define_prototype(&sysprof->lua, entry->address, &entry->name,
					   entry->line);
	} else {
		lua_code__define_trace(&sysprof->lua, entry->trace, entry->address, entry->line);
	}
}

/* Takes in symbols up to the next entry of another kind, and returns whether there is one. */
static bool take_symbols(struct sysprof *sysprof)
{
	struct sysprof_stream *stream = &sysprof->stream;

	while (!stream->damage && sysprof_stream__next(stream)) {
		if (stream->entry.kind > ENTRY_TRACE)
			return true;
		take_symbol(sysprof);
	}
	return false;
}

/* Samples weigh CPU time if the stream gives its interval, and else 1 each. */
static void add_event(struct sysprof *sysprof)
{
	struct recording *recording = &sysprof->reader->recording;
	u64 interval = sysprof->markers.interval_ns;
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = interval ? PERF_COUNT_SW_TASK_CLOCK : UINT32_MAX,
		.sample_period = interval ? interval : 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW |
			       PERF_SAMPLE_PERIOD | (sysprof->markers.comm ? PERF_SAMPLE_TID : 0),
		.sample_max_stack = UNWOUND_MAX_STACK,
	};

	sysprof->event = evlist__add(&recording->evlist, &attr,
				     interval ? "sysprof-clock" : "sysprof-samples");
	features__describe_events(&recording->features, &recording->evlist);
}

static void add_thread(struct sysprof *sysprof, struct thread_table *threads)
{
	const struct markers *markers = &sysprof->markers;
	struct thread *thread = markers->comm ? threads__get(threads, markers->pid, markers->tid) :
						threads__get(threads, -1, -1);

	threads__rename(threads, thread, markers->comm ? markers->comm : DEFAULT_COMM);
	space__release(thread->process->space);
	thread->process->space = steal(sysprof->process.space);
	sysprof->native.process = thread->process;
	sysprof->thread = thread;
}

static void free_sysprof(struct runtime *runtime)
{
	struct sysprof *sysprof = container_of(runtime, struct sysprof, runtime);

	sysprof_stream__free(&sysprof->stream);
	space__release(sysprof->process.space);
	lua_code__free(&sysprof->lua);
	native_code__free(&sysprof->native);
	markers__free(&sysprof->markers);
	strbuf__free(&sysprof->record);
	free(sysprof);
}

static void count_faults(struct sysprof *sysprof, const u64_vec *chain)
{
	bool is_too_deep = false, is_not_unwound = false;

	vec_for_each(address, chain) {
		if (unlikely(*address - CUT_STACK_MARKER < NR_STACK_ENDS)) {
			is_too_deep |= *address == CUT_STACK_MARKER + STACK_TOO_DEEP;
			is_not_unwound |= *address != CUT_STACK_MARKER + STACK_TOO_DEEP;
		}
	}
	sysprof->nr_too_deep += is_too_deep;
	sysprof->nr_not_unwound += is_not_unwound;
	sysprof->nr_undefined += sysprof->lua.met_undefined;
	sysprof->lua.met_undefined = false;
}

static void encode_sample(struct sysprof *sysprof, const u64_vec *chain)
{
	struct strbuf *out = &sysprof->record;

	strbuf__clear(out);
	record__begin(out, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);
	strbuf__add_u64(out, chain->items[0]);
	if (evsel__samples(sysprof->event, PERF_SAMPLE_TID)) {
		strbuf__add_u32(out, (u32)sysprof->thread->pid);
		strbuf__add_u32(out, (u32)sysprof->thread->tid);
	}
	strbuf__add_u64(out, sysprof->markers.weight_ns ? sysprof->markers.weight_ns :
							  sysprof->event->attr.sample_period);
	strbuf__add_u64(out, chain->len);
	strbuf__add(out, chain->items, chain->len * sizeof(u64));
	strbuf__add_u32(out, sizeof(u32));
	strbuf__add_u32(out, sysprof->stream.entry.state);
	record__end(out, 0);
}

static bool next_sample(struct record_source *source, struct record *record)
{
	struct sysprof *sysprof = container_of(source, struct sysprof, source);
	u64_vec *chain = &sysprof->markers.stack;

	if (!take_symbols(sysprof))
		return false;
	if (!chain->len)
		splice_sample(&sysprof->lua, &sysprof->native, &sysprof->stream.entry, chain);
	if (!chain->len)
		vec_push(chain, 0);
	if (chain->len > DEEPEST_STACK) {
		chain->len = DEEPEST_STACK;
		vec_push(chain, CUT_STACK_MARKER + STACK_TOO_DEEP);
	}
	count_faults(sysprof, chain);
	encode_sample(sysprof, chain);
	chain->len = sysprof->markers.weight_ns = 0;
	sysprof->nr_samples++;
	*record = (struct record){ (const struct record_header *)sysprof->record.data,
				   sysprof->stream.entry.offset, true };
	return true;
}

static struct error *conclude(struct runtime *runtime)
{
	struct sysprof *sysprof = container_of(runtime, struct sysprof, runtime);
	struct sysprof_stream *stream = &sysprof->stream;
	struct reader *reader = sysprof->reader;

	if (stream->damage)
		return error__context(steal(stream->damage), "%s", reader->name);
	reader->recording.unfinished = stream->is_cut || sysprof->markers.missed_samples;
	if (sysprof->markers.missed_samples)
		log_warning(
			"%s: the profiler missed samples, since SIGPROF was blocked or taken over",
			reader->name);
	if (sysprof->lua.nr_stripped)
		log_warning("%s: functions of stripped bytecode have no lines, and are shown by "
			    "number; compile with 'luajit -bg'",
			    reader->name);
	if (stream->is_cut)
		log_warning(
			"%s: the stream is cut off at offset %llu, as when the program is killed "
			"or still runs; kept %llu whole samples",
			reader->name, stream->entry.offset, sysprof->nr_samples);
	if (sysprof->nr_undefined)
		log_warning("%s: %llu samples have Lua functions that the stream does not define, "
			    "which are shown by address",
			    reader->name, sysprof->nr_undefined);
	return NULL;
}

static void warn_of_incomplete(const struct sysprof *sysprof, u64 count, const char *why)
{
	double percent = count ? 100.0 * (double)count / (double)sysprof->nr_samples : 0;

	if (count >= FEWEST_WARNED_OF && percent >= LEAST_PERCENT_WARNED_OF)
		log_warning("%.0f%% of the stacks are incomplete: %s", percent, why);
}

static void warn_of_stacks(const struct runtime *runtime)
{
	const struct sysprof *sysprof = container_of(runtime, struct sysprof, runtime);

	warn_of_incomplete(sysprof, sysprof->nr_too_deep, "they reach sysprof's depth limit");
	warn_of_incomplete(sysprof, sysprof->nr_not_unwound,
			   "sysprof could not unwind the native code at [truncated]");
}

static void claim_frame(struct runtime *runtime, struct frame *frame)
{
	lua_code__claim_frame(&container_of(runtime, struct sysprof, runtime)->lua, frame);
}

struct error *sysprof__open(struct runtime **opened, struct reader *reader, struct machine *machine,
			    struct runtime_naming naming)
{
	struct sysprof *sysprof = xcalloc(1, sizeof(*sysprof));
	struct sysprof_stream *stream = &sysprof->stream;

	sysprof->source.next = next_sample;
	sysprof->runtime =
		(struct runtime){ claim_frame,	  &sysprof->source, conclude,
				  warn_of_stacks, free_sysprof,	    .has_vm_states = true };
	*opened = &sysprof->runtime;
	sysprof->reader = reader;
	stream->input = &reader->outer;
	sysprof->process.space = space__new();
	native_code__init(&sysprof->native, machine, &sysprof->process);
	lua_code__init(&sysprof->lua, machine);
	sysprof->lua.naming = naming;
	sysprof->markers = (struct markers){ .lua = &sysprof->lua, .native = &sysprof->native };
	if (!take_symbols(sysprof))
		return error__context(stream->damage ?
					      steal(stream->damage) :
					      error__new("the stream is cut off at offset %llu, "
							 "before its samples start",
							 stream->input->end_offset),
				      "%s", reader->name);
	add_event(sysprof);
	add_thread(sysprof, &machine->threads);
	return NULL;
}
