/* What the VM was doing when a signal interrupted it, and for whom. Safe in a signal handler. */
#pragma once

#include <ucontext.h>

#include "binary/unwind/unwind.h"
#include "format/abi/vm-state.h"
#include "in-process/lua/objects.h"
#include "in-process/lua/vm.h"

#define MOST_THREADS 64
#define LARGEST_STACK_COPY (2U << 20)

/* The stream stores these letters. */
enum frame_kind {
	FRAME_NATIVE = 'n',
	FRAME_LUA = 'l',
	FRAME_C = 'c',
	FRAME_BUILTIN = 'b',
	FRAME_TRACE = 't',
	FRAME_GAP = 'x', /* the value is an enum stack_end */
};

struct vm_frame {
	enum frame_kind kind;
	bool repeats_callee; /* a C function that the native frame before it shows already */
	u64 value;
};

struct vm_sample {
	enum vm_state state;
	u32 trace_number;
	struct vm_trace trace;

	/* Both stacks are innermost first. This one has an address for each entry to the VM... */
	u64 host[MOST_HOST_FRAMES];
	size_t nr_host;
	/* ...and this one has the Lua frames in its place. */
	struct vm_frame frames[2 * MOST_HOST_FRAMES + MOST_LUA_FRAMES + 4];
	size_t nr_frames;
};

struct sampler {
	struct vm vm;
	struct objects *objects;
	bool takes_whole_stacks; /* or else stops at the top Lua frame */

	/* Scratch space, too large for a signal stack. */
	struct thread_walk threads[MOST_THREADS];
	u64 addresses[MOST_HOST_FRAMES + 1];
	u8 stack_copy[LARGEST_STACK_COPY];
};

void sampler__take(struct sampler *sampler, const ucontext_t *context, struct vm_sample *sample);
