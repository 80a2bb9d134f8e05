/*
 * The numbers and layouts of perf_event_open(2). A recording may come from a newer kernel than the
 * headers that we are built with, so this is included in place of <linux/perf_event.h>.
 * tests/events/test_abi.py holds it to the system's header.
 */
#pragma once

#include <linux/ioctl.h>

#include "base/compiler.h"

// clang-format off

/* attr.type. Other PMUs state their number in sysfs. */
enum {
	PERF_TYPE_HARDWARE, PERF_TYPE_SOFTWARE, PERF_TYPE_TRACEPOINT, PERF_TYPE_HW_CACHE,
	PERF_TYPE_RAW, PERF_TYPE_BREAKPOINT, PERF_TYPE_MAX,
};

/* attr.config of a hardware or cache event names the kind of core in its upper half. */
#define PERF_PMU_TYPE_SHIFT 32

enum {
	PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CACHE_REFERENCES,
	PERF_COUNT_HW_CACHE_MISSES, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, PERF_COUNT_HW_BRANCH_MISSES,
	PERF_COUNT_HW_BUS_CYCLES, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND,
	PERF_COUNT_HW_STALLED_CYCLES_BACKEND, PERF_COUNT_HW_REF_CPU_CYCLES, PERF_COUNT_HW_MAX,
};

/* A cache event's three low bytes: the cache, the operation and the result. */
enum {
	PERF_COUNT_HW_CACHE_L1D, PERF_COUNT_HW_CACHE_L1I, PERF_COUNT_HW_CACHE_LL,
	PERF_COUNT_HW_CACHE_DTLB, PERF_COUNT_HW_CACHE_ITLB, PERF_COUNT_HW_CACHE_BPU,
	PERF_COUNT_HW_CACHE_NODE,
};
enum { PERF_COUNT_HW_CACHE_OP_READ, PERF_COUNT_HW_CACHE_OP_WRITE, PERF_COUNT_HW_CACHE_OP_PREFETCH };
enum { PERF_COUNT_HW_CACHE_RESULT_ACCESS, PERF_COUNT_HW_CACHE_RESULT_MISS };

enum {
	PERF_COUNT_SW_CPU_CLOCK, PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_PAGE_FAULTS,
	PERF_COUNT_SW_CONTEXT_SWITCHES, PERF_COUNT_SW_CPU_MIGRATIONS, PERF_COUNT_SW_PAGE_FAULTS_MIN,
	PERF_COUNT_SW_PAGE_FAULTS_MAJ, PERF_COUNT_SW_ALIGNMENT_FAULTS,
	PERF_COUNT_SW_EMULATION_FAULTS, PERF_COUNT_SW_DUMMY, PERF_COUNT_SW_BPF_OUTPUT,
	PERF_COUNT_SW_CGROUP_SWITCHES,
};

/* attr.sample_type */
enum {
	PERF_SAMPLE_IP = 1 << 0,		PERF_SAMPLE_TID = 1 << 1,
	PERF_SAMPLE_TIME = 1 << 2,		PERF_SAMPLE_ADDR = 1 << 3,
	PERF_SAMPLE_READ = 1 << 4,		PERF_SAMPLE_CALLCHAIN = 1 << 5,
	PERF_SAMPLE_ID = 1 << 6,		PERF_SAMPLE_CPU = 1 << 7,
	PERF_SAMPLE_PERIOD = 1 << 8,		PERF_SAMPLE_STREAM_ID = 1 << 9,
	PERF_SAMPLE_RAW = 1 << 10,		PERF_SAMPLE_BRANCH_STACK = 1 << 11,
	PERF_SAMPLE_REGS_USER = 1 << 12,	PERF_SAMPLE_STACK_USER = 1 << 13,
	PERF_SAMPLE_WEIGHT = 1 << 14,		PERF_SAMPLE_DATA_SRC = 1 << 15,
	PERF_SAMPLE_IDENTIFIER = 1 << 16,	PERF_SAMPLE_TRANSACTION = 1 << 17,
	PERF_SAMPLE_REGS_INTR = 1 << 18,	PERF_SAMPLE_PHYS_ADDR = 1 << 19,
	PERF_SAMPLE_AUX = 1 << 20,		PERF_SAMPLE_CGROUP = 1 << 21,
	PERF_SAMPLE_DATA_PAGE_SIZE = 1 << 22,	PERF_SAMPLE_CODE_PAGE_SIZE = 1 << 23,
	PERF_SAMPLE_WEIGHT_STRUCT = 1 << 24,
	PERF_SAMPLE_WEIGHT_TYPE = PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT,
};

/* attr.branch_sample_type */
enum {
	PERF_SAMPLE_BRANCH_USER = 1 << 0,	PERF_SAMPLE_BRANCH_KERNEL = 1 << 1,
	PERF_SAMPLE_BRANCH_HV = 1 << 2,		PERF_SAMPLE_BRANCH_ANY = 1 << 3,
	PERF_SAMPLE_BRANCH_ANY_CALL = 1 << 4,	PERF_SAMPLE_BRANCH_ANY_RETURN = 1 << 5,
	PERF_SAMPLE_BRANCH_IND_CALL = 1 << 6,	PERF_SAMPLE_BRANCH_ABORT_TX = 1 << 7,
	PERF_SAMPLE_BRANCH_IN_TX = 1 << 8,	PERF_SAMPLE_BRANCH_NO_TX = 1 << 9,
	PERF_SAMPLE_BRANCH_COND = 1 << 10,	PERF_SAMPLE_BRANCH_CALL_STACK = 1 << 11,
	PERF_SAMPLE_BRANCH_IND_JUMP = 1 << 12,	PERF_SAMPLE_BRANCH_CALL = 1 << 13,
	PERF_SAMPLE_BRANCH_NO_FLAGS = 1 << 14,	PERF_SAMPLE_BRANCH_NO_CYCLES = 1 << 15,
	PERF_SAMPLE_BRANCH_TYPE_SAVE = 1 << 16,	PERF_SAMPLE_BRANCH_HW_INDEX = 1 << 17,
	PERF_SAMPLE_BRANCH_PRIV_SAVE = 1 << 18,	PERF_SAMPLE_BRANCH_COUNTERS = 1 << 19,
	/* The three privilege levels. */
	PERF_SAMPLE_BRANCH_PLM_ALL = 7,
};

/* attr.read_format */
enum {
	PERF_FORMAT_TOTAL_TIME_ENABLED = 1 << 0, PERF_FORMAT_TOTAL_TIME_RUNNING = 1 << 1,
	PERF_FORMAT_ID = 1 << 2, PERF_FORMAT_GROUP = 1 << 3, PERF_FORMAT_LOST = 1 << 4,
};

#define PERF_ATTR_SIZE_VER0 64

/* A version marks the Linux that brought a field, where that is after 4.18. */
struct perf_event_attr {
	u32 type, size;
	u64 config;
	union { u64 sample_period, sample_freq; };
	u64 sample_type, read_format;
	u64 disabled : 1, inherit : 1, pinned : 1, exclusive : 1;
	u64 exclude_user : 1, exclude_kernel : 1, exclude_hv : 1, exclude_idle : 1;
	u64 mmap : 1, comm : 1, freq : 1, inherit_stat : 1, enable_on_exec : 1, task : 1;
	u64 watermark : 1, precise_ip : 2, mmap_data : 1, sample_id_all : 1;
	u64 exclude_host : 1, exclude_guest : 1;
	u64 exclude_callchain_kernel : 1, exclude_callchain_user : 1;
	u64 mmap2 : 1, comm_exec : 1, use_clockid : 1, context_switch : 1;
	u64 write_backward : 1, namespaces : 1;
	u64 ksymbol : 1, bpf_event : 1;				/* 5.1 */
	u64 aux_output : 1;					/* 5.4 */
	u64 cgroup : 1;						/* 5.7 */
	u64 text_poke : 1;					/* 5.9 */
	u64 build_id : 1;					/* 5.12 */
	u64 inherit_thread : 1, remove_on_exec : 1, sigtrap : 1;	/* 5.13 */
	u64 defer_callchain : 1, defer_output : 1;		/* 6.19 */
	u64 later_flags : 24;
	union { u32 wakeup_events, wakeup_watermark; };
	u32 bp_type;
	union { u64 config1, bp_addr, kprobe_func, uprobe_path; };
	union { u64 config2, bp_len, kprobe_addr, probe_offset; };
	u64 branch_sample_type, sample_regs_user;
	u32 sample_stack_user;
	s32 clockid;
	u64 sample_regs_intr;
	u32 aux_watermark;
	u16 sample_max_stack, padding;
	u32 aux_sample_size;					/* 5.5 */
	u32 aux_action;						/* 6.13 */
	u64 sig_data;						/* 5.13 */
	u64 config3;						/* 6.3 */
};
_Static_assert(sizeof(struct perf_event_attr) == 136, "the attr of Linux 6.3");

/* The last argument of perf_event_open(). */
enum { PERF_FLAG_PID_CGROUP = 1 << 2, PERF_FLAG_FD_CLOEXEC = 1 << 3 };

#define PERF_EVENT_IOC_ENABLE		_IO('$', 0)
#define PERF_EVENT_IOC_DISABLE		_IO('$', 1)
#define PERF_EVENT_IOC_SET_OUTPUT	_IO('$', 5)
#define PERF_EVENT_IOC_SET_FILTER	_IOW('$', 6, char *)
#define PERF_EVENT_IOC_ID		_IOR('$', 7, u64 *)
#define PERF_EVENT_IOC_SET_BPF _IOW('$', 8, u32)

/* A ring's first page. */
struct perf_event_mmap_page {
	u8 for_self_monitoring[1024];
	u64 data_head, data_tail, data_offset, data_size;
};

struct perf_event_header {
	u32 type;
	u16 misc, size;
};

/* header.type */
enum {
	PERF_RECORD_MMAP = 1, PERF_RECORD_LOST, PERF_RECORD_COMM, PERF_RECORD_EXIT,
	PERF_RECORD_THROTTLE, PERF_RECORD_UNTHROTTLE, PERF_RECORD_FORK, PERF_RECORD_READ,
	PERF_RECORD_SAMPLE, PERF_RECORD_MMAP2, PERF_RECORD_AUX, PERF_RECORD_ITRACE_START,
	PERF_RECORD_LOST_SAMPLES, PERF_RECORD_SWITCH, PERF_RECORD_SWITCH_CPU_WIDE,
	PERF_RECORD_NAMESPACES, PERF_RECORD_KSYMBOL, PERF_RECORD_BPF_EVENT, PERF_RECORD_CGROUP,
	PERF_RECORD_TEXT_POKE, PERF_RECORD_AUX_OUTPUT_HW_ID,
};

/* header.misc: the processor's mode, and two bits whose meaning goes by the record's type. */
enum {
	PERF_RECORD_MISC_CPUMODE_UNKNOWN, PERF_RECORD_MISC_KERNEL, PERF_RECORD_MISC_USER,
	PERF_RECORD_MISC_HYPERVISOR, PERF_RECORD_MISC_GUEST_KERNEL, PERF_RECORD_MISC_GUEST_USER,
	PERF_RECORD_MISC_CPUMODE_MASK = 7,
	PERF_RECORD_MISC_MMAP_DATA = 1 << 13,	PERF_RECORD_MISC_MMAP_BUILD_ID = 1 << 14,
	PERF_RECORD_MISC_SWITCH_OUT = 1 << 13,	PERF_RECORD_MISC_SWITCH_OUT_PREEMPT = 1 << 14,
	PERF_RECORD_MISC_COMM_EXEC = 1 << 13,	PERF_RECORD_MISC_FORK_EXEC = 1 << 13,
	PERF_RECORD_MISC_EXACT_IP = 1 << 14,
};

enum {
	PERF_RECORD_KSYMBOL_TYPE_UNKNOWN, PERF_RECORD_KSYMBOL_TYPE_BPF, PERF_RECORD_KSYMBOL_TYPE_OOL,
};
enum { PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER = 1 };
enum { PERF_BPF_EVENT_UNKNOWN, PERF_BPF_EVENT_PROG_LOAD, PERF_BPF_EVENT_PROG_UNLOAD };
enum { PERF_AUX_FLAG_TRUNCATED = 1, PERF_AUX_FLAG_OVERWRITE = 2, PERF_AUX_FLAG_PARTIAL = 4 };

/* In a call chain, each value from PERF_CONTEXT_MAX up says whose addresses follow. */
#define PERF_CONTEXT_HV			((u64)-32)
#define PERF_CONTEXT_KERNEL		((u64)-128)
#define PERF_CONTEXT_USER		((u64)-512)
#define PERF_CONTEXT_USER_DEFERRED	((u64)-640)
#define PERF_CONTEXT_GUEST		((u64)-2048)
#define PERF_CONTEXT_GUEST_KERNEL	((u64)-2176)
#define PERF_CONTEXT_GUEST_USER		((u64)-2560)
#define PERF_CONTEXT_MAX		((u64)-4095)

/* The word before a sample's registers. */
enum { PERF_SAMPLE_REGS_ABI_NONE, PERF_SAMPLE_REGS_ABI_32, PERF_SAMPLE_REGS_ABI_64 };

/* A sample's transaction word. */
enum { PERF_TXN_SYNC = 1 << 2, PERF_TXN_ASYNC = 1 << 3, PERF_TXN_ABORT_SHIFT = 32 };

/* Where each part of a sample's data source begins. */
enum {
	PERF_MEM_OP_SHIFT = 0, PERF_MEM_LVL_SHIFT = 5, PERF_MEM_SNOOP_SHIFT = 19,
	PERF_MEM_LOCK_SHIFT = 24, PERF_MEM_TLB_SHIFT = 26, PERF_MEM_LVLNUM_SHIFT = 33,
	PERF_MEM_REMOTE_SHIFT = 37, PERF_MEM_SNOOPX_SHIFT = 38, PERF_MEM_BLK_SHIFT = 40,
	PERF_MEM_HOPS_SHIFT = 43,
};
enum { PERF_MEM_BLK_DATA = 1 << 1, PERF_MEM_BLK_ADDR = 1 << 2 };

// clang-format on
