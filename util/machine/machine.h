/*
 * The recorded machine, rebuilt from its records in time order: threads, address spaces and DSOs,
 * and the frames and stacks that addresses in them become. One thread owns it.
 */
#pragma once

#include "machine/threads.h"

typedef u32 frame_id;
typedef u32 stack_id;

/* An address in a mapping. */
struct frame {
	u64 ip;
	const struct map *map; /* NULL if nothing was mapped there */
	struct symbol *symbol; /* read it through machine__symbol() */
	bool symbol_known;
	u8 cpumode;
};

struct kernel {
	struct address_space *space;
	const struct map *image; /* or NULL */
};

struct machine {
	const struct symbol_options *options;
	struct pool *pool;
	bool prefetch_symbols; /* load a DSO in the background as soon as an address falls in it */

	struct thread_table threads;
	struct kernel host, guest;
	u32 latest_version;
	u64 now;	 /* the time of the record being delivered */
	u64 next_change; /* when JIT code next appears or moves */
	struct jit_state *jit;

	VEC(struct dso *) dsos;
	struct intern_table dso_keys;	  /* in step with dsos */
	struct intern_table listed_paths; /* of the recording's build-id table */
	VEC(struct build_id) listed_ids;  /* in step with listed_paths */
	VEC(const struct map *) maps;
	struct intern_table map_keys; /* in step with maps */
	struct arena storage;
	struct hashmap cgroup_name_by_id;
	struct intern_table cgroup_names;

	VEC(struct frame) frames;
	struct hashmap frame_by_address;
	struct intern_table stacks; /* arrays of frame ids, leaf first */
	struct hashmap stack_by_raw_chain;
	u32_vec scratch;
};

/* @options must outlive the machine. */
void machine__init(struct machine *machine, const struct symbol_options *options);
void machine__free(struct machine *machine);

/* Applies one of the kernel's records other than a sample. Returns false if it is malformed. */
bool machine__apply(struct machine *machine, const struct record_header *record);
/* Says which build a path was, for mappings that do not say it themselves. */
void machine__add_build_id(struct machine *machine, const struct build_id_record *entry);
void machine__map(struct machine *machine, u8 cpumode, const struct mmap_record *mmap);
void machine__map_kernel_code(struct machine *machine, const struct ksymbol_record *ksymbol);
/* NULL if the recording does not name it. */
const char *machine__cgroup_name(const struct machine *machine, u64 id);

frame_id machine__frame(struct machine *machine, const struct thread *thread, u8 cpumode, u64 ip);
/* For a data or branch address, which may lie on the other side from the sample's @cpumode. */
frame_id machine__frame_anywhere(struct machine *machine, const struct thread *thread, u8 cpumode,
				 u64 address);
/* Resolves a call chain as the kernel writes it, markers included, to at most @max_depth frames. */
stack_id machine__stack(struct machine *machine, const struct thread *thread,
			const unaligned_u64 *chain, size_t length, u32 max_depth);

/* The pointer lasts until the next frame is made. */
static inline const struct frame *machine__frame_at(const struct machine *machine, frame_id id)
{
	return &machine->frames.items[id];
}

/* Leaf first. The array lives as long as the machine. */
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
