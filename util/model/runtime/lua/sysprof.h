/*
 * Reads the stream of the Lua profiler as a recording of one event in one thread. Its samples come
 * as ordinary records, whose call chains hold the Lua frames too. Its native symbols go straight to
 * the machine.
 */
#pragma once

#include "format/data/reader.h"
#include "model/machine/machine.h"
#include "model/stacks/runtime.h"

/* As runtime__open(). It reads the symbol table. */
struct error *sysprof__open(struct runtime **opened, struct reader *reader, struct machine *machine,
			    struct runtime_naming naming) __must_check;
