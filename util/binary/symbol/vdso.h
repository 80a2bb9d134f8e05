#pragma once

#include "binary/symbol/elf-file.h"

#define VDSO_NAME "[vdso]"
#define VDSO32_NAME "[vdso32]" /* of 32-bit programs on a 64-bit kernel */

/* A copy of one of the running kernel's vdsos, by either name; NULL if it has none such. */
struct elf_file *vdso__open_running(const char *name);
