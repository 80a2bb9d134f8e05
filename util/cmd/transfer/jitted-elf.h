/* A function of a jitdump as an ELF file of its own, for tools that do not read jitdumps. */
#pragma once

#include "base/build-id.h"
#include "binary/symbol/jitdump.h"

/* Where the code lies in the file. */
#define JITTED_CODE_OFFSET 128

/* Writes the file, and gives its build id. */
struct error *jitted_elf__write(const char *path, const struct jitdump *dump,
				const struct jit_load *load, struct build_id *id) __must_check;
