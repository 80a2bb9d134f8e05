/* Finds .eh_frame and .debug_frame in ELF files, and makes them ready to be searched. */
#pragma once

#include <libelf.h>

#include "binary/unwind/eh-frame.h"

struct frame_tables {
	struct eh_frame eh_frame, debug_frame; /* owns the entries of the second */
};

/* Either file may be NULL. @binary must outlive the tables. Nothing else here calls libelf. */
void frame_tables__open(struct frame_tables *tables, Elf *binary, Elf *debug);
void frame_tables__close(struct frame_tables *tables);
/* Like eh_frame__find(). */
struct unwind_rule *frame_tables__find(const struct frame_tables *tables, const struct isa *isa,
				       u64 address, struct eh_frame_row *row);
