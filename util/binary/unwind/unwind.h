/* A pure unwinder: registers and a copy of the stack in, addresses out. It allocates nothing and
 * takes no lock. */
#pragma once

#include "binary/unwind/state.h"

/* Recordings store these numbers, so they never change. */
enum stack_end {
	STACK_WHOLE = 0,
	STACK_COPY_ENDED = 1, /* the next frame lies beyond the copy */
	STACK_NO_UNWIND_DATA = 2,
	STACK_TOO_DEEP = 3,
	STACK_PAGE_ABSENT = 4, /* the kernel stopped copying at a page that was not in memory */
	STACK_NO_FRAME_POINTER = 5,
	STACK_ALTERNATE =
		6, /* a signal handler ran on a stack of its own, which alone was copied */
	STACK_REDUCED_COPY_ENDED = 7, /* auto's copy ended, and was not the largest possible */
	STACK_SIGNAL_SKIPPED = 8, /* frame pointers lead past the function that was interrupted */
	STACK_ALREADY_WAITING =
		9,		  /* most registers of a thread that was found asleep are unknown */
	STACK_WALK_TOO_DEEP = 10, /* it goes on with a walk by the kernel, which hit its limit */
	STACK_NOT_SAMPLED = 11,	  /* the whole stack of a wait, which takes privileges to see */
	STACK_UNKNOWN_ISA = 12,	  /* we cannot unwind programs for this processor */
	/* The rest is on a goroutine's stack that was not copied, and the kernel's walk of it: */
	STACK_GO_NOT_WALKED = 13,	/* was not asked for */
	STACK_GO_WALK_TOO_DEEP = 14,	/* hit its limit */
	STACK_GO_LINK_OVERWRITTEN = 15, /* was led astray by C code */
	STACK_GO_LINK_MISSING = 16,	/* found no way there */
	NR_STACK_ENDS,
};

/* What the instructions from some address on show, where there is no table. */
struct code_reading {
	const struct unwind_rule *rule; /* or NULL */
	bool is_dead_end;		/* as after the call of a thread's function */
	bool starts_thread;		/* a new thread goes on into an outermost frame */
};

/* One frame of code that a runtime has generated. It may stand for several functions. */
struct crossing {
	bool is_caller;
	u64 *frames; /* innermost first; with none, the code's own address stays */
	size_t count, room;
	bool is_stuck;
};

struct foreign_code {
	/* Returns false if the state is not in its code. Otherwise moves it to the caller. */
	bool (*cross)(struct foreign_code *code, struct unwind_state *state,
		      struct crossing *crossing);
};

struct code_lookup {
	/* Returns whether code lies at the address, and sets @rule, to NULL if it has none. */
	bool (*find)(struct code_lookup *lookup, u64 address, const struct unwind_rule **rule);
	/* Both or neither. The second is false for what is no code, or is known to follow no call.
	 */
	struct code_reading (*read)(struct code_lookup *lookup, u64 address);
	bool (*may_be_returned_to)(struct code_lookup *lookup, u64 address);
	struct foreign_code *foreign; /* or NULL */
	/* Or NULL. It is asked only where the frame pointer is unknown. See frame-size.h. */
	bool (*frame_size)(struct code_lookup *lookup, u64 address, u32 *size);
};

/*
 * Writes at most *@count addresses, leaf first, and sets it to their number. A caller's address is
 * its return address minus one, which lies in the call. Code without a rule is crossed by what its
 * instructions show, or else by frame pointer.
 */
enum stack_end unwind_stack(struct unwind_state *state, struct code_lookup *code, u64 *addresses,
			    size_t *count);
