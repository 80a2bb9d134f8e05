#include "cmd/record/unwind-records.h"

#include <errno.h>
#include <sys/uio.h>

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "binary/symbol/buildid-cache.h"
#include "binary/symbol/dso-lookup.h"
#include "capture/helper.h"
#include "cmd/record/probe-callers.h"
#include "model/machine/changes.h"
#include "model/machine/jit.h"
#include "model/machine/sweep.h"
#include "model/stacks/chain.h"

#define STACK_FIELDS (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)

static bool relies_on_kernel_walk(const struct evsel *evsel)
{
	return !evsel->attr.exclude_callchain_user && !evsel->has_spare_walk;
}

/* A uprobe's chain stays the kernel's walk, with one caller added. */
static bool keeps_kernel_walk(const struct evsel *evsel)
{
	return evsel->tracepoint && relies_on_kernel_walk(evsel);
}

static void add_rewritten_event(struct evlist *evlist, struct evsel *original)
{
	struct perf_event_attr attr = original->attr;
	struct evsel *evsel;

	if (original->is_unwound_early) {
		attr.sample_type &= ~(u64)STACK_FIELDS;
		attr.sample_regs_user = 0;
	}
	/* Its sample_stack_user stays, and tells readers so. */
	if (original->is_unwound_early && !keeps_kernel_walk(original)) {
		attr.sample_stack_user = 0;
		attr.exclude_callchain_user = 0;
		attr.sample_max_stack = UNWOUND_MAX_STACK;
	}
	if (original->is_off_cpu) {
		attr.context_switch = 0;
		attr.sample_type |= PERF_SAMPLE_RAW;
	}
	evsel = evlist__add(evlist, &attr, evsel__name(original));
	vec_for_each(id, &original->ids)
		evlist__add_id(evlist, evsel, *id);
}

static void describe_rewritten_events(struct evlist *rewritten,
				      const struct record_options *options)
{
	evlist__for_each(evsel, &options->evlist)
		add_rewritten_event(rewritten, evsel);
	evlist__for_each(evsel, &options->evlist) {
		if (evsel->nr_members > 1)
			evlist__group(rewritten, evsel->index, evsel->nr_members,
				      evsel->group_name);
	}
}

void record_unwinder__init(struct record_unwinder *unwinder, const struct record_options *options,
			   struct held_files *held, struct kept_symbols *kept)
{
	s64 walk_limit =
		file_read_number(USUAL_KERNEL_STACK_LIMIT, "/proc/sys/kernel/perf_event_max_stack");
	autofree char *cache_root = buildid_cache__default_root();
	const struct symbol_options symbols = {
		.cache_root = cache_root,
		.own_cache = options->steward ? options->steward->cache_root : NULL,
		.os_release = host_system()->release,
		.is_from_this_host = true,
		.no_debuginfod = true,
		.is_from_this_kernel = true,
		.held = held,
	};

	*unwinder = (struct record_unwinder){ .events = &options->evlist,
					      .kernel_walk_limit = (size_t)walk_limit };
	describe_rewritten_events(&unwinder->rewritten_events, options);
	unwinder->symbols = kept ?: &unwinder->own_symbols;
	machine__init(&unwinder->machine,
		      kept_symbols__store(unwinder->symbols, pool__default_workers()), &symbols,
		      host_system()->machine);
	unwinder__init(&unwinder->unwinder, &unwinder->machine);
	unwinder->unwinder.is_live = true;
}

void record_unwinder__sweep(struct record_unwinder *unwinder)
{
	autofree bool *is_map_used = xcalloc(unwinder->machine.maps.len, sizeof(bool));
	struct comm_table old = threads__renew_comms(&unwinder->machine.threads);

	comms__free(&old);
	unwinder__free(&unwinder->unwinder);
	machine__sweep(&unwinder->machine, is_map_used);
}

void record_unwinder__free(struct record_unwinder *unwinder)
{
	unwinder__free(&unwinder->unwinder);
	vec_for_each(map, &unwinder->machine.maps)
		kept_symbols__note_use(unwinder->symbols, &(*map)->dso->build_id);
	machine__free(&unwinder->machine);
	if (unwinder->symbols && unwinder->symbols != &unwinder->own_symbols)
		kept_symbols__end_recording(unwinder->symbols);
	kept_symbols__free(&unwinder->own_symbols);
	evlist__free(&unwinder->rewritten_events);
	ticked_threads__free(&unwinder->ticked);
	vec_free(&unwinder->chain);
	strbuf__free(&unwinder->out);
}

static bool decode_with_stack(const struct evlist *events, const struct record_header *record,
			      struct sample *sample, struct sample_details *details)
{
	const struct evsel *evsel =
		record->type == PERF_RECORD_SAMPLE ? evlist__event_of(events, record) : NULL;

	return evsel && evsel->is_unwound_early &&
	       sample__decode(&evsel->layout, record, sample, details);
}

static void add_between(struct strbuf *out, const void *start, const void *end)
{
	strbuf__add(out, start, (size_t)((const char *)end - (const char *)start));
}

static const char *end_of(const struct record_header *record)
{
	return (const char *)record + record->size;
}

/* The copy is its capacity, that many bytes and, unless that is none, the size used. */
static const char *after_stack(const struct sample_details *details)
{
	u64 capacity = details->user_stack_capacity;

	return (const char *)details->user_stack + capacity + (capacity ? sizeof(u64) : 0);
}

void add_without_unused_stack(const struct evlist *events, const struct record_header *record,
			      struct strbuf *out)
{
	struct sample_details details;
	size_t start = out->len;
	struct sample sample;
	u64 kept;

	if (!decode_with_stack(events, record, &sample, &details) ||
	    details.user_stack_size == details.user_stack_capacity) {
		strbuf__add(out, record, record->size);
		return;
	}
	/* More than is used, which tells a copy that stopped early from a full one. */
	kept = ALIGN_UP(details.user_stack_size + 1, sizeof(u64));
	add_between(out, record, (const char *)details.user_stack - sizeof(u64));
	strbuf__add_u64(out, kept);
	strbuf__add(out, details.user_stack, kept);
	add_between(out, after_stack(&details) - sizeof(u64), end_of(record));
	record__end(out, start);
}

/*
 * The kernel's copy stops at a page that was never touched. Reading a byte of it maps the shared
 * page of zeros there, so later samples get across. The bytes are of no use: the stack has moved
 * on.
 */
static void map_absent_pages(struct record_unwinder *unwinder, pid_t pid)
{
	struct iovec pages[LARGEST_SAMPLE / SMALLEST_PAGE + 2];
	char bytes[ARRAY_SIZE(pages)];
	struct iovec ignored = { bytes, 0 };

	for (u64 page = unwinder->unwinder.absent_start / SMALLEST_PAGE * SMALLEST_PAGE;
	     page < unwinder->unwinder.absent_end && ignored.iov_len < ARRAY_SIZE(pages);
	     page += SMALLEST_PAGE)
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process */
		pages[ignored.iov_len++] = (struct iovec){ (void *)(uintptr_t)page, 1 };
	/* Each refusal may be logged. */
	if (pid != unwinder->unreadable_pid &&
	    process_vm_readv(pid, &ignored, 1, pages, ignored.iov_len, 0) < 0 && errno == EPERM)
		unwinder->unreadable_pid = pid;
}

static void add_runtime_frames(struct record_unwinder *unwinder, const struct address_space *space,
			       const struct sample *sample)
{
	struct native_stack native = { &unwinder->chain, 1, unwinder->stack_pointers,
				       unwinder->unwinder.nr_stack_pointers };

	while (unwinder->chain.items[native.first - 1] != PERF_CONTEXT_USER)
		native.first++;
	native.count = MIN(native.count, unwinder->chain.len - native.first);
	if (native.count)
		live_runtimes__add_frames(unwinder->runtimes, space, sample, &native);
}

/* The helper's own functions, C++'s new, and the shims around Rust's allocator. */
static bool only_allocates(const struct address_space *space, u64 address)
{
	static const char *const prefixes[] = { "operator new", "__rdl_", "__rust_",
						"__rustc::__r" };
	const struct span *span = space__find(space, address);
	const struct symbol *symbol;

	if (!span || path_is_helper(span->map->dso->path))
		return span != NULL;
	symbol = dso__find_symbol(span->map->dso, map__dso_address(span->map, address));
	for (size_t i = 0; symbol && i < ARRAY_SIZE(prefixes); i++) {
		if (str_starts_with(symbol->name, prefixes[i]))
			return true;
	}
	return false;
}

static void start_at_allocating_call(u64_vec *chain, const struct address_space *space)
{
	size_t first = 1;

	while (first + 1 < chain->len && only_allocates(space, chain->items[first]))
		first++;
	memmove(chain->items + 1, chain->items + first, (chain->len - first) * sizeof(u64));
	chain->len -= first - 1;
}

static void unwind_sample(struct record_unwinder *unwinder, const struct evsel *evsel,
			  const struct sample *sample)
{
	const struct thread *thread =
		threads__get(&unwinder->machine.threads, sample->pid, sample->tid);
	const struct perf_event_attr *attr = &evsel->attr;
	u64 *last;

	unwinder->unwinder.knows_only_pointers =
		evsel->is_off_cpu && sample->cpumode == PERF_RECORD_MISC_USER;
	if (keeps_kernel_walk(evsel)) {
		probe_callers__mend(&unwinder->unwinder, thread->process->space, sample,
				    &unwinder->chain);
		return;
	}
	unwinder->chain.len = 0;
	unwinder->unwinder.lookup.foreign = live_runtimes__code_of(
		unwinder->runtimes, &unwinder->machine, thread->process->space, sample);
	unwinder->unwinder.kernel_walk_limit = attr->exclude_callchain_user ? 0 :
					       attr->sample_max_stack ? attr->sample_max_stack :
									unwinder->kernel_walk_limit;
	unwinder->unwinder.relies_on_kernel_walk = relies_on_kernel_walk(evsel);
	unwinder->unwinder.stack_pointers = live_runtimes__have(unwinder->runtimes, sample->pid) ?
						    unwinder->stack_pointers :
						    NULL;
	unwinder__append_chain(&unwinder->unwinder, thread->process->space, sample,
			       &unwinder->chain);
	last = &vec_last(&unwinder->chain);
	if (unwinder->unwinder.knows_only_pointers && *last - CUT_STACK_MARKER < NR_STACK_ENDS)
		*last = CUT_STACK_MARKER + STACK_ALREADY_WAITING;
	else if (*last == CUT_STACK_MARKER + STACK_PAGE_ABSENT)
		map_absent_pages(unwinder, (pid_t)sample->pid);
	else if (*last == CUT_STACK_MARKER + STACK_COPY_ENDED &&
		 attr->sample_stack_user < LARGEST_COPY)
		*last = CUT_STACK_MARKER + STACK_REDUCED_COPY_ENDED;
	if (unwinder->unwinder.stack_pointers)
		add_runtime_frames(unwinder, thread->process->space, sample);
	if (evsel->heap_event)
		start_at_allocating_call(&unwinder->chain, thread->process->space);
}

/* An allocation, and a sample in a runtime's code, get the chain's start as their own address too.
 */
static void name_sampled_address(struct record_unwinder *unwinder,
				 const struct record_header *record, const struct sample *sample,
				 const unaligned_u64 *chain, size_t length)
{
	const struct evsel *evsel;

	if (sample->cpumode != PERF_RECORD_MISC_USER || length < 2)
		return;
	evsel = evlist__event_of(unwinder->events, record);
	if (evsel->layout.sample.ip &&
	    (evsel->heap_event ||
	     (unwinder->unwinder.lookup.foreign && runtime_of_address(chain[1]) < MOST_RUNTIMES)))
		memcpy(unwinder->out.data + evsel->layout.sample.ip, &chain[1], sizeof(u64));
}

static void rewrite_sample(struct record_unwinder *unwinder, const struct record_header *record,
			   const struct sample *sample)
{
	const struct sample_details *details = sample->details;
	const unaligned_u64 *registers = details->user_regs.values;
	const void *before_registers =
		registers ? registers - 1 : (const unaligned_u64 *)details->user_stack - 2;
	const void *chain = sample->callchain;
	size_t length = sample->callchain_length;
	struct strbuf *out = &unwinder->out;

	if (sample__can_be_unwound(sample)) {
		unwind_sample(unwinder, evlist__event_of(unwinder->events, record), sample);
		chain = unwinder->chain.items;
		length = unwinder->chain.len;
	}
	strbuf__clear(out);
	add_between(out, record, sample->callchain - 1);
	strbuf__add_u64(out, length);
	strbuf__add(out, chain, length * sizeof(u64));
	add_between(out, sample->callchain + sample->callchain_length, before_registers);
	add_between(out, after_stack(details), end_of(record));
	record__end(out, 0);
	((struct record_header *)out->data)->misc &= (u16)~MISC_FROM_HELPER;
	name_sampled_address(unwinder, record, sample, chain, length);
}

const u64_vec *record_unwinder__chain_of(struct record_unwinder *unwinder,
					 const struct evsel *evsel,
					 const struct record_header *record)
{
	struct sample_details details;
	struct sample sample;

	if (!sample__decode(&evsel->layout, record, &sample, &details) ||
	    !sample__can_be_unwound(&sample))
		return NULL;
	unwind_sample(unwinder, evsel, &sample);
	return &unwinder->chain;
}

void record_unwinder__begin_batch(struct record_unwinder *unwinder)
{
	machine__reread_unwind_data(&unwinder->machine);
}

const struct record_header *record_unwinder__rewrite(struct record_unwinder *unwinder,
						     const struct record_header *record)
{
	struct sample_details details;
	struct sample sample;

	if (ticked_threads__take(&unwinder->ticked, unwinder->events, record))
		return NULL;
	if (decode_with_stack(unwinder->events, record, &sample, &details)) {
		if (unlikely(unwinder->machine.jit_streams.len))
			machine__advance(&unwinder->machine);
		rewrite_sample(unwinder, record, &sample);
		return (const struct record_header *)unwinder->out.data;
	}
	if (record->type < RECORD_FIRST_USER_TYPE)
		machine__apply(&unwinder->machine, record);
	live_runtimes__note(unwinder->runtimes, record);
	return record->type == RECORD_RUNTIME_NOTE ? NULL : record;
}
