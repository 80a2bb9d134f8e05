/* Reads bytes as messages of the helper, and as a walk of Python's frames. */
#include "capture/helper.h"
#include "model/runtime/python/python.h"
#include "tests/fuzz/fuzz.h"

/* No process has it, so nothing is read late. */
#define NO_PROCESS INT32_MAX

static void splice_walk(const void *walk, size_t size)
{
	static const u64 stack_pointers[] = { 0x100, 0x200, 0x400, 0x800 };
	struct frame_names names = { "[python]", .first_address = FIRST_RUNTIME_ADDRESS };
	struct live_runtime *python = python__new(&names, true);
	struct address_space *space = space__new();
	autovec u64_vec chain = { 0 };

	vec_append(&chain, ((u64[]){ PERF_CONTEXT_USER, 1, 2, 3, 4 }), 5);
	if (size & 8)
		vec_push(&chain, CUT_STACK_MARKER + STACK_COPY_ENDED);
	python->take_note(python, &(struct runtime_note){ .pid = NO_PROCESS, .tid = 1 },
			  cursor__over(walk, size, false));
	python->add_frames(python, space, &(struct sample){ .tid = 1 },
			   &(struct native_stack){ &chain, 1, stack_pointers, 4 });
	python->free(python);
	space__release(space);
	frame_names__free(&names);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	struct cursor messages = cursor__over(bytes, size, false);
	struct helper_report report;

	while (helper_report__next(&report, &messages)) {
		if (report.snapshot)
			splice_walk(report.python, report.snapshot->python_size);
	}
	splice_walk(bytes, size);
	return 0;
}
