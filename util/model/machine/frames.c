/* From addresses to frames. */
#include "model/machine/machine.h"

/* Addresses in one chunk share a place in the cache of spans. */
#define SPAN_CHUNK_BITS 18

static void assume_guest_kernel(struct machine *machine)
{
	struct mmap_record everything = { .path = "[guest.kernel.kallsyms]" };

	machine__map(machine, PERF_RECORD_MISC_GUEST_KERNEL, &everything);
}

static const struct address_space *space_for(struct machine *machine, const struct thread *thread,
					     u8 cpumode)
{
	switch (cpumode) {
	case PERF_RECORD_MISC_USER:
		return thread->process->space;
	case PERF_RECORD_MISC_KERNEL:
		return machine->host.space;
	case PERF_RECORD_MISC_GUEST_KERNEL:
		if (!machine->guest.image)
			assume_guest_kernel(machine);
		return machine->guest.space;
	default:
		return NULL;
	}
}

/* The result lasts until the next call. */
static inline const struct span *find_span(struct machine *machine, const struct thread *thread,
					   u8 cpumode, u64 ip)
{
	const struct address_space *space = space_for(machine, thread, cpumode);
	struct cached_span *cached;
	const struct span *span;

	if (unlikely(!space))
		return NULL;
	cached = &machine->spans[((ip >> SPAN_CHUNK_BITS) + space->version * 97UL) % CACHED_SPANS];
	if (likely(cached->version == space->version &&
		   ip - cached->span.start < cached->span.end - cached->span.start))
		return &cached->span;
	span = space__find(space, ip);
	if (span)
		*cached = (struct cached_span){ *span, space->version };
	return span;
}

/* The kernel's record covers its text only; its symbols also cover init code and data. */
static const struct map *beyond_kernel_text(const struct machine *machine, u8 cpumode, u64 ip)
{
	const struct map *image = machine->host.image;

	if (cpumode != PERF_RECORD_MISC_KERNEL || !image || ip < image->start)
		return NULL;
	return dso__find_symbol(image->dso, ip) ? image : NULL;
}

frame_id machine__add_unlisted_frame(struct machine *machine, const struct frame_key *key)
{
	struct frame frame = { .ip = key->ip,
			       .cpumode = key->scope & PERF_RECORD_MISC_CPUMODE_MASK,
			       .is_return_address = key->scope & FRAME_KIND_RETURN };
	u64 ip = key->ip;
	frame_id id = (frame_id)machine->frames.len;

	frame.map = key->map ? key->map : beyond_kernel_text(machine, frame.cpumode, ip);
	if (frame.map && machine->prefetch_symbols)
		dso__prefetch(frame.map->dso);
	if (!frame.map && ip > CUT_STACK_MARKER && ip < CUT_STACK_MARKER + NR_STACK_ENDS) {
		frame.cut = (u8)(ip - CUT_STACK_MARKER);
		frame.ip = ~0ULL;
		frame.symbol = &machine->truncated;
		frame.symbol_known = true;
	}
	vec_push(&machine->frames, frame);
	return id;
}

static inline struct frame_key key_in(const struct span *span, u8 kind, u64 ip)
{
	const struct map *map = span ? span->map : NULL;

	return (struct frame_key){ ip, map, (map ? map->id + 1 : 0) << FRAME_KIND_BITS | kind };
}

frame_id machine__frame_of(struct machine *machine, const struct frame_key *key)
{
	frame_id id = hashmap__get(&machine->frame_by_address, key->ip, key->scope);

	if (unlikely(id == NO_ID)) {
		id = machine__add_unlisted_frame(machine, key);
		hashmap__put(&machine->frame_by_address, key->ip, key->scope, id);
	}
	return id;
}

static inline frame_id frame_in(struct machine *machine, const struct span *span, u8 kind, u64 ip)
{
	struct frame_key key = key_in(span, kind, ip);

	return machine__frame_of(machine, &key);
}

struct frame_key machine__frame_key(struct machine *machine, const struct thread *thread,
				    u8 cpumode, u64 ip)
{
	return key_in(find_span(machine, thread, cpumode, ip), cpumode, ip);
}

u64 machine__symbol_extent(struct machine *machine, frame_id id)
{
	struct frame *frame = &machine->frames.items[id];
	u64 extent = 1;

	if (frame->map)
		frame->symbol = dso__find_extent(frame->map->dso, frame__address(frame), &extent);
	frame->symbol_known = true;
	return extent;
}

frame_id machine__cut_frame(struct machine *machine, enum stack_end reason)
{
	return frame_in(machine, NULL, PERF_RECORD_MISC_USER, CUT_STACK_MARKER + reason);
}

frame_id machine__frame(struct machine *machine, const struct thread *thread, u8 cpumode, u64 ip)
{
	return frame_in(machine, find_span(machine, thread, cpumode, ip), cpumode, ip);
}

frame_id machine__frame_anywhere(struct machine *machine, const struct thread *thread, u8 cpumode,
				 u64 address)
{
	static const u8 sides[] = { PERF_RECORD_MISC_USER, PERF_RECORD_MISC_KERNEL };

	if (cpumode__is_guest(cpumode))
		return machine__frame(machine, thread, cpumode, address);
	for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
		const struct span *span = find_span(machine, thread, sides[i], address);

		if (span)
			return frame_in(machine, span, sides[i], address);
	}
	return frame_in(machine, NULL, address >> 63 ? PERF_RECORD_MISC_KERNEL : cpumode, address);
}
