/* What /proc says that a process has mapped. */
#pragma once

#include "base/vec.h"
#include "format/abi/record.h"

/* All zeroes is empty. */
struct process_maps {
	VEC(struct mmap_record) mappings; /* by address */
	char *text;			  /* holds their paths */
};

/* Replaces what it held. Returns false if there are none, as for a thread that has exited. */
bool process_maps__read(struct process_maps *maps, int pid, int tid);
void process_maps__free(struct process_maps *maps);

/* Reads a hexadecimal number and the separator after it. NULL stays NULL. */
const char *scan_hex_field(const char *text, u64 *value, char separator);
