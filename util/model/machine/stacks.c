/* From call chains to stacks. */
#include "base/hash.h"
#include "model/machine/machine.h"

/* The raw-chain cache starts again at this size, which is 64 MiB. */
#define MOST_CACHED_CHAINS (2U << 20)
#define CALLER_CACHE_BITS 12

/* A program has few places that call, and they fit in the CPU's own cache. */
struct cached_caller {
	u64 ip;
	u32 version_and_kind;
	frame_id frame;
};

/* Returns false for a value that is no marker, which means that the chain is garbage. */
static bool enter_context(u64 marker, u8 *cpumode)
{
	static const struct {
		u64 marker;
		u8 cpumode;
	} contexts[] = {
		{ PERF_CONTEXT_USER, PERF_RECORD_MISC_USER },
		{ PERF_CONTEXT_KERNEL, PERF_RECORD_MISC_KERNEL },
		{ PERF_CONTEXT_HV, PERF_RECORD_MISC_HYPERVISOR },
		{ PERF_CONTEXT_GUEST, PERF_RECORD_MISC_GUEST_KERNEL },
		{ PERF_CONTEXT_GUEST_KERNEL, PERF_RECORD_MISC_GUEST_KERNEL },
		{ PERF_CONTEXT_GUEST_USER, PERF_RECORD_MISC_GUEST_USER },
	};

	for (size_t i = 0; i < ARRAY_SIZE(contexts); i++) {
		if (contexts[i].marker == marker) {
			*cpumode = contexts[i].cpumode;
			return true;
		}
	}
	return false;
}

static frame_id find_frame(struct machine *machine, const struct thread *thread, u8 kind, u64 ip)
{
	struct frame_key key =
		machine__frame_key(machine, thread, kind & PERF_RECORD_MISC_CPUMODE_MASK, ip);

	if (!key.map && (kind & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER)
		space__note_hole(thread->process->space, ip);
	key.scope |= kind;
	return machine__frame_of(machine, &key);
}

static u32 version_for(const struct machine *machine, const struct thread *thread, u8 cpumode)
{
	if (cpumode == PERF_RECORD_MISC_USER)
		return thread->process->space->version;
	return (cpumode == PERF_RECORD_MISC_KERNEL ? &machine->host : &machine->guest)
		->space->version;
}

/* Leaves the frames in machine->scratch. */
static void resolve_chain(struct machine *machine, const struct thread *thread,
			  const struct call_chain *chain, u32 max_depth)
{
	u8 cpumode = PERF_RECORD_MISC_USER;
	u32 tag = 0; /* of the callers in this context; 0 before its innermost frame */
	size_t depth = 0;
	frame_id *frames;

	if (!machine->callers)
		machine->callers = xcalloc(1 << CALLER_CACHE_BITS, sizeof(*machine->callers));
	machine->scratch.len = 0;
	vec_reserve(&machine->scratch, chain->length);
	frames = machine->scratch.items;
	for (size_t i = 0; i < chain->length && depth < max_depth; i++) {
		u64 ip = chain->addresses[i];
		struct cached_caller *caller;

		if (unlikely(ip >= PERF_CONTEXT_MAX)) {
			/* A walk that reads such a value has left the stack, and its frames so far
			 * stand. */
			if (!enter_context(ip, &cpumode))
				break;
			tag = 0;
			continue;
		}
		if (unlikely(!tag)) {
			bool are_in_calls = chain->was_unwound && cpumode == PERF_RECORD_MISC_USER;

			frames[depth++] = find_frame(machine, thread, cpumode, ip);
			tag = version_for(machine, thread, cpumode) << FRAME_KIND_BITS | cpumode |
			      (are_in_calls ? 0 : FRAME_KIND_RETURN);
			continue;
		}
		caller = &machine->callers[(ip ^ tag) * 0x9e3779b97f4a7c15ULL >>
					   (64 - CALLER_CACHE_BITS)];
		if (unlikely(caller->ip != ip || caller->version_and_kind != tag))
			*caller = (struct cached_caller){
				ip, tag,
				find_frame(machine, thread, tag % (1 << FRAME_KIND_BITS), ip)
			};
		frames[depth++] = caller->frame;
	}
	machine->scratch.len = depth;
}

struct chain_hash call_chain__hash(const struct call_chain *chain)
{
	struct wide_hash hash = hash_bytes_wide(chain->addresses, chain->length * sizeof(u64));

	return (struct chain_hash){ hash.low, (u32)hash.high ^ chain->was_unwound };
}

/* Each mapping that a process makes has its chains resolved anew, mostly to what they were. */
static stack_id keep_stack(struct machine *machine, struct chain_hash hash, u32 max_depth)
{
	const u32_vec *frames = &machine->scratch;
	size_t size = frames->len * sizeof(frame_id);
	stack_id id = hashmap__get(&machine->first_stack_of_chain, hash.low, hash.high);

	if (id == NO_ID && frames->len < max_depth) {
		id = intern__add_unlisted(&machine->stacks, frames->items, size);
		hashmap__put(&machine->first_stack_of_chain, hash.low, hash.high, id);
		return id;
	}
	if (id != NO_ID && intern__size(&machine->stacks, id) == size &&
	    memcmp(intern__bytes(&machine->stacks, id), frames->items, size) == 0)
		return id;
	return intern__add(&machine->stacks, frames->items, size);
}

stack_id machine__stack(struct machine *machine, const struct thread *thread,
			const struct call_chain *chain, struct chain_hash hash, u32 max_depth)
{
	u32 scope = hash.high ^ ~max_depth << 1;
	u64 key = hash.low ^ machine__versions(machine, thread);
	stack_id id = hashmap__get(&machine->stack_by_raw_chain, key, scope);

	if (id == NO_ID) {
		if (machine->stack_by_raw_chain.len >= MOST_CACHED_CHAINS)
			hashmap__free(&machine->stack_by_raw_chain);
		resolve_chain(machine, thread, chain, max_depth);
		id = keep_stack(machine, hash, max_depth);
		hashmap__put(&machine->stack_by_raw_chain, key, scope, id);
	}
	return id;
}
