/*
 * The ELF objects in this process, with private copies of their unwind tables and symbols. Those
 * that are there at the start are prepared then. One that is loaded later is prepared by the signal
 * handler that first meets it, so nothing here allocates or locks, but for objects__prepare_all().
 */
#pragma once

#include <elf.h>
#include <limits.h>

#include "base/build-id.h"
#include "binary/unwind/eh-frame.h"
#include "in-process/lua/peek.h"
#include "in-process/lua/reserve.h"

/* The headers and the build id lie in this much of an object, so it tells objects apart. */
#define OBJECT_HEAD_SIZE 2048

struct object_symbols {
	const Elf64_Sym *sorted;
	size_t count;
	const char *names;
};

struct object {
	/* What it is. Addresses are link-time ones. */
	union {
		Elf64_Ehdr header;
		u8 bytes[OBJECT_HEAD_SIZE];
	} head;
	char path[PATH_MAX];
	struct build_id build_id;
	u64 link_start, link_end, code_start, code_end;
	struct eh_frame unwind_tables;
	struct object_symbols symbols;

	/* Where it was last seen. It may be unloaded, and come back elsewhere. */
	u64 bias;
	u64 placement; /* differs for each time that any object is put anywhere; 0 if it is gone */
	u64 announced_placement; /* for the owner's use */
	struct object *next, *next_checked;
};

/* Between two samples the tables leave the CPU's caches, and most callers stay the same. */
#define REMEMBERED_RULES 64

struct remembered_rule {
	u64 address, placement;
	const struct unwind_rule *rule;
	struct eh_frame_row row;
};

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
	const struct eh_frame_row *row;
	struct remembered_rule rules[REMEMBERED_RULES];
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
