/* Decoding of samples, and of the sample id that ends the kernel's other records. */
#pragma once

#include "base/vec.h"
#include "format/abi/record.h"

/* Offsets in a record; 0 for a field that it lacks. */
struct fixed_fields {
	u8 ip, tid, time, addr, id, stream_id, cpu, period;
	u8 size;
};

/* What an event's attr says about its records, worked out once. */
struct sample_layout {
	u64 sample_type;
	u64 read_format;
	u64 branch_sample_type;
	u64 user_regs_mask;
	u64 intr_regs_mask;
	u64 default_period;
	struct fixed_fields sample;  /* from the record's start */
	struct fixed_fields trailer; /* from 8 bytes before the sample id */
	bool has_variable_part;
};

struct branch_entry {
	u64 from, to;
	u64 flags;
} __unaligned;

#define BRANCH_MISPREDICTED 1
#define BRANCH_PREDICTED 2
#define BRANCH_IN_TRANSACTION 4
#define BRANCH_ABORTED 8
#define branch__cycles(branch) ((u16)((branch)->flags >> 4))
#define branch__type(branch) ((u8)((branch)->flags >> 20 & 0xf))

struct sampled_registers {
	u64 abi; /* PERF_SAMPLE_REGS_ABI_* */
	u64 mask;
	const unaligned_u64 *values; /* one for each bit of the mask; NULL if there are none */
};

/* Fields that few recordings have. Pointers lead into the record. */
struct sample_details {
	u64 time_enabled, time_running;
	u64 nr_counts; /* read them with sample__count() */
	const unaligned_u64 *counts;
	const void *raw;
	u32 raw_size;
	u64 nr_branches, branch_hw_index;
	const struct branch_entry *branches;
	struct sampled_registers user_regs, intr_regs;
	const void *user_stack;
	u64 user_stack_size; /* the bytes that were copied */
	u64 user_stack_capacity;
	u64 weight;
	u16 instruction_latency, pipeline_cycles;
	u64 data_source, transaction, physical_address, cgroup, data_page_size, code_page_size;
};

struct sample {
	u64 ip, time, addr, id, stream_id, period;
	s32 pid, tid, cpu; /* -1 when not recorded */
	u16 misc;
	u8 cpumode;
	u64 callchain_length;
	const unaligned_u64 *callchain; /* with its PERF_CONTEXT_* markers; NULL if there is none */
	const struct sample_details *details; /* never NULL */
};

struct counter_reading {
	u64 value, id, lost;
};

void sample_layout__init(struct sample_layout *layout, const struct perf_event_attr *attr);

/* Returns false if the record is too short. @storage must outlive the sample. */
bool sample__decode(const struct sample_layout *layout, const struct record_header *record,
		    struct sample *sample, struct sample_details *storage);
/* Likewise for a READ record, which has a pid, a tid and counts. */
bool sample__decode_read(const struct sample_layout *layout, const struct record_header *record,
			 struct sample *sample, struct sample_details *storage);
struct counter_reading sample__count(const struct sample_layout *layout,
				     const struct sample *sample, u64 index);
/* Returns false when the register was not sampled. */
bool sampled_registers__get(const struct sampled_registers *registers, unsigned int number,
			    u64 *value);

/* Whether the call chain ends in a marker and a cookie, in place of its user half. */
static inline bool sample__is_deferred(const struct sample *sample)
{
	return sample->callchain_length >= 2 &&
	       sample->callchain[sample->callchain_length - 2] == PERF_CONTEXT_USER_DEFERRED;
}

/* Appends the whole call chain of such a sample. @user may be empty. */
void sample__join_callchain(const struct sample *sample, const struct deferred_chain *user,
			    u64_vec *chain);

/* Appends a sample record with the fixed fields and the call chain. The layout has no counts. */
void sample__encode(const struct sample_layout *layout, const struct sample *sample,
		    struct strbuf *out);
/* Appends a sample id with the pid, tid, time, id and cpu of @sample. */
void sample_layout__add_trailer(const struct sample_layout *layout, const struct sample *sample,
				struct strbuf *out);

/* Returns where the fixed fields of the record lie, and in @base what they are relative to. */
static inline const struct fixed_fields *sample_layout__locate(const struct sample_layout *layout,
							       const struct record_header *record,
							       const u8 **base)
{
	bool is_sample = record->type == PERF_RECORD_SAMPLE;
	const struct fixed_fields *fields = is_sample ? &layout->sample : &layout->trailer;

	if (unlikely(record->size < fields->size))
		return NULL;
	*base = (const u8 *)record + (is_sample ? 0 : record->size - fields->size);
	return fields;
}

/* 0 if the record has no time. */
static inline u64 sample_layout__time(const struct sample_layout *layout,
				      const struct record_header *record)
{
	const u8 *base;
	const struct fixed_fields *fields = sample_layout__locate(layout, record, &base);

	return fields && fields->time ? load_u64(base + fields->time) : 0;
}

/* 0 if the record has no id. */
u64 sample_layout__id(const struct sample_layout *layout, const struct record_header *record);
