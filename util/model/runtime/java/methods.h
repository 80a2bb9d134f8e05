/* The names and lines of a VM's methods, read when they are first met. All zeroes is none. */
#pragma once

#include "model/runtime/java/layout.h"
#include "model/stacks/frame-names.h"

struct method {
	u64 frame;		  /* without a line; 0 if no method lies there */
	u64 bytecodes, code_size; /* none for a native method */
	struct strbuf lines;

	/* Private. */
	u64 fingerprint, checked_at;
};

struct method_table {
	struct hashmap index;
	VEC(struct method) methods;
};

/* NULL unless a method lies there. It lasts until the next call. */
const struct method *method_table__find(struct method_table *table, struct vm *vm,
					struct frame_names *names, u64 address);
/* For a call chain. */
u64 method__frame(const struct method *method, const struct vm *vm, u64 bytecode);
void method_table__free(struct method_table *table);
