/* Writes that go on until all is written. They return 0 or an errno value. */
#pragma once

#include "base/compiler.h"

int write_all(int fd, const void *bytes, size_t size);
int pwrite_all(int fd, const void *bytes, size_t size, u64 offset);
