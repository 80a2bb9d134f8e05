/* What the commands that read a recording have in common on their command lines. */
#pragma once

#include "cli/options.h"
#include "model/session/filter.h"

/* Which side of a hypervisor is shown. */
enum sample_side {
	SIDE_HOST,
	SIDE_GUEST,
	SIDE_BOTH
};

struct dso_store;
struct piece_spans;

struct session_options {
	const char *input;	       /* NULL for perf.data, or for a pipe on standard input */
	VEC(const char *) more_inputs; /* of further -i, to be read with it as one */
	bool force;
	bool takes_runtimes; /* the command can use what a runtime's own profiler wrote */
	bool lua_names;
	bool shows_interpreter;
	bool compares_runs;	  /* so names leave out what differs from run to run */
	bool adds_up_kinds;	  /* an event's samples on all kinds of core go to one evsel */
	const char *chosen_event; /* from -e, or NULL; naming one kind keeps them apart */
	bool quiet;
	int verbose;
	struct symbol_options symbols;
	char *symfs_folder;	 /* what symbols.symfs points to, if a layout was cut off it */
	struct dso_store *store; /* that several sessions use in turn, or NULL */
	struct sample_filter
		filter;	  /* for the tool to apply; samples outside it still count in totals */
	const char *time; /* this and @cpus drop samples altogether */
	const struct piece_spans *pieces; /* that a @time in percent is a share of, or NULL */
	int_vec cpus;
	u32 max_stack;
	bool max_stack_given;
	enum tristate inline_frames; /* unset: only in stacks that are unwound while reading */
	bool wall;		     /* show waits and time on the CPU as one event */
	const char *itrace;	     /* if a hardware trace is to be decoded, which we refuse */
	enum sample_side side;
	bool side_given;
};

/* The exit status of upstream for a --vmlinux or --kallsyms that does not exist. */
#define EXIT_INVALID_FILE 234

/* After parsing: sets the verbosity and checks the files named. Returns an exit status, or 0. */
int session_options__apply(struct session_options *options);
void session_options__free(struct session_options *options);

// clang-format off
#define OPTIONS_INPUT(o) \
	OPT_CALLBACK('i', "input", o, "file|folder", "the recording, a folder of its pieces, or -; repeat it for more (default: perf.data)", option_input), \
	OPTION_FORCE(o)
#define OPTION_FORCE(o) OPT_FLAG('f', "force", &(o)->force, "read a file that belongs to another user")
#define OPTION_VERBOSE(o) OPT_COUNT('v', "verbose", &(o)->verbose, "show full paths, addresses and diagnostics")
#define OPTION_QUIET(o) OPT_FLAG('q', "quiet", &(o)->quiet, "print no headings and no warnings")
#define OPTION_MAX_STACK(o) OPT_CALLBACK(0, "max-stack", o, "n", "use only the innermost n frames of each stack", option_max_stack)
#define OPTION_WALL(o) OPT_FLAG(0, "wall", &(o)->wall, "count time on and off the CPU together (see record --off-cpu)")
#define OPTION_LUA_NAMES(o) OPT_FLAG(0, "lua-names", &(o)->lua_names, "put a Lua function's name before its file and line")
#define OPTION_MODULES OPT_FLAG('m', "modules", &(bool){ true }, "load kernel modules' symbols, as is always done")
#define OPTION_UNWIND_STYLE \
	OPT_CALLBACK(0, "unwind-style", NULL, "libdw|libunwind", "accepted; one unwinder serves both", option_unwind_style)
#define OPTION_ITRACE(o) \
	OPT_STRING(0, "itrace", &(o)->itrace, "[options]", "accepted for a recording without a hardware trace, as is --no-itrace")

#define OPTIONS_SYMBOLS(o) \
	OPT_STRING(0, "symfs", &(o)->symbols.symfs, "folder[,flat]", "look for binaries below this folder, or by name alone in it"), \
	OPT_STRING('k', "vmlinux", &(o)->symbols.host.vmlinux, "file", "the kernel's ELF file"), \
	OPT_STRING(0, "kallsyms", &(o)->symbols.host.kallsyms, "file", "the kernel's kallsyms or System.map"), \
	OPT_FLAG(0, "ignore-vmlinux", &(o)->symbols.ignore_vmlinux, "do not search for a vmlinux"), \
	OPT_STRING(0, "guestvmlinux", &(o)->symbols.guest.vmlinux, "file", "a KVM guest kernel's ELF file"), \
	OPT_STRING(0, "guestkallsyms", &(o)->symbols.guest.kallsyms, "file", "a KVM guest's kallsyms"), \
	OPT_CALLBACK(0, "samples-of", o, "host|guest|both", "which side of KVM to show", option_sample_side), \
	OPT_TRISTATE(0, "inline", &(o)->inline_frames, "show inlined functions in stacks (the default for --call-graph dwarf)"), \
	OPT_FLAG(0, "full-source-path", &(o)->symbols.full_source_paths, "show source files with their folders"), \
	OPT_FLAG(0, "jit-tiers", &(o)->symbols.with_jit_tiers, "keep a JavaScript function's tiers apart"), \
	OPT_FLAG(0, "interpreter-frames", &(o)->shows_interpreter, "show the interpreter's own functions among Python's"), \
	OPT_FLAG(0, "no-demangle", &(o)->symbols.no_demangle, "show C++ and Rust names as the linker has them"), \
	OPT_FLAG(0, "demangle-kernel", &(o)->symbols.demangle_kernel, "demangle the kernel's names too")

/* The short flags differ between commands. */
#define OPTIONS_FILTERS(o, comms_flag, dsos_flag, cpu_flag) \
	OPT_CALLBACK(comms_flag, "comms", &(o)->filter.comms, "name,...", "show only these commands", option_name_list), \
	OPT_CALLBACK(dsos_flag, "dsos", &(o)->filter.dsos, "name,...", "show only these binaries", option_name_list), \
	OPT_CALLBACK('S', "symbols", &(o)->filter.symbols, "name,...", "show only these symbols", option_name_list), \
	OPT_CALLBACK(0, "pid", &(o)->filter.pids, "pid,...", "show only these processes", option_id_list), \
	OPT_CALLBACK(0, "tid", &(o)->filter.tids, "tid,...", "show only these threads", option_id_list), \
	OPT_CALLBACK(cpu_flag, "cpu", &(o)->cpus, "list", "use only samples from these CPUs", option_id_list), \
	OPT_STRING(0, "time", &(o)->time, "span", "use only samples in START,STOP (seconds or times of day), in 'last 5m', or in a slice such as 10%/2")
// clang-format on

/* Appends an --input for each, for another command. */
void session_options__pass_inputs(const struct session_options *options, str_vec *words);

struct error *option_input(void *options, const char *argument);
struct error *option_max_stack(void *options, const char *argument);
struct error *option_sample_side(void *options, const char *argument);
struct error *option_unwind_style(void *unused, const char *argument);
