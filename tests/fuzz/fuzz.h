/* What the libFuzzer targets share. An input's last byte chooses what is done with the rest. */
#pragma once

#include <stdio.h>
#include <sys/mman.h>

#include "base/file.h"

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size);

/* Returns the path of a file with these bytes, good until the next call. */
static inline const char *fuzz_input_file(const void *bytes, size_t size)
{
	static char path[32];
	static int fd = -1;

	if (fd < 0) {
		fd = memfd_create("input", 0);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	}
	if (ftruncate(fd, 0) || pwrite_all(fd, bytes, size, 0))
		abort();
	return path;
}
