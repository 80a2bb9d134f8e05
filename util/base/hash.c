#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

u64 hash_bytes(const void *bytes, size_t size)
{
	return XXH3_64bits(bytes, size);
}

struct wide_hash hash_bytes_wide(const void *bytes, size_t size)
{
	XXH128_hash_t hash = XXH3_128bits(bytes, size);

	return (struct wide_hash){ hash.low64, hash.high64 };
}
