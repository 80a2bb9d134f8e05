/* Counts of loads and stores, by what their PERF_SAMPLE_DATA_SRC words say of them. */
#pragma once

#include "base/compiler.h"

enum access_counter {
	ACCESS_RECORDS,
	ACCESS_UNPARSED, /* neither a load nor a store */
	ACCESS_UNMAPPED, /* nothing is known to be at the address of the data, or of the code */
	ACCESS_LOCKED,
	ACCESS_BLOCKED_BY_DATA,
	ACCESS_BLOCKED_BY_ADDRESS,

	ACCESS_LOADS,
	LOAD_NO_ADDRESS,
	LOAD_MISS,
	/* A load is in at most one of these. */
	LOAD_UNCACHED,
	LOAD_IO,
	LOAD_FILL_BUFFER,
	LOAD_L1,
	LOAD_L2,
	LOAD_LLC,
	LOAD_LOCAL_HITM,
	LOAD_REMOTE_CACHE,
	LOAD_REMOTE_HITM,
	LOAD_LOCAL_DRAM,
	LOAD_REMOTE_DRAM,
	/* These are among those. */
	LOAD_HITM,
	LOAD_PEER,
	LOAD_LOCAL_PEER,
	LOAD_REMOTE_PEER,
	LOAD_DRAM_EXCLUSIVE,
	LOAD_DRAM_SHARED,

	ACCESS_STORES,
	STORE_NO_ADDRESS,
	STORE_UNCACHED,
	STORE_L1_HIT,
	STORE_L1_MISS,
	STORE_NO_LEVEL,
	NR_ACCESS_COUNTERS
};

/* A bit for each counter that an access adds to. */
typedef u32 access_traits;

struct access_counts {
	u64 of[NR_ACCESS_COUNTERS];
};

access_traits access_traits__decode(u64 word, bool has_address, bool is_mapped);
void access_counts__add(struct access_counts *counts, access_traits traits, u64 times);

static inline bool access_traits__have(access_traits traits, enum access_counter counter)
{
	return traits >> counter & 1;
}
