/* Telling recordings from other files by their first bytes. */
#pragma once

#include "base/compiler.h"

/* The stream of the Lua profiler, of any version. */
bool bytes_start_sysprof(const void *bytes, size_t size);
/* A perf.data file or a sysprof stream. False for anything but a regular file. */
bool file_is_recording(const char *path);
