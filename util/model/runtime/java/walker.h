/* Names the Java frames in a copy of the stack, and steps over them. */
#pragma once

#include "binary/unwind/unwind.h"
#include "model/runtime/java/code-cache.h"
#include "model/runtime/java/methods.h"

struct java_walker {
	struct foreign_code code;
	struct vm vm;
	struct code_cache cache;
	struct method_table methods;
	struct frame_names *names;
	u64 call_stub_return; /* where Java code returns to the VM's own */
};

/* As a foreign_code's cross(). */
bool java_walker__cross(struct foreign_code *code, struct unwind_state *state,
			struct crossing *crossing);
