#include "format/data/data-source.h"

#include "format/abi/perf-event.h"

static u32 part(u64 source, unsigned int shift, unsigned int width)
{
	return (u32)(source >> shift) & ((1U << width) - 1);
}

struct data_source data_source__decode(u64 source)
{
	return (struct data_source){
		.operation = part(source, PERF_MEM_OP_SHIFT, 5),
		.level = part(source, PERF_MEM_LVL_SHIFT, 14),
		.snoop = part(source, PERF_MEM_SNOOP_SHIFT, 5),
		.extended_snoop = part(source, PERF_MEM_SNOOPX_SHIFT, 2),
		.lock = part(source, PERF_MEM_LOCK_SHIFT, 2),
		.tlb = part(source, PERF_MEM_TLB_SHIFT, 7),
		.blocked = part(source, PERF_MEM_BLK_SHIFT, 3),
		.level_number = part(source, PERF_MEM_LVLNUM_SHIFT, 4),
		.hops = part(source, PERF_MEM_HOPS_SHIFT, 3),
		.is_remote = part(source, PERF_MEM_REMOTE_SHIFT, 1),
	};
}

static void add_alternative(struct strbuf *out, size_t start, const char *name)
{
	if (out->len > start)
		strbuf__add_str(out, " or ");
	strbuf__add_str(out, name);
}

/* @names has one for each bit, and ends with NULL. */
static void add_alternatives(struct strbuf *out, size_t start, u32 bits, const char *const *names)
{
	for (; *names; names++, bits >>= 1) {
		if (bits & 1)
			add_alternative(out, start, *names);
	}
}

static void finish(struct strbuf *out, size_t start, u32 outcome)
{
	if (out->len == start)
		strbuf__add_str(out, "N/A");
	if (outcome & SOURCE_HIT)
		strbuf__add_str(out, " hit");
	if (outcome & SOURCE_MISS)
		strbuf__add_str(out, " miss");
}

static void data_source__operation(struct strbuf *out, u64 source)
{
	static const char *const names[] = { "N/A", "LOAD", "STORE", "PFETCH", "EXEC" };
	u32 bits = data_source__decode(source).operation;

	strbuf__add_str(out, bits ? names[__builtin_ctz(bits)] : "No");
}

void data_source__level(struct strbuf *out, u64 source)
{
	static const char *const by_bit[] = {
		"L1",
		"LFB/MAB",
		"L2",
		"L3",
		"Local RAM",
		"Remote RAM (1 hop)",
		"Remote RAM (2 hops)",
		"Remote Cache (1 hop)",
		"Remote Cache (2 hops)",
		"I/O",
		"Uncached",
		NULL,
	};
	static const char *const by_number[16] = {
		NULL,	"L1",	    "L2",  "L3",  "L4",	       "L2 MHB",  "Memory-side Cache",
		"L0",	"Uncached", "CXL", "I/O", "Any cache", "LFB/MAB", "RAM",
		"PMEM", "N/A",
	};
	static const char *const distances[8] = {
		NULL, "core, same node ", "node, same socket ", "socket, same board ", "board ",
	};
	struct data_source parts = data_source__decode(source);
	u32 bits = parts.level;
	const char *numbered = by_number[parts.level_number];
	const char *distance = distances[parts.hops];
	size_t start;

	if (parts.is_remote)
		strbuf__add_str(out, "Remote ");
	if (distance)
		strbuf__add_str(out, distance);
	start = out->len;
	if (!distance && bits & SOURCE_NOT_AVAILABLE)
		add_alternative(out, start, "N/A");
	if (!distance)
		add_alternatives(out, start, bits >> SOURCE_OUTCOME_BITS, by_bit);
	if (numbered)
		add_alternative(out, start, numbered);
	finish(out, start, bits);
}

void data_source__snoop(struct strbuf *out, u64 source)
{
	static const char *const names[] = { "N/A", "None", "Hit", "Miss", "HitM", NULL };
	static const char *const extended_names[] = { "Fwd", "Peer", NULL };
	struct data_source parts = data_source__decode(source);
	size_t start = out->len;

	add_alternatives(out, start, parts.snoop, names);
	add_alternatives(out, start, parts.extended_snoop, extended_names);
	finish(out, start, 0);
}

void data_source__tlb(struct strbuf *out, u64 source)
{
	static const char *const names[] = { "L1", "L2", "Walker", "Fault", NULL };
	u32 bits = data_source__decode(source).tlb;
	size_t start = out->len;

	if (bits & SOURCE_NOT_AVAILABLE)
		add_alternative(out, start, "N/A");
	add_alternatives(out, start, bits >> SOURCE_OUTCOME_BITS, names);
	finish(out, start, bits);
}

void data_source__locked(struct strbuf *out, u64 source)
{
	u32 bits = data_source__decode(source).lock;

	strbuf__add_str(out, bits & SOURCE_NOT_AVAILABLE ? "N/A" : bits ? "Yes" : "No");
}

void data_source__blocked(struct strbuf *out, u64 source)
{
	u32 bits = data_source__decode(source).blocked;

	if (!bits || bits & SOURCE_NOT_AVAILABLE) {
		strbuf__add_str(out, " N/A");
		return;
	}
	if (bits & PERF_MEM_BLK_DATA)
		strbuf__add_str(out, " Data");
	if (bits & PERF_MEM_BLK_ADDR)
		strbuf__add_str(out, " Addr");
}

void data_source__describe(struct strbuf *out, u64 source)
{
	static const struct {
		const char *label;
		void (*add)(struct strbuf *out, u64 source);
	} parts[] = {
		{ "|OP ", data_source__operation }, { "|LVL ", data_source__level },
		{ "|SNP ", data_source__snoop },    { "|TLB ", data_source__tlb },
		{ "|LCK ", data_source__locked },   { "|BLK ", data_source__blocked },
	};

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		strbuf__add_str(out, parts[i].label);
		parts[i].add(out, source);
	}
}
