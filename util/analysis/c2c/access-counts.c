#include "analysis/c2c/access-counts.h"

#include "format/abi/perf-event.h"
#include "format/data/data-source.h"

#define TRAIT(counter) ((access_traits)1 << (counter))
_Static_assert(NR_ACCESS_COUNTERS <= 8 * sizeof(access_traits), "a counter needs a bit");

#define HOPS_WITHIN_NODE 1

#define NO_LEVEL ACCESS_RECORDS

/* The kernel names a level by a bit, by a number, or both. The nearest bit counts. */
static enum access_counter level_of(const struct data_source *source)
{
	static const u8 by_bit[] = {
		LOAD_L1,	   LOAD_FILL_BUFFER, LOAD_L2,	       LOAD_LLC,
		LOAD_LOCAL_DRAM,   LOAD_REMOTE_DRAM, LOAD_REMOTE_DRAM, LOAD_REMOTE_CACHE,
		LOAD_REMOTE_CACHE, LOAD_IO,	     LOAD_UNCACHED,
	};
	static const u8 by_number[16] = {
		[1] = LOAD_L1,		[2] = LOAD_L2,		[3] = LOAD_LLC,
		[4] = LOAD_LLC,		[5] = LOAD_L2,		[6] = LOAD_LLC,
		[7] = LOAD_L1,		[8] = LOAD_UNCACHED,	[9] = LOAD_LOCAL_DRAM,
		[10] = LOAD_IO,		[11] = LOAD_LLC,	[12] = LOAD_FILL_BUFFER,
		[13] = LOAD_LOCAL_DRAM, [14] = LOAD_LOCAL_DRAM,
	};
	enum access_counter level = by_number[source->level_number];

	for (size_t bit = 0; bit < ARRAY_SIZE(by_bit); bit++) {
		if (source->level >> (SOURCE_OUTCOME_BITS + bit) & 1)
			return by_bit[bit];
	}
	if (!source->is_remote || source->hops == HOPS_WITHIN_NODE || level == LOAD_IO ||
	    level == LOAD_UNCACHED)
		return level;
	return level == LOAD_LOCAL_DRAM ? LOAD_REMOTE_DRAM : LOAD_REMOTE_CACHE;
}

static access_traits load_traits(const struct data_source *source)
{
	enum access_counter level = level_of(source);
	bool is_remote = level == LOAD_REMOTE_CACHE;

	if (source->level & SOURCE_MISS && !(source->level & SOURCE_HIT))
		return TRAIT(LOAD_MISS);
	if (level == LOAD_LOCAL_DRAM || level == LOAD_REMOTE_DRAM)
		return TRAIT(level) | TRAIT(source->snoop & SOURCE_SNOOP_HIT ? LOAD_DRAM_SHARED :
									       LOAD_DRAM_EXCLUSIVE);
	if (level != LOAD_L2 && level != LOAD_LLC && !is_remote)
		return TRAIT(level);
	if (source->snoop & SOURCE_SNOOP_HITM)
		return TRAIT(LOAD_HITM) | TRAIT(is_remote ? LOAD_REMOTE_HITM : LOAD_LOCAL_HITM);
	if (source->extended_snoop & SOURCE_SNOOP_PEER)
		return TRAIT(level) | TRAIT(LOAD_PEER) |
		       TRAIT(is_remote ? LOAD_REMOTE_PEER : LOAD_LOCAL_PEER);
	return TRAIT(level);
}

/* A store that was served further out has missed L1. */
static enum access_counter store_outcome(const struct data_source *source)
{
	enum access_counter level = level_of(source);

	if (level == NO_LEVEL)
		return STORE_NO_LEVEL;
	if (level == LOAD_UNCACHED)
		return STORE_UNCACHED;
	return level == LOAD_L1 && !(source->level & SOURCE_MISS) ? STORE_L1_HIT : STORE_L1_MISS;
}

access_traits access_traits__decode(u64 word, bool has_address, bool is_mapped)
{
	const struct data_source source = data_source__decode(word);
	access_traits traits = TRAIT(ACCESS_RECORDS);

	if (source.lock & SOURCE_LOCKED)
		traits |= TRAIT(ACCESS_LOCKED);
	if (source.blocked & PERF_MEM_BLK_DATA)
		traits |= TRAIT(ACCESS_BLOCKED_BY_DATA);
	if (source.blocked & PERF_MEM_BLK_ADDR)
		traits |= TRAIT(ACCESS_BLOCKED_BY_ADDRESS);
	if (!(source.operation & (SOURCE_LOAD | SOURCE_STORE)))
		return traits | TRAIT(ACCESS_UNPARSED);
	if (has_address && !is_mapped)
		traits |= TRAIT(ACCESS_UNMAPPED);
	if (source.operation & SOURCE_LOAD)
		return traits | TRAIT(ACCESS_LOADS) |
		       (has_address ? load_traits(&source) : TRAIT(LOAD_NO_ADDRESS));
	return traits | TRAIT(ACCESS_STORES) |
	       TRAIT(has_address ? store_outcome(&source) : STORE_NO_ADDRESS);
}

void access_counts__add(struct access_counts *counts, access_traits traits, u64 times)
{
	for (; traits; traits &= traits - 1)
		counts->of[__builtin_ctz(traits)] += times;
}
