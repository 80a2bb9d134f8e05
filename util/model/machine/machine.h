/*
 * The recorded machine, rebuilt from its records in time order: its threads, and what they have
 * mapped. It holds no caches, and looking up an address never changes it. One thread owns it, and
 * hands snapshots to the others.
 */
#pragma once

#include "binary/symbol/dso-store.h"
#include "format/abi/runtime-frames.h"
#include "model/machine/threads.h"

/*
 * A call chain that we unwound and could not finish ends in this plus an enum stack_end. No program
 * can have such an address, so other tools show an unknown frame.
 */
#define CUT_STACK_MARKER 0x7fffdead00000000ULL

struct kernel {
	struct address_space *space;
	const struct map *image; /* or NULL */
};

/* JIT code that a jitdump lists, and that the recording has not reached yet. */
struct jit_stream {
	struct dso *dso;
	size_t taken;
};

struct machine {
	const struct symbol_options *options;
	struct dso_store *store;
	const struct isa *isa, *isa_of_32_bit; /* of its programs; or NULL */
	bool wants_symbols;
	u32 nr_cpus; /* 0 if it is not known */
	/* Unless NULL: returns once no other thread is at work on a snapshot. */
	void (*await_readers)(struct machine *machine);

	struct thread_table threads;
	struct kernel host, guest;
	u64 latest_version; /* of any address space */
	u64 now;	    /* the time of the record being delivered */
	u64 next_change;    /* when JIT code next appears or moves */
	VEC(struct jit_stream) jit_streams;
	struct hashmap jitdump_pids;
	struct hashmap jit_function_by_name;	 /* a hash of it, for each DSO */
	struct dso *runtime_dsos[MOST_RUNTIMES]; /* or NULL */
	bool has_recorded_names;		 /* of some JIT's code */
	size_t nr_published_dsos;		 /* that a snapshot may lead to */

	struct strbuf dso_key;		  /* scratch */
	struct intern_table listed_paths; /* of the recording's build-id table */
	VEC(struct build_id) listed_ids;  /* in step with listed_paths */
	bool lists_file_ids;
	size_t nr_earlier_maps; /* from the pieces before this one */
	u32 piece;		/* of a sequence, from 1 */
	VEC(struct map *) maps;
	struct intern_table map_keys; /* in step with maps */
	VEC(struct map *) spare_maps; /* left by machine__sweep() */
	struct arena storage;
	struct hashmap cgroup_name_by_id;
	struct intern_table cgroup_names;
};

/* A thread as it was at one moment. */
struct thread_snapshot {
	s32 pid, tid;
	comm_id comm, process_comm;
	const char *name; /* what the comm read then; safe to print */
	struct address_space *space;
	struct kernel host, guest;
	enum language language;
	program_id program;
	u32 parallelism; /* threads on a CPU, at least 1; it needs a recording of switches */
};

/* @store must outlive the machine. @architecture is what uname says. */
void machine__init(struct machine *machine, struct dso_store *store,
		   const struct symbol_options *options, const char *architecture);
/*
 * Before each piece of a sequence, while no snapshot is in use. Unless it @continues the last,
 * nothing that ran or was named there carries over. @options live as long as the store.
 */
void machine__begin_piece(struct machine *machine, const struct symbol_options *options,
			  bool continues);
/* Safe on one that is all zeroes. */
void machine__free(struct machine *machine);

/* It lasts until the machine changes, unless it is held. */
struct thread_snapshot machine__snapshot(struct machine *machine, const struct thread *thread);
void thread_snapshot__hold(struct thread_snapshot *snapshot);
void thread_snapshot__release(struct thread_snapshot *snapshot);

/* The machine's own copy of the map, whose id is filled in. */
const struct map *machine__keep_map(struct machine *machine, const struct map *map);
/* The id of the equal map, or else the next free one. */
u32 machine__map_id(struct machine *machine, const struct map *map);
/* Puts a part of a DSO in an address space. */
const struct map *machine__add_map(struct machine *machine, struct address_space **space, u64 start,
				   u64 length, u64 offset_at_start, struct dso *dso);
const struct map *machine__add_shared_map(struct machine *machine, struct address_space **space,
					  u64 start, u64 length, u64 offset_at_start,
					  struct dso *dso, struct shared_memory shared);
/* NULL if the recording does not name it. */
const char *machine__cgroup_name(const struct machine *machine, u64 id);

static inline bool cpumode__is_guest(u8 cpumode)
{
	return cpumode == PERF_RECORD_MISC_GUEST_KERNEL || cpumode == PERF_RECORD_MISC_GUEST_USER;
}

/* The letter in "[k]" and "[.]". */
char cpumode__level(u8 cpumode);
