/* What debug information adds to frames; private to this folder. machine.h has the functions. */
#pragma once

#include "binary/symbol/source.h"
#include "model/machine/machine.h"

struct dso_source {
	struct source_index *index; /* NULL without debug information */
	bool opened;
};

/* A run of frame ids in expansions. */
struct expansion {
	u32 first;
	u32 count; /* 0 until it is known */
};

struct source_lines {
	VEC(struct dso_source) by_dso;
	VEC(struct source_place) place_of_frame;
	VEC(struct expansion) expansion_of_frame;
	u32_vec expansions;
	u32_vec inlined_stack; /* by stack */
	struct intern_table texts;
	struct intern_table link_names; /* of inlined functions */
	u32_vec text_of_link_name;
	struct hashmap name_by_origin; /* from the address of a name in the DWARF to its id there */
	struct hashmap symbol_by_name;
	VEC(struct symbol *) symbols;
	struct arena storage; /* of those symbols */
	source_frames found;
};

/* Both take NULL. The first keeps the debug information open. */
void source_lines__forget_frames(struct source_lines *lines);
void source_lines__free(struct source_lines *lines);
