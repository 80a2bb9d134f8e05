#include "cmd/record/lookout.h"

#include <sys/mman.h>

#include "base/hash.h"

/* Past this it starts again, which only costs some early drains. */
#define MOST_REMEMBERED (1U << 16)

static bool is_new_file(struct lookout *lookout, const struct record_header *record)
{
	struct mmap_record mmap;
	u64 key;

	if (record->type != PERF_RECORD_MMAP2 || !record__decode_mmap(record, &mmap) ||
	    !(mmap.protection & PROT_EXEC))
		return false;
	key = hash_bytes(mmap.path, strlen(mmap.path)) + mmap.inode +
	      hash_bytes(mmap.build_id.bytes, mmap.build_id.size);
	if (hashmap__get(&lookout->seen, key, (u32)mmap.inode_generation) != NO_ID)
		return false;
	if (lookout->seen.len >= MOST_REMEMBERED)
		hashmap__free(&lookout->seen);
	hashmap__put(&lookout->seen, key, (u32)mmap.inode_generation, 0);
	return true;
}

bool lookout__sees_new_file(struct lookout *lookout, ring_list *rings)
{
	bool any = false;

	vec_for_each(ring, rings) {
		const struct record_header *record;

		while (ring->has_mappings && !ring->overwrites &&
		       (record = ring__peek(ring, &lookout->scratch)))
			any |= is_new_file(lookout, record);
	}
	return any;
}

void lookout__free(struct lookout *lookout)
{
	hashmap__free(&lookout->seen);
	strbuf__free(&lookout->scratch);
}
