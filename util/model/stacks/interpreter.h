/* A recording has an interpreter's own frames beside the program's. Views leave them out. */
#pragma once

#include "format/abi/sample.h"
#include "model/stacks/resolver.h"

/*
 * Changes only a sample that has the program's frames. Its address becomes the innermost that is
 * left, and its chain then lies in @storage.
 */
void sample__hide_interpreter(struct sample *sample, struct resolver *resolver,
			      const struct thread_snapshot *thread, u64_vec *storage);
