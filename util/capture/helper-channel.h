/*
 * The memory that the recorder shares with its helper in every process of a command. A thread locks
 * any block that has room, appends one message, and unlocks it. So no thread waits for another, and
 * one that is killed holds up one block at most.
 */
#pragma once

#include <stdatomic.h>

#include "arch/isa.h"

#define HELPER_BLOCKS 256
#define HELPER_BLOCK_SIZE (256U << 10)

struct helper_block {
	atomic_int locked_by; /* a process, or 0 */
	atomic_uint used;     /* by whole messages */
} __attribute__((aligned(CACHE_LINE)));

/* They are set before the command starts. */
struct helper_settings {
	s32 recorder_pid;
	s32 clock;
	u64 clock_offset;  /* added to the clock, it gives the events' time */
	u64 tick_ns;	   /* of CPU time between two samples of a Python thread; or 0 */
	u64 heap_interval; /* the mean of the bytes between two samples; or 0 */
	u32 stack_size;
	bool reads_python;
};

struct helper_channel {
	struct helper_settings settings;
	atomic_bool is_paused, is_closed;
	atomic_uint drains; /* it shows that the recorder is at work */
	atomic_ullong lost_ticks, lost_allocations, lost_frees;
	atomic_uint helped_programs, programs_with_own_allocator;
	atomic_uint unticked_threads;
	atomic_uint ticked_programs; /* forks are not counted */
	struct helper_block blocks[HELPER_BLOCKS];
	u8 data[HELPER_BLOCKS][HELPER_BLOCK_SIZE] __attribute__((aligned(SMALLEST_PAGE)));
};

enum helper_message_kind {
	HELPER_TICKS_BEGIN, /* the thread samples itself from now on */
	HELPER_TICK,
	/* A struct helper_range follows the header of these. The first two then have a snapshot. */
	HELPER_ALLOCATE,
	HELPER_MAP,
	HELPER_FREE,
	HELPER_UNMAP,
};

struct helper_range {
	u64 address, size;
};

struct helper_message {
	u32 size; /* of all of it; a multiple of 8 */
	u32 kind;
	s32 pid, tid;
	u64 time;
};

/* After it come the stack, and in Python a struct python_walk. */
struct helper_snapshot {
	u64 registers[ISA_MOST_REGISTERS];
	s32 cpu;
	u32 stack_size; /* a multiple of 8 */
	u32 python_size;
	u32 is_stack_cut;
};

/* The helper's file ends with this. The channel is another descriptor of the same process. */
struct helper_trailer {
	s32 channel_fd;
};
