/* A frame: a place in the code, with what is known of it. */
#pragma once

#include "base/hashmap.h"
#include "binary/symbol/dso-lookup.h"
#include "binary/symbol/source-places.h"
#include "model/machine/space.h"

enum frame_kind {
	FRAME_NATIVE,
	FRAME_INTERPRETED, /* a runtime made it */
	FRAME_MARKER,	   /* no code: it says what is missing from a stack */
};

/* How much code a frame stands for. Beyond one address, only its DSO and symbol count. */
enum frame_reach {
	REACH_ADDRESS,
	REACH_FUNCTION,
	REACH_BINARY, /* all of it that has no name */
};

struct frame {
	u64 ip;
	const struct map *map;		  /* NULL if nothing was mapped there */
	struct symbol *symbol;		  /* NULL if it has none, or names were not asked for */
	const struct source_place *place; /* NULL unless it was looked up already */
	u16 inline_level;		  /* from 1, if the address has inlined calls; else 0 */
	u8 kind, reach;
	u8 cpumode;
	u8 cut; /* an enum stack_end, in the marker that ends an incomplete stack */
	bool is_return_address;
	bool is_looked_up; /* so a NULL symbol means that there is none */
};

typedef u32 frame_id;

/* Each distinct frame once. All zeroes is an empty table. */
struct frame_table {
	VEC(struct frame) frames;
	struct hashmap index;
};

/* NO_ID if it is not there. A frame of one address is found without its symbol. */
frame_id frame_table__find(const struct frame_table *table, const struct frame *frame);
frame_id frame_table__add(struct frame_table *table, const struct frame *frame);
void frame_table__free(struct frame_table *table);

static inline struct dso *frame__dso(const struct frame *frame)
{
	return frame->map ? frame->map->dso : NULL;
}

/* Relative to its DSO, if it has one. */
static inline u64 frame__address(const struct frame *frame)
{
	return frame->map ? map__dso_address(frame->map, frame->ip) : frame->ip;
}

/* Also where names were not asked for, by loading them. */
static inline struct symbol *frame__find_symbol(const struct frame *frame)
{
	return frame->symbol || frame->is_looked_up || !frame->map ?
		       frame->symbol :
		       dso__find_symbol(frame->map->dso, frame__address(frame));
}

/* Of a frame of one address: its inlined calls, or NULL if nothing was mapped there. */
const struct place_list *frame__places(const struct frame *frame, bool with_inlines);
/* Of the innermost inlined function at the address, unless the frame stands for one of them. */
const struct source_place *frame__place(const struct frame *frame);
