/* One ELF object in this process. */
#pragma once

#include <elf.h>
#include <limits.h>

#include "base/build-id.h"
#include "binary/unwind/eh-frame.h"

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
