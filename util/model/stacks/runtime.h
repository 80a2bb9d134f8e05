/* A language runtime: all that the rest of the program knows of one. model/runtime has them. */
#pragma once

#include "base/error.h"
#include "format/data/record-source.h"
#include "model/stacks/frame.h"

struct runtime_naming {
	bool with_names; /* of functions, before their places */
	/* Leaves out what differs between runs: numbers, and the line of a named function. */
	bool for_comparison;
};

struct runtime {
	/*
	 * A call chain holds interpreted code as addresses that no mapping has. Given a frame with
	 * such an ip, this fills in its map, symbol and kind, or leaves it alone if it is not ours.
	 */
	void (*claim_frame)(struct runtime *runtime, struct frame *frame);
	/* If the runtime's own profiler wrote the recording. Each record is used before the next.
	 */
	struct record_source *source;
	/* After the last record: fails if the recording is damaged, and warns of what it lacks. */
	struct error *(*conclude)(struct runtime *runtime);
	/* In place of the advice on native stacks. */
	void (*warn_of_stacks)(const struct runtime *runtime);
	void (*free)(struct runtime *runtime);
	bool has_vm_states; /* as the raw data of its samples */
};
