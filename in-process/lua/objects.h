/*
 * The ELF objects in this process, with private copies of their unwind tables and symbols. Those
 * that are there at the start are prepared then. One that is loaded later is prepared by the signal
 * handler that first meets it, so nothing here allocates or locks, but for objects__prepare_all().
 */
#pragma once

#include "in-process/lua/object.h"
#include "in-process/lua/peek.h"
#include "in-process/lua/reserve.h"

struct objects {
	struct peek *peek;
	struct reserve *reserve;
	bool with_symbols;

	struct object *newest;
	/* Those known to be in place. The list ends with those that cannot be unloaded. */
	struct object *checked, *lasting;
	u64 nr_placements;
	u8 head[OBJECT_HEAD_SIZE];
	char name[PATH_MAX];
	struct eh_frame_row row;
};

void objects__prepare_all(struct objects *objects);

/* Says that objects may have come and gone since the last lookup. */
static inline void objects__expire(struct objects *objects)
{
	objects->checked = objects->lasting;
}

/* The object with code at this address, or NULL. */
struct object *objects__find(struct objects *objects, u64 address);
/* The rule lasts until the next call, and objects->row describes its function. Or NULL. */
const struct unwind_rule *objects__find_rule(struct objects *objects, const struct object *object,
					     u64 address);
