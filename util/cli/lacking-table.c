/* After a change, "make manual-tables" brings the manual in line. */
#include "cli/lacking.h"

static const char no_traces[] = "hardware traces are not decoded";
static const char only_libdw[] = "lines and stacks always come from libdw";
static const char use_report_dump[] = "use 'perf report -D'";

const struct lack all_lacks[] = {
	{ "", LACKS_COMMAND, "bench", "'perf compare' times any two commands" },
	{ "", LACKS_COMMAND, "daemon", "use 'perf agent'" },
	{ "", LACKS_COMMAND, "ftrace", "use 'perf probe' and 'perf trace -e'" },
	{ "", LACKS_COMMAND, "iostat",
	  "use 'perf stat -a -e' with the uncore events of 'perf list'" },
	{ "", LACKS_COMMAND, "kmem",
	  "use 'perf record -g -e kmem:kmalloc', or for a program 'perf record --heap'" },
	{ "", LACKS_COMMAND, "kwork",
	  "use 'perf record -a -e irq:*,workqueue:*' and 'perf script'" },
	{ "", LACKS_COMMAND, "timechart",
	  "after 'perf record --off-cpu', 'perf flamegraph' draws a timeline" },
	{ "", LACKS_OPTION, "debug debug-file", "give the command -v" },
	{ "", LACKS_OPTION, "debugfs-dir exec-path html-path", NULL },

	{ "annotate", LACKS_OPTION, "D,dump-raw-trace", use_report_dump },
	{ "annotate", LACKS_OPTION, "addr2line", only_libdw },
	{ "annotate", LACKS_OPTION, "code-with-type data-type insn-stat type-stat",
	  "'perf mem report -s symbol_daddr' names the variables" },
	{ "annotate", LACKS_OPTION, "gtk", "use --tui" },
	{ "annotate", LACKS_SETTING,
	  "annotate.addr2line annotate.disassemblers annotate.jump_arrows annotate.offset_level "
	  "annotate.show_linenr annotate.show_nr_jumps annotate.use_offset",
	  NULL },
	{ "annotate", LACKS_SETTING, "annotate.demangle annotate.demangle_kernel",
	  "use --no-demangle" },

	{ "buildid-cache", LACKS_OPTION, "k,kcore target-ns", NULL },
	{ "buildid-cache", LACKS_OPTION, "debuginfod", "set DEBUGINFOD_URLS" },
	{ "buildid-cache", LACKS_SETTING, "buildid-cache.debuginfod", "set DEBUGINFOD_URLS" },

	{ "c2c report", LACKS_OPTION, "M,disassembler-style objdump", "use 'perf annotate'" },
	{ "c2c report", LACKS_OPTION, "stitch-lbr", "record with --call-graph auto" },

	{ "data", LACKS_OPTION, "to-ctf tod", "use --to-json, or 'perf export --format perfetto'" },

	{ "diff", LACKS_OPTION, "cycles-hist stream", "use 'perf diff --check'" },
	{ "diff", LACKS_VALUE, "-c=cycles", "use 'perf diff --check'" },

	{ "help", LACKS_OPTION, "i,info w,web", NULL },

	{ "inject", LACKS_OPTION, "itrace strip vm-time-correlation", no_traces },
	{ "inject", LACKS_OPTION, "s,sched-stat", "use 'perf record --off-cpu'" },
	{ "inject", LACKS_OPTION, "k,vmlinux ignore-vmlinux kallsyms",
	  "give it to the command that reads the result" },
	{ "inject", LACKS_OPTION, "aslr", "'perf export --format folded' holds no addresses" },
	{ "inject", LACKS_OPTION, "guest-data guestmount known-build-ids", NULL },

	{ "kvm", LACKS_SUBCOMMAND, "stat", "use 'perf stat -e kvm:*'" },
	{ "kvm", LACKS_SUBCOMMAND, "top", "use 'perf kvm record' and 'perf kvm report'" },
	{ "kvm", LACKS_OPTION, "guest-code guestmodules guestmount",
	  "use --guestkallsyms or --guestvmlinux" },

	{ "list", LACKS_OPTION, "debug", NULL },

	{ "lock", LACKS_SUBCOMMAND, "info", "use 'perf lock report -t'" },
	{ "lock", LACKS_OPTION, "D,dump-raw-trace", use_report_dump },
	{ "lock contention", LACKS_OPTION, "D,dump-raw-trace", use_report_dump },
	{ "lock contention", LACKS_OPTION, "a,all-cpus b,use-bpf C,cpu M,map-nr-entries p,pid tid",
	  "run 'perf lock record' first" },
	{ "lock contention", LACKS_OPTION,
	  "G,cgroup-filter J,inject-delay o,lock-owner lock-cgroup", NULL },
	{ "lock report", LACKS_OPTION, "D,dump-raw-trace", use_report_dump },

	{ "mem", LACKS_OPTION, "T,type-profile", "use -s symbol_daddr" },
	{ "mem report", LACKS_OPTION, "T,type-profile", "use -s symbol_daddr" },

	{ "probe", LACKS_OPTION, "bootconfig range symfs target-ns", NULL },

	{ "record", LACKS_OPTION, "S,snapshot aux-sample kcore", no_traces },
	{ "record", LACKS_OPTION, "clang-opt clang-path setup-filter",
	  "use --filter on a tracepoint" },
	{ "record", LACKS_OPTION, "debuginfod",
	  "set DEBUGINFOD_URLS for the command that reads the recording" },
	{ "record", LACKS_OPTION, "switch-output-event",
	  "use --switch-output with a signal, a size or a time" },
	{ "record", LACKS_OPTION, "vmlinux", "give it to the command that reads the recording" },
	{ "record", LACKS_OPTION,
	  "affinity mmap-flush num-thread-synthesize proc-map-timeout tail-synthesize", NULL },
	{ "record", LACKS_VALUE, "-j=counter", NULL },

	{ "report", LACKS_OPTION, "addr2line addr2line-style", only_libdw },
	{ "report", LACKS_OPTION, "asm-raw percent-type prefix prefix-strip source",
	  "give it to 'perf annotate'" },
	{ "report", LACKS_OPTION, "gtk", "use 'perf flamegraph --open'" },
	{ "report", LACKS_OPTION, "socket-filter", "use -C with the CPUs of that socket" },
	{ "report", LACKS_OPTION, "stitch-lbr", "record with --call-graph auto" },
	{ "report", LACKS_OPTION, "show-on-off-events switch-off switch-on", "use --time" },
	{ "report", LACKS_OPTION, "samples", "use 'perf script -S'" },
	{ "report", LACKS_OPTION, "disable-order show-ref-call-graph total-cycles", NULL },
	{ "report", LACKS_SORT_KEY, "cgroup_id", "use cgroup" },
	{ "report", LACKS_SORT_KEY, "type typecln typeoff", "use symbol_daddr, with --mem-mode" },
	{ "report", LACKS_SORT_KEY, "cache dtlb memory op", "use mem or tlb, with --mem-mode" },
	{ "report", LACKS_SORT_KEY, "weight1 weight2 weight3",
	  "use 'weight', 'ins_lat' or 'p_stage_cyc'" },
	{ "report", LACKS_SORT_KEY,
	  "callchain_branch_abort callchain_branch_cycles callchain_branch_predicted ipc_lbr "
	  "local_retire_lat retire_lat simd",
	  NULL },
	{ "report", LACKS_SETTING, "report.queue-size samples.context ui.show-headers", NULL },

	{ "sched", LACKS_SUBCOMMAND, "replay", NULL },
	{ "sched", LACKS_SUBCOMMAND, "stats", "use 'perf sched timehist -s'" },
	{ "sched", LACKS_OPTION, "D,dump-raw-trace", use_report_dump },
	{ "sched latency", LACKS_OPTION, "D,dump-raw-trace", use_report_dump },
	{ "sched map", LACKS_OPTION, "D,dump-raw-trace", use_report_dump },
	{ "sched timehist", LACKS_OPTION, "D,dump-raw-trace", use_report_dump },
	{ "sched timehist", LACKS_OPTION, "I,idle-hist P,pre-migrations prio show-prio", NULL },

	{ "script", LACKS_OPTION,
	  "call-ret-trace call-trace graph-function insn-trace max-blocks xed addr-range",
	  no_traces },
	{ "script", LACKS_OPTION, "a,all-cpus", "run 'perf record -a' first" },
	{ "script", LACKS_OPTION, "addr2line", only_libdw },
	{ "script", LACKS_OPTION, "dlarg dlfilter list-dlfilters", "filter in Python, with -s" },
	{ "script", LACKS_OPTION, "stitch-lbr", "record with --call-graph auto" },
	{ "script", LACKS_OPTION, "show-on-off-events switch-off switch-on", "use --time" },
	{ "script", LACKS_OPTION,
	  "d,debug-mode L,Latency guest-code guestmodules guestmount per-event-dump", NULL },
	{ "script", LACKS_FIELD, "brstackdisasm brstackinsn brstackinsnlen callindent ipc synth",
	  no_traces },
	{ "script", LACKS_FIELD, "disasm", "use insn, or 'perf annotate'" },
	{ "script", LACKS_FIELD, "bpf-output brcntr machine_pid metric retire_lat vcpu", NULL },
	{ "script report flamegraph", LACKS_OPTION, "colorscheme template",
	  "the page is that of 'perf flamegraph'" },
	{ "script report gecko", LACKS_OPTION, "kernel-color user-color", NULL },

	{ "stat", LACKS_OPTION, "bpf-attr-map bpf-counters b,bpf-prog",
	  "the counters of the kernel need no BPF" },
	{ "stat", LACKS_OPTION, "T,transaction iostat smi-cost", "name the events with -e" },
	{ "stat", LACKS_OPTION,
	  "affinity hybrid-merge metric-no-threshold percore-show-thread record-tpebs "
	  "tpebs-mode",
	  NULL },
	{ "stat", LACKS_VALUE, "-e=EVENT:R -e=EVENT:X -e=EVENT:b", NULL },
	{ "stat", LACKS_VALUE, "-e=system_tsc_freq", "count msr/tsc/" },

	{ "test", LACKS_OPTION, "dso failure-snippet-lines objdump record-ctl", NULL },
	{ "test", LACKS_VALUE,
	  "-w=callchain -w=context_switch_loop -w=deterministic -w=inlineloop -w=jitdump "
	  "-w=named_threads -w=traploop",
	  NULL },

	{ "top", LACKS_OPTION, "b,branch-any j,branch-filter branch-history",
	  "use 'perf record -b' and 'perf report'" },
	{ "top", LACKS_OPTION, "stitch-lbr", "use --call-graph auto" },
	{ "top", LACKS_OPTION, "asm-raw prefix prefix-strip source sym-annotate",
	  "use 'perf annotate', or the key a" },
	{ "top", LACKS_OPTION, "addr2line", only_libdw },
	{ "top", LACKS_OPTION,
	  "D,dump-symtab filter force namespaces num-thread-synthesize overwrite "
	  "proc-map-timeout show-on-off-events switch-off switch-on",
	  NULL },

	{ "trace", LACKS_OPTION, "F,pf", "use 'perf record -d -e page-faults'" },
	{ "trace", LACKS_OPTION, "sched", "use 'perf waits'" },
	{ "trace", LACKS_OPTION, "bpf-summary", "use -s" },
	{ "trace", LACKS_OPTION,
	  "D,delay G,cgroup bitmask-list libtraceevent_print map-dump min-stack print-sample "
	  "proc-map-timeout tool_stats show-on-off-events switch-off switch-on",
	  NULL },
	{ "trace", LACKS_VALUE, "--summary-mode=cgroup", NULL },
	{ "trace", LACKS_SETTING, "trace.add_events", "use -e" },
	{ "trace", LACKS_SETTING, "trace.no_inherit", "use --no-inherit" },
	{ "trace", LACKS_SETTING,
	  "trace.args_alignment trace.show_prefix trace.show_timestamp trace.show_zeros "
	  "trace.tracepoint_beautifiers",
	  NULL },

	{ 0 },
};
