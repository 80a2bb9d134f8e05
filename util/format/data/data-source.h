/* The parts of a PERF_SAMPLE_DATA_SRC word, and their text. */
#pragma once

#include "base/strbuf.h"

/* The lowest bit of most parts means "not available"; levels and TLBs go on with an outcome. */
enum {
	SOURCE_NOT_AVAILABLE = 1,
	SOURCE_HIT = 2,
	SOURCE_MISS = 4
};
#define SOURCE_OUTCOME_BITS 3
enum {
	SOURCE_LOAD = 2,
	SOURCE_STORE = 4
};
enum {
	SOURCE_SNOOP_HIT = 4,
	SOURCE_SNOOP_HITM = 16
};
enum {
	SOURCE_SNOOP_PEER = 2
};
enum {
	SOURCE_LOCKED = 2
};

struct data_source {
	u32 operation, level, snoop, extended_snoop, lock, tlb, blocked; /* sets of bits */
	u32 level_number, hops;						 /* below 16 and 8 */
	bool is_remote;
};

struct data_source data_source__decode(u64 source);

/* Each appends one part, or "N/A". */
void data_source__level(struct strbuf *out, u64 source);   /* "L1 hit" */
void data_source__snoop(struct strbuf *out, u64 source);   /* "HitM" */
void data_source__tlb(struct strbuf *out, u64 source);	   /* "L2 miss" */
void data_source__locked(struct strbuf *out, u64 source);  /* "No" */
void data_source__blocked(struct strbuf *out, u64 source); /* " Data", with its space */

/* All of them, as script prints them. */
void data_source__describe(struct strbuf *out, u64 source);
