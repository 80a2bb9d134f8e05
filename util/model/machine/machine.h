/*
 * The recorded machine, rebuilt from its records in time order: threads, address spaces and DSOs,
 * and the frames and stacks that addresses in them become. One thread owns it.
 */
#pragma once

#include "binary/unwind/unwind.h"
#include "model/machine/threads.h"
#include "model/machine/unnamed.h"

typedef u32 frame_id;
typedef u32 stack_id;

/* An address in a mapping. */
struct frame {
	u64 ip;
	const struct map *map; /* NULL if nothing was mapped there */
	struct symbol *symbol; /* read it through machine__symbol() */
	bool symbol_known;
	bool is_return_address;
	u8 cpumode;
	u8 cut; /* an enum stack_end, in the "[truncated]" frame that ends an incomplete stack */
};

/*
 * A call chain that we unwound and could not finish ends in this plus an enum stack_end. No program
 * can have such an address, so other tools show an unknown frame.
 */
#define CUT_STACK_MARKER 0x7fffdead00000000ULL

/* Where in the source a frame is. The strings are safe to print, and equal ones are the same
 * pointer. */
struct source_place {
	const char *file_and_line; /* "file.c:12", or NULL */
	const char *file;
	u32 line;
	bool has_debug_info; /* its DSO has, even if not for this address */
	bool known;
};

/* Below the map in a key's scope lie the frame's cpumode and this flag. */
#define FRAME_KIND_RETURN 8
#define FRAME_KIND_BITS 4

struct frame_key {
	u64 ip;
	const struct map *map;
	u32 scope;
};

/* Searching an address space is a chain of dependent loads, which this saves. */
#define CACHED_SPANS 512

struct cached_span {
	struct span span;
	u32 version;
};

struct kernel {
	struct address_space *space;
	const struct map *image; /* or NULL */
};

struct machine {
	const struct symbol_options *options;
	struct pool *pool;
	const struct isa *isa, *isa_of_32_bit; /* of its programs; or NULL */
	bool full_source_paths;
	bool prefetch_symbols; /* load a DSO in the background as soon as an address falls in it */

	struct thread_table threads;
	struct kernel host, guest;
	u32 latest_version;
	u64 now;	 /* the time of the record being delivered */
	u64 next_change; /* when JIT code next appears or moves */
	struct jit_state *jit;
	u32 nr_dso_warnings;
	struct name_survey names;

	VEC(struct dso *) dsos;
	struct intern_table dso_keys;	  /* in step with dsos */
	struct strbuf dso_key;		  /* scratch */
	struct intern_table listed_paths; /* of the recording's build-id table */
	VEC(struct build_id) listed_ids;  /* in step with listed_paths */
	bool lists_file_ids;
	VEC(struct map *) maps;
	struct intern_table map_keys; /* in step with maps */
	VEC(struct map *) spare_maps; /* left by machine__sweep() */
	struct arena storage;
	struct hashmap cgroup_name_by_id;
	struct intern_table cgroup_names;

	VEC(struct frame) frames;
	struct hashmap frame_by_address;
	struct intern_table stacks;	   /* arrays of frame ids, leaf first */
	struct hashmap stack_by_raw_chain; /* and the versions of the address spaces */
	struct hashmap first_stack_of_chain;
	struct cached_caller *callers;
	struct cached_span spans[CACHED_SPANS];
	u32_vec scratch;
	struct symbol truncated; /* names the frames that mark a cut */

	struct source_lines *lines;
};

/* @options must outlive the machine. */
void machine__init(struct machine *machine, const struct symbol_options *options);
/* @name is what uname says. */
void machine__set_architecture(struct machine *machine, const char *name);
void machine__free(struct machine *machine);
/* Ends the life of every frame and stack, and of their ids. */
void machine__forget_frames(struct machine *machine);

/* Applies one of the kernel's records other than a sample. Returns false if it is malformed. */
bool machine__apply(struct machine *machine, const struct record_header *record);
/* Says which build a path was, for mappings that do not say it themselves. */
void machine__add_build_id(struct machine *machine, const struct build_id_record *entry);
void machine__map(struct machine *machine, u8 cpumode, const struct mmap_record *mmap);
void machine__map_kernel_code(struct machine *machine, const struct ksymbol_record *ksymbol);
/* NULL if the recording does not name it. */
const char *machine__cgroup_name(const struct machine *machine, u64 id);

frame_id machine__frame(struct machine *machine, const struct thread *thread, u8 cpumode, u64 ip);
/* The same in two steps, for callers that overlap many lookups. The key outlives the thread. */
struct frame_key machine__frame_key(struct machine *machine, const struct thread *thread,
				    u8 cpumode, u64 ip);
frame_id machine__frame_of(struct machine *machine, const struct frame_key *key);
/* A frame of its own, which no lookup finds, for a caller that will not ask for it again. */
frame_id machine__add_unlisted_frame(struct machine *machine, const struct frame_key *key);

static inline void machine__prefetch_frame(struct machine *machine, const struct frame_key *key)
{
	hashmap__prefetch(&machine->frame_by_address, key->ip, key->scope);
}

/* For how many bytes from the frame on every address has its symbol; 1 if it has none. */
u64 machine__symbol_extent(struct machine *machine, frame_id id);
/* For a data or branch address, which may lie on the other side from the sample's @cpumode. */
frame_id machine__frame_anywhere(struct machine *machine, const struct thread *thread, u8 cpumode,
				 u64 address);

struct call_chain {
	const unaligned_u64 *addresses; /* as the kernel writes them, with its markers */
	size_t length;
	bool was_unwound; /* its user callers are addresses inside the calls, not return addresses
			   */
};

/* 96 bits that stand for a chain. */
struct chain_hash {
	u64 low;
	u32 high;
};

struct chain_hash call_chain__hash(const struct call_chain *chain);
/* Resolves the innermost @max_depth frames. Equal stacks mostly, but not always, have one id. */
stack_id machine__stack(struct machine *machine, const struct thread *thread,
			const struct call_chain *chain, struct chain_hash hash, u32 max_depth);

/*
 * Of the address spaces that give the thread's chains their meaning. Versions only grow, so the
 * greater of the two kernels' changes with either.
 */
static inline u64 machine__versions(const struct machine *machine, const struct thread *thread)
{
	return pack_ids(MAX(machine->host.space->version, machine->guest.space->version),
			thread->process->space->version);
}

/* Two steps, some time apart, that fetch what machine__stack() will need for the whole chain. */
static inline void machine__prefetch_chain(const struct machine *machine, struct chain_hash hash,
					   u64 versions)
{
	hashmap__prefetch(&machine->stack_by_raw_chain, hash.low ^ versions, hash.high);
}

static inline stack_id machine__peek_stack(const struct machine *machine, struct chain_hash hash,
					   u64 versions)
{
	stack_id id = hashmap__get(&machine->stack_by_raw_chain, hash.low ^ versions, hash.high);

	if (id == NO_ID)
		hashmap__prefetch(&machine->first_stack_of_chain, hash.low, hash.high);
	return id;
}

/* The "[truncated]" frame for this reason. */
frame_id machine__cut_frame(struct machine *machine, enum stack_end reason);
/* The stack with a frame for each inlined call too. */
stack_id machine__with_inlines(struct machine *machine, stack_id stack);
/* Of the innermost inlined function at the address, unless the frame came from
 * machine__with_inlines(). */
struct source_place machine__source_place(struct machine *machine, frame_id id);

static inline const char *machine__source_line(struct machine *machine, frame_id id)
{
	return machine__source_place(machine, id).file_and_line;
}

/* The pointer lasts until the next frame is made. */
static inline const struct frame *machine__frame_at(const struct machine *machine, frame_id id)
{
	return &machine->frames.items[id];
}

/* Leaf first. The array lives as long as the stack. */
static inline const frame_id *machine__stack_frames(const struct machine *machine, stack_id id,
						    size_t *depth)
{
	*depth = intern__size(&machine->stacks, id) / sizeof(frame_id);
	return intern__bytes(&machine->stacks, id);
}

static inline struct dso *frame__dso(const struct frame *frame)
{
	return frame->map ? frame->map->dso : NULL;
}

/* Relative to its DSO, if it has one. */
static inline u64 frame__address(const struct frame *frame)
{
	return frame->map ? map__dso_address(frame->map, frame->ip) : frame->ip;
}

/* NULL if the frame has no name. */
static inline struct symbol *machine__symbol(struct machine *machine, frame_id id)
{
	struct frame *frame = &machine->frames.items[id];

	if (unlikely(!frame->symbol_known)) {
		frame->symbol = frame->map ?
					dso__find_symbol(frame->map->dso, frame__address(frame)) :
					NULL;
		frame->symbol_known = true;
	}
	return frame->symbol;
}

static inline bool cpumode__is_guest(u8 cpumode)
{
	return cpumode == PERF_RECORD_MISC_GUEST_KERNEL || cpumode == PERF_RECORD_MISC_GUEST_USER;
}

/* The letter in "[k]" and "[.]". */
char cpumode__level(u8 cpumode);
