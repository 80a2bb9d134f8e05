#include "binary/symbol/file-id.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/memory.h"

/* Bounds the time that the recorder takes. A binary's headers and symbols lie at its ends. */
#define HASHED_AT_EACH_END (16UL << 20)
#define BEFORE_INODE " (inode "
#define BEFORE_BUILD_ID " (twin of "

/* Caches and recordings keep these ids, so the method is part of the format. */
struct build_id file_id__of(const void *bytes, size_t size)
{
	size_t head = MIN(size, HASHED_AT_EACH_END);
	size_t tail = MIN(size - head, HASHED_AT_EACH_END);
	u64 seed = tail ? XXH3_64bits_withSeed((const u8 *)bytes + size - tail, tail, size) : size;
	XXH128_canonical_t hash;

	XXH128_canonicalFromHash(&hash, XXH3_128bits_withSeed(bytes, head, seed));
	return build_id__from(hash.digest, sizeof(hash.digest));
}

struct build_id file_id__lost(void)
{
	struct build_id id = { .size = BUILD_ID_MOST_BYTES };

	memset(id.bytes, 0xff, sizeof(id.bytes));
	return id;
}

bool file_id__is_lost(const struct build_id *id)
{
	struct build_id lost = file_id__lost();

	return build_id__equal(id, &lost);
}

char *file_id__listed_name(const char *path, u64 inode, u64 generation)
{
	return xasprintf("%s" BEFORE_INODE "%llu.%llu)", path, inode, generation);
}

char *file_id__twin_name(const char *path, const struct build_id *build_id)
{
	return xasprintf("%s" BEFORE_BUILD_ID "%s)", path, build_id__text(build_id).hex);
}

bool file_id__is_listed_name(const char *name)
{
	return strstr(name, BEFORE_INODE) || strstr(name, BEFORE_BUILD_ID);
}
