/* The code objects of one process that walks have met. All zeroes is empty. */
#pragma once

#include "base/hashmap.h"
#include "model/runtime/python/lines.h"
#include "model/runtime/python/walk.h"
#include "model/stacks/frame-names.h"

struct python_function {
	u64 frame; /* without a line; 0 for code that Python itself never shows */
	python_lines lines;
	u32 nameless_fingerprint;
};

struct python_functions {
	VEC(struct python_function) all;
	struct hashmap index;	 /* by address and fingerprint */
	struct hashmap nameless; /* the latest, by address and nameless fingerprint */
};

/* Where a walk is from, and who gives its functions their addresses. */
struct python_source {
	const struct python_process *process;
	s32 pid;
	struct frame_names *names;
};

/* @description follows an item of the kind PYTHON_CODE. */
void python_functions__learn(struct python_functions *functions, const struct python_source *source,
			     const struct python_item *item, struct cursor description);
/* The address that stands for this frame in a chain, or 0 if it is left out. */
u64 python_functions__frame(struct python_functions *functions, const struct python_source *source,
			    const struct python_item *item);
void python_functions__free(struct python_functions *functions);
