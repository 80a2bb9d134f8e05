/*
 * A binary that was mapped, and its symbols. They load on first need, or ahead of it on a worker.
 * Any thread may look up addresses in it; see dso-lookup.h. A struct dso_store owns it.
 *
 * An address here is relative to the DSO: a file offset for a file, an offset from its start for a
 * kernel module, and the run-time address for the kernel and JIT code; but for code that a jitdump
 * describes, the offset of its copy in that file, and for JIT code that the recording names, its
 * place if all those functions lay in a row.
 */
#pragma once

#include <stdatomic.h>

#include "base/arena.h"
#include "base/build-id.h"
#include "base/error.h"
#include "base/pool.h"
#include "base/strbuf.h"
#include "base/thread.h"
#include "binary/symbol/languages.h"
#include "binary/symbol/symtab.h"

struct kernel_symbol_files {
	const char *vmlinux;
	const char *kallsyms;
};

/* Where symbols are looked for, and how they are shown. */
struct symbol_options {
	const char *symfs;	 /* NULL for the real root */
	const char *cache_root;	 /* the build-id cache, or NULL */
	const char *own_cache;	 /* one that came with the recording and is tried first, or NULL */
	struct held_files *held; /* while recording; else NULL */
	struct kernel_symbol_files host, guest;
	bool is_symfs_flat; /* it holds files by their names alone */
	bool ignore_vmlinux;
	bool no_demangle;
	bool demangle_kernel;
	bool with_parameters;
	bool with_jit_tiers;
	bool no_debuginfod;
	bool full_source_paths;

	/* From the recording. */
	const char *os_release; /* "" if it does not say */
	bool is_from_this_host;
	bool is_from_this_kernel; /* as far as its release tells */
	u64 recorded_at_ns;	  /* the file's modification time, or 0 */
	bool has_32_bit_kernel;
	bool has_chosen_clock; /* as with record -k */
	int clock;	       /* which one */
};

enum dso_kind {
	DSO_FILE,
	DSO_VDSO,
	DSO_JIT,    /* named by /tmp/perf-PID.map, or by a jitdump */
	DSO_MEMORY, /* the heap and the like: no symbols */
	DSO_SCRIPT, /* interpreted code: it has only the names that the recording gives */
	DSO_KERNEL,
	DSO_MODULE,
	DSO_KERNEL_CODE, /* one function made at run time, such as a BPF program */
};

struct symbol {
	const char *name;	  /* demangled, and safe to print */
	const char *mangled_name; /* of a C++ function, which tells overloads apart; or NULL */
	u32 name_length;
	bool inlined;
	bool is_folded;	   /* several functions have this code, and the name lists them */
	bool goes_by_name; /* a JIT compiles it again and again, and all of that is one function */
	u64 start, end;
	struct dso *dso;
};

typedef _Atomic(struct symbol *) symbol_slot;

/* What the DSOs of a store share. */
struct dso_commons {
	struct pool *pool;
	u32 nr_warnings[2]; /* to keep them few; those of JIT code count apart */
	bool holds_warnings;
};

struct dso {
	/* What the recording says. What loading needs of it is fixed once that starts. */
	enum dso_kind kind;
	bool is_guest;
	bool is_listed; /* in the table of build ids */
	u32 id;		/* in order of first mention */
	const char *path;
	const char *long_name, *short_name; /* safe to print */
	const char *stable_name;	    /* NULL until it is asked for */
	struct build_id build_id;
	struct build_id
		file_id; /* what the recorder listed for a file without a build id of its own */
	u64 device, inode, inode_generation; /* likewise; 0 if unknown */
	s32 pid;			     /* of the first process that mapped it */
	u64 mapped_at;			     /* when it did, or 0 */
	u64 code_offset, code_size;	     /* of that mapping, if it was executable */
	u64 code_address;		     /* where that lay */
	const char *reference_symbol;	     /* of a kernel, such as "_text" */
	u64 load_address;		     /* of that symbol, of a module or of the vdso */
	u64 size;			     /* of DSO_KERNEL_CODE */
	u64 line_mask;		 /* of DSO_SCRIPT: the bits of an address that are its line */
	bool has_link_addresses; /* its addresses are those, and not file offsets */
	bool is_named_elsewhere; /* so its lack of symbols is no problem */
	bool has_recorded_names; /* of JIT code: the records bring them, each at its time */
	enum language language;	 /* that it is the runtime of, or the JIT code of */
	bool has_warned_of_reuse;
	const struct symbol_options *options;
	struct dso_commons *commons;
	struct arena own_names;

	/* What loading found. Unloading clears all from here on. */
	struct elf_file *binary;	 /* the file that ran, or NULL */
	struct elf_file *debug;		 /* a separate file with its symbols, or NULL */
	struct elf_file *mini_debug;	 /* the symbols that a stripped binary carries, or NULL */
	const struct elf_file *named_by; /* the one of these whose symbol table was read, or NULL */
	struct jitdump *jitdump;	 /* or NULL */
	struct go_table *go;		 /* of a binary that Go built; or NULL */
	struct strbuf listing;		 /* the text that the symbols came from, if not from ELF */
	symtab symbols, stubs;
	u64 bias;	  /* added to an address of the kernel or a module, it gives the table's */
	u64 offset_shift; /* added to an offset in the file that ran, it gives one in @binary */
	struct error *unsaid_problem; /* one that came after too many others */
	bool was_explained;	      /* a warning has said why names are missing */
	struct error *problem;	      /* why there are no symbols; reported on first use */
	char origin; /* the kind of file that the symbols came from, as report -v shows it */

	/* Private. */
	struct job loading;
	atomic_bool is_requested, is_ready;
	struct symtab_index index;
	VEC(symbol_slot) made, made_stubs; /* in step with symbols and stubs */
	struct given_names *given;	   /* or NULL */

	pthread_mutex_t files_lock; /* for libelf and libdw, whose handles are for one thread */
	atomic_bool has_read_stubs, has_opened_cfi, has_looked_for_ada, has_ada, lacks_places;
	struct cfi_table *cfi;

	pthread_mutex_t names_lock;   /* guards the rest, and is taken after the other */
	struct source_places *places; /* or NULL */
	struct overloads *overloads;  /* or NULL */
	VEC(struct error *) held_warnings;
	struct error *reuse; /* a warning that a JIT has put two functions at one address */
	u64 reused_address;
	struct arena storage;
};

static inline bool dso__is_kernel(const struct dso *dso)
{
	return dso->kind >= DSO_KERNEL;
}

/* Whether it is named by a perf-PID.map, whose functions may overlap. */
static inline bool dso__has_jit_map(const struct dso *dso)
{
	return dso->kind == DSO_JIT && !dso->jitdump && !dso->has_recorded_names;
}

/* Reads the jitdump at a JIT DSO's path, and puts its times on the recording's clock. */
struct error *dso__open_jitdump(struct dso *dso) __must_check;
/* Sets dso->binary and dso->debug to the files that can be found, or dso->problem. Loading does
 * this too. */
void dso__find_files(struct dso *dso);
bool dso__is_running_kernel(const struct dso *dso);
/* Reports and frees what keeps it from naming samples. NULL is allowed. */
void dso__warn(struct dso *dso, struct error *problem);

/* Gives the warnings that were held, from the store's own thread. */
void dso__release_warnings(struct dso *dso);

/* A copy that is safe to print. */
const char *arena__keep_printable(struct arena *arena, const char *text);

/* Starts loading in the background. */
void dso__prefetch(struct dso *dso);
void dso__finish_loading(struct dso *dso);

/* What the recording says of it must not change from then on. */
static inline bool dso__was_requested(const struct dso *dso)
{
	return dso->is_requested;
}

/* Returns once it is loaded. */
static inline void dso__load(struct dso *dso)
{
	if (unlikely(!dso->is_ready))
		dso__finish_loading(dso);
}

/* After that, for a caller that reads DWARF: asks debuginfod if only that is missing. */
void dso__load_debug_info(struct dso *dso);
