/* Hashes of byte strings. */
#pragma once

#include "base/compiler.h"

struct wide_hash {
	u64 low;
	u64 high;
};

u64 hash_bytes(const void *bytes, size_t size);
/* Wide enough to stand for the bytes themselves as the key of a cache. */
struct wide_hash hash_bytes_wide(const void *bytes, size_t size);
