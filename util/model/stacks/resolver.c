#include "model/stacks/resolver.h"

#include "binary/symbol/elf-file.h"
#include "binary/unwind/unwind.h"

static const struct symbol_options no_options;
static const struct dso nowhere = { .kind = DSO_MEMORY,
				    .path = "[unknown]",
				    .long_name = "[unknown]",
				    .short_name = "[unknown]",
				    .options = &no_options,
				    .origin = '!',
				    .is_ready = true };

#define MARKER_SYMBOL(text)                                                                  \
	{                                                                                    \
		.name = text, .name_length = sizeof(text) - 1, .start = ~0ULL, .end = ~0ULL, \
		.dso = (struct dso *)&nowhere                                                \
	}

static const struct symbol truncated = MARKER_SYMBOL("[truncated]");
static const struct symbol skid = MARKER_SYMBOL("[skid]");

void resolver__free(struct resolver *resolver)
{
	frame_table__free(&resolver->table);
	free(steal(resolver->frames));
	memset(resolver->spans, 0, sizeof(resolver->spans));
	vec_free(&resolver->runs);
	hashmap__free(&resolver->run_by_address);
}

const struct map *resolver__map_slowly(struct cached_span *cached,
				       const struct address_space *space, u64 ip)
{
	const struct span *span = space__find(space, ip);

	if (span && map__may_be_code(span->map))
		*cached = (struct cached_span){ *span, space->version };
	return span ? span->map : NULL;
}

/* The kernel's record covers its text only; its symbols also cover init code and data. */
static const struct map *beyond_kernel_text(const struct map *image, u64 ip)
{
	return image && ip >= image->start && dso__find_symbol(image->dso, ip) ? image : NULL;
}

struct frame resolver__locate(struct resolver *resolver, const struct thread_snapshot *thread,
			      u8 flags, u64 ip)
{
	const struct address_space *space = thread_snapshot__space(thread, flags);
	struct frame frame = { .ip = ip,
			       .cpumode = flags & PERF_RECORD_MISC_CPUMODE_MASK,
			       .is_return_address = flags & ADDRESS_IS_RETURN };

	if (unlikely(flags & ADDRESS_IS_SKID ||
		     (ip > CUT_STACK_MARKER && ip < CUT_STACK_MARKER + NR_STACK_ENDS))) {
		frame.kind = FRAME_MARKER;
		frame.ip = ~0ULL;
		frame.cut = flags & ADDRESS_IS_SKID ? STACK_WHOLE : (u8)(ip - CUT_STACK_MARKER);
		frame.symbol = (struct symbol *)(frame.cut ? &truncated : &skid);
		return frame;
	}
	frame.map = resolver__map(resolver, space, ip);
	if (frame.map && frame.map->dso->kind == DSO_SCRIPT)
		frame.kind = FRAME_INTERPRETED;
	if (!frame.map && frame.cpumode == PERF_RECORD_MISC_KERNEL)
		frame.map = beyond_kernel_text(thread->host.image, ip);
	else if (!frame.map && resolver->runtime)
		resolver->runtime->claim_frame(resolver->runtime, &frame);
	return frame;
}

static frame_id add_frame(struct resolver *resolver, struct frame *frame, u8 flags)
{
	const struct frame_rules *rules = &resolver->rules;
	bool is_merged =
		rules->by_function && !(flags & ADDRESS_IS_EXACT) && frame->kind != FRAME_MARKER;
	frame_id known = is_merged ? NO_ID : frame_table__find(&resolver->table, frame);

	if (known != NO_ID)
		return known;
	if (rules->with_symbols)
		frame->symbol = frame__find_symbol(frame);
	frame->is_looked_up |= rules->with_symbols;
	if (is_merged && frame->symbol)
		frame->reach = REACH_FUNCTION;
	else if (is_merged && rules->by_binary)
		frame->reach = REACH_BINARY;
	else if (rules->with_lines)
		frame->place = frame__place(frame);
	return frame_table__add(&resolver->table, frame);
}

/* Each function at the address, the real one too, becomes a frame with a line of its own. */
static u32 add_run(struct resolver *resolver, struct frame *frame, u8 flags)
{
	u32 scope = frame->map ? frame->map->id + 1 : 0, start = (u32)resolver->runs.len;
	u64 key = frame->ip + (u64)(frame->cut << 8 | flags) * 0x9e3779b97f4a7c15ULL;
	u32 known = hashmap__add(&resolver->run_by_address, key, scope, start);
	const struct place_list *list;

	if (known != start)
		return known;
	frame->symbol = frame__find_symbol(frame);
	frame->is_looked_up = true;
	list = frame__places(frame, true);
	if (!list || list->count == 1) {
		vec_push(&resolver->runs, 1);
		vec_push(&resolver->runs, add_frame(resolver, frame, flags));
		return start;
	}
	vec_push(&resolver->runs, (u32)list->count);
	for (size_t i = 0; i < list->count; i++) {
		struct frame call = *frame;

		call.inline_level = (u16)(i + 1);
		call.place = &list->places[i];
		call.symbol = call.place->inlined ?: frame->symbol;
		vec_push(&resolver->runs, add_frame(resolver, &call, flags));
	}
	return start;
}

u32 resolver__find_slowly(struct resolver *resolver, const struct thread_snapshot *thread, u8 flags,
			  u64 ip)
{
	struct frame frame = resolver__locate(resolver, thread, flags, ip);
	u64 tag = frame_cache_tag(thread, flags);
	u32 id = (flags & ADDRESS_WITH_INLINES ? add_run : add_frame)(resolver, &frame, flags);

	if (unlikely(!resolver->frames))
		resolver->frames = xcalloc(1 << FRAME_CACHE_BITS, sizeof(*resolver->frames));
	if (map__may_be_code(frame.map))
		*resolver__cached(resolver, tag, ip) = (struct cached_frame){ ip, tag, id };
	return id;
}

frame_id resolver__frame_anywhere(struct resolver *resolver, const struct thread_snapshot *thread,
				  u8 cpumode, u64 address)
{
	u8 side = cpumode;

	if (!cpumode__is_guest(cpumode) && resolver__map(resolver, thread->space, address))
		side = PERF_RECORD_MISC_USER;
	else if (!cpumode__is_guest(cpumode) &&
		 (address >> 63 || resolver__map(resolver, thread->host.space, address)))
		side = PERF_RECORD_MISC_KERNEL;
	return resolver__frame(resolver, thread, side | ADDRESS_IS_EXACT, address);
}

/* Whether this is where the loader put a binary's last segment, and not just a view of the file. */
static bool holds_last_segment(const struct span *span)
{
	struct dso *dso = span->map->dso;
	const struct elf_segment *last;

	if (dso->kind != DSO_FILE)
		return false;
	dso__load(dso);
	if (!dso->binary || !dso->binary->segments.len)
		return false;
	last = &vec_last(&dso->binary->segments);
	for_each_page_size(page) {
		if (map__dso_address(span->map, span->start) + page > last->file_offset &&
		    map__dso_address(span->map, span->end) ==
			    ALIGN_UP(last->file_offset + last->file_size, page))
			return true;
	}
	return false;
}

/* Past the file's last page, .bss is anonymous memory that adjoins it. */
frame_id resolver__data_frame(struct resolver *resolver, const struct thread_snapshot *thread,
			      u8 cpumode, u64 address)
{
	const struct span *memory =
		cpumode__is_guest(cpumode) ? NULL : space__find(thread->space, address);
	const struct span *file = memory && memory->start && !map__may_be_code(memory->map) ?
					  space__find(thread->space, memory->start - 1) :
					  NULL;

	if (!file || !holds_last_segment(file) ||
	    !dso__find_symbol(file->map->dso, map__dso_address(file->map, address)))
		return resolver__frame_anywhere(resolver, thread, cpumode, address);
	return add_frame(resolver,
			 &(struct frame){ address, file->map, .cpumode = PERF_RECORD_MISC_USER },
			 ADDRESS_IS_EXACT);
}
