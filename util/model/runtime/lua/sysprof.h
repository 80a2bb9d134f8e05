/*
 * Reads the stream of the Lua profiler as a recording of one event in one thread. Its samples come
 * as ordinary records, whose call chains hold the Lua frames too, and its symbols go straight to
 * the machine.
 */
#pragma once

#include "format/data/reader.h"
#include "model/runtime/lua/lua-code.h"

struct sysprof;

/*
 * Reads the symbol table, and gives the reader's recording its event. The reader and the machine
 * must outlive *@opened, which is to be freed even if this fails.
 */
struct error *sysprof__open(struct sysprof **opened, struct reader *reader, struct machine *machine,
			    struct lua_naming naming) __must_check;
/* NULL is allowed. */
void sysprof__free(struct sysprof *sysprof);

/* Returns false at the end. A sample must be delivered before the next one is read. */
bool sysprof__next(struct sysprof *sysprof, struct record *record);
/* After the last sample: fails if the stream is damaged, and warns if it is cut off. */
struct error *sysprof__conclude(struct sysprof *sysprof) __must_check;
/* Says nothing when all, or very nearly all, is well. */
void sysprof__warn_of_stacks(const struct sysprof *sysprof);
