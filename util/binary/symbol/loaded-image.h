/* A library that was deleted once it was loaded, put together again from a process's memory. */
#pragma once

#include <sys/stat.h>

#include "base/compiler.h"

/*
 * Returns a descriptor of an ELF file with the code, the unwind tables and the dynamic symbols; or
 * -1. It holds nothing that the process has written. @header is where the file's first byte lies.
 */
int loaded_image__open(int pid, u64 header);
/* Whether a file is such a stand-in, which must not replace the real one. */
bool loaded_image__has_status(const struct stat *status);
