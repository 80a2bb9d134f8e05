#include "format/abi/sample.h"

#define FIXED_FIELDS                                                                    \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
	 PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |  \
	 PERF_SAMPLE_PERIOD)
#define NR_FIXED_FIELDS 9
#define TRAILER_FIELDS                                                                 \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU)

static const struct sample_details no_details;

static void place(struct fixed_fields *fields, u8 *field, bool present)
{
	if (present) {
		*field = fields->size;
		fields->size += sizeof(u64);
	}
}

static void place_fields(struct fixed_fields *fields, u64 type)
{
	fields->size = sizeof(struct record_header);
	place(fields, &fields->id, type & PERF_SAMPLE_IDENTIFIER);
	place(fields, &fields->ip, type & PERF_SAMPLE_IP);
	place(fields, &fields->tid, type & PERF_SAMPLE_TID);
	place(fields, &fields->time, type & PERF_SAMPLE_TIME);
	place(fields, &fields->addr, type & PERF_SAMPLE_ADDR);
	place(fields, &fields->id, type & PERF_SAMPLE_ID);
	place(fields, &fields->stream_id, type & PERF_SAMPLE_STREAM_ID);
	place(fields, &fields->cpu, type & PERF_SAMPLE_CPU);
	place(fields, &fields->period, type & PERF_SAMPLE_PERIOD);
}

void sample_layout__init(struct sample_layout *layout, const struct perf_event_attr *attr)
{
	u64 type = attr->sample_type;
	u64 trailer_type = attr->sample_id_all ? type : 0;

	*layout = (struct sample_layout){
		.sample_type = type,
		.read_format = attr->read_format,
		.branch_sample_type = attr->branch_sample_type,
		.user_regs_mask = attr->sample_regs_user,
		.intr_regs_mask = attr->sample_regs_intr,
		.default_period = attr->sample_period,
		.has_variable_part = type & ~(u64)FIXED_FIELDS,
	};
	place_fields(&layout->sample, type);
	place_fields(&layout->trailer, trailer_type & TRAILER_FIELDS);
	place(&layout->trailer, &layout->trailer.id, trailer_type & PERF_SAMPLE_IDENTIFIER);
}

u64 sample_layout__id(const struct sample_layout *layout, const struct record_header *record)
{
	bool is_sample = record->type == PERF_RECORD_SAMPLE;
	const struct fixed_fields *fields = is_sample ? &layout->sample : &layout->trailer;
	size_t offset = is_sample ? fields->id : record->size - fields->size + fields->id;

	/* The identifier lies at the same place whatever else the event samples. */
	if (layout->sample_type & PERF_SAMPLE_IDENTIFIER)
		offset = is_sample ? sizeof(*record) : record->size - sizeof(u64);
	if (!fields->id || offset < sizeof(*record) || offset > record->size - sizeof(u64))
		return 0;
	return load_u64((const u8 *)record + offset);
}

static size_t words_per_count(u64 read_format)
{
	return 1 + !!(read_format & PERF_FORMAT_ID) + !!(read_format & PERF_FORMAT_LOST);
}

static inline u64 word_if(struct cursor *cursor, bool present)
{
	return present ? cursor__u64(cursor) : 0;
}

static void decode_counts(struct cursor *cursor, u64 format, struct sample_details *details)
{
	const void *start = cursor->next;
	u64 first = cursor__u64(cursor);
	size_t words = words_per_count(format);

	details->time_enabled = word_if(cursor, format & PERF_FORMAT_TOTAL_TIME_ENABLED);
	details->time_running = word_if(cursor, format & PERF_FORMAT_TOTAL_TIME_RUNNING);
	if (format & PERF_FORMAT_GROUP) {
		details->nr_counts = first;
		details->counts = cursor__take_array(cursor, first, words * sizeof(u64));
	} else {
		details->nr_counts = 1;
		details->counts = start;
		cursor__take_array(cursor, words - 1, sizeof(u64));
	}
}

bool sample__decode_read(const struct sample_layout *layout, const struct record_header *record,
			 struct sample *sample, struct sample_details *storage)
{
	struct cursor body = record__body(record);

	*storage = (struct sample_details){ 0 };
	*sample = (struct sample){ .cpu = -1, .details = storage };
	sample->pid = (s32)cursor__u32(&body);
	sample->tid = (s32)cursor__u32(&body);
	decode_counts(&body, layout->read_format, storage);
	return !body.failed;
}

struct counter_reading sample__count(const struct sample_layout *layout,
				     const struct sample *sample, u64 index)
{
	u64 format = layout->read_format;
	const unaligned_u64 *word = sample->details->counts + index * words_per_count(format);
	struct counter_reading reading = { .value = *word++ };

	if (!(format & PERF_FORMAT_GROUP))
		word += !!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) +
			!!(format & PERF_FORMAT_TOTAL_TIME_RUNNING);
	if (format & PERF_FORMAT_ID)
		reading.id = *word++;
	if (format & PERF_FORMAT_LOST)
		reading.lost = *word;
	return reading;
}

static void decode_branches(struct cursor *cursor, u64 branch_type, struct sample_details *details)
{
	details->nr_branches = cursor__u64(cursor);
	details->branch_hw_index = word_if(cursor, branch_type & PERF_SAMPLE_BRANCH_HW_INDEX);
	details->branches =
		cursor__take_array(cursor, details->nr_branches, sizeof(struct branch_entry));
	if (branch_type & PERF_SAMPLE_BRANCH_COUNTERS)
		cursor__take_array(cursor, details->nr_branches, sizeof(u64));
}

static void decode_registers(struct cursor *cursor, u64 mask, struct sampled_registers *registers)
{
	registers->abi = cursor__u64(cursor);
	if (registers->abi) {
		registers->mask = mask;
		registers->values =
			cursor__take_array(cursor, (u64)__builtin_popcountll(mask), sizeof(u64));
	}
}

static void decode_user_stack(struct cursor *cursor, struct sample_details *details)
{
	details->user_stack_capacity = cursor__u64(cursor);
	details->user_stack = cursor__take(cursor, details->user_stack_capacity);
	details->user_stack_size = word_if(cursor, details->user_stack_capacity);
	if (details->user_stack_size > details->user_stack_capacity)
		cursor->failed = true;
}

/* The fields after the call chain. */
static void decode_details(const struct sample_layout *layout, struct cursor *cursor,
			   struct sample_details *details)
{
	u64 type = layout->sample_type;

	if (type & PERF_SAMPLE_RAW) {
		details->raw_size = cursor__u32(cursor);
		details->raw = cursor__take(cursor, details->raw_size);
	}
	if (type & PERF_SAMPLE_BRANCH_STACK)
		decode_branches(cursor, layout->branch_sample_type, details);
	if (type & PERF_SAMPLE_REGS_USER)
		decode_registers(cursor, layout->user_regs_mask, &details->user_regs);
	if (type & PERF_SAMPLE_STACK_USER)
		decode_user_stack(cursor, details);
	details->weight = word_if(cursor, type & PERF_SAMPLE_WEIGHT_TYPE);
	if (type & PERF_SAMPLE_WEIGHT_STRUCT) {
		details->instruction_latency = (u16)(details->weight >> 32);
		details->pipeline_cycles = (u16)(details->weight >> 48);
		details->weight = (u32)details->weight;
	}
	details->data_source = word_if(cursor, type & PERF_SAMPLE_DATA_SRC);
	details->transaction = word_if(cursor, type & PERF_SAMPLE_TRANSACTION);
	if (type & PERF_SAMPLE_REGS_INTR)
		decode_registers(cursor, layout->intr_regs_mask, &details->intr_regs);
	details->physical_address = word_if(cursor, type & PERF_SAMPLE_PHYS_ADDR);
	details->cgroup = word_if(cursor, type & PERF_SAMPLE_CGROUP);
	details->data_page_size = word_if(cursor, type & PERF_SAMPLE_DATA_PAGE_SIZE);
	details->code_page_size = word_if(cursor, type & PERF_SAMPLE_CODE_PAGE_SIZE);
}

static bool decode_variable_part(const struct sample_layout *layout,
				 const struct record_header *record, struct sample *sample,
				 struct sample_details *storage)
{
	struct cursor cursor = cursor__over((const u8 *)record + layout->sample.size,
					    record->size - layout->sample.size, false);
	u64 type = layout->sample_type;
	bool detailed = type & ~(u64)(FIXED_FIELDS | PERF_SAMPLE_CALLCHAIN);

	if (detailed) {
		*storage = no_details;
		sample->details = storage;
	}
	if (type & PERF_SAMPLE_READ)
		decode_counts(&cursor, layout->read_format, storage);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		sample->callchain_length = cursor__u64(&cursor);
		sample->callchain =
			cursor__take_array(&cursor, sample->callchain_length, sizeof(u64));
	}
	if (detailed)
		decode_details(layout, &cursor, storage);
	return !cursor.failed;
}

static inline u64 field_or(const u8 *base, u8 offset, u64 absent)
{
	return offset ? load_u64(base + offset) : absent;
}

bool sample__decode(const struct sample_layout *layout, const struct record_header *record,
		    struct sample *sample, struct sample_details *storage)
{
	const u8 *base;
	const struct fixed_fields *fields = sample_layout__locate(layout, record, &base);

	if (!fields)
		return false;
	sample->ip = field_or(base, fields->ip, 0);
	sample->time = field_or(base, fields->time, 0);
	sample->addr = field_or(base, fields->addr, 0);
	sample->id = field_or(base, fields->id, 0);
	sample->stream_id = field_or(base, fields->stream_id, 0);
	sample->period = field_or(base, fields->period, layout->default_period);
	sample->pid = fields->tid ? (s32)load_u32(base + fields->tid) : -1;
	sample->tid = fields->tid ? (s32)load_u32(base + fields->tid + 4) : -1;
	sample->cpu = fields->cpu ? (s32)load_u32(base + fields->cpu) : -1;
	sample->misc = record->misc;
	sample->cpumode = record__cpumode(record);
	sample->callchain_length = 0;
	sample->callchain = NULL;
	sample->details = &no_details;
	if (!layout->has_variable_part || record->type != PERF_RECORD_SAMPLE)
		return true;
	return decode_variable_part(layout, record, sample, storage);
}

bool sampled_registers__get(const struct sampled_registers *registers, unsigned int number,
			    u64 *value)
{
	if (!registers->values || number >= 64 || !(registers->mask >> number & 1))
		return false;
	*value = registers->values[__builtin_popcountll(registers->mask & ((1ULL << number) - 1))];
	return true;
}

void sample__join_callchain(const struct sample *sample, const struct deferred_chain *user,
			    u64_vec *chain)
{
	vec_reserve(chain, sample->callchain_length + user->length);
	for (size_t i = 0; i + 2 < sample->callchain_length; i++)
		vec_push(chain, sample->callchain[i]);
	if (user->length && user->addresses[0] != PERF_CONTEXT_USER)
		vec_push(chain, PERF_CONTEXT_USER);
	for (size_t i = 0; i < user->length; i++)
		vec_push(chain, user->addresses[i]);
}

static inline u64 two_words(s32 first, s32 second)
{
	return load_u64((s32[]){ first, second });
}

static void add_fixed_fields(const struct fixed_fields *fields, const struct sample *sample,
			     struct strbuf *out)
{
	u64 words[1 + NR_FIXED_FIELDS];

	/* The id can have two places, and @fields has only one of them. */
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = sample->id;
	words[fields->ip / sizeof(u64)] = sample->ip;
	words[fields->tid / sizeof(u64)] = two_words(sample->pid, sample->tid);
	words[fields->time / sizeof(u64)] = sample->time;
	words[fields->addr / sizeof(u64)] = sample->addr;
	words[fields->stream_id / sizeof(u64)] = sample->stream_id;
	words[fields->cpu / sizeof(u64)] = two_words(sample->cpu, 0);
	words[fields->period / sizeof(u64)] = sample->period;
	/* The first word stands for the header, and took the fields that are absent. */
	strbuf__add(out, words + 1, fields->size - sizeof(struct record_header));
}

void sample__encode(const struct sample_layout *layout, const struct sample *sample,
		    struct strbuf *out)
{
	size_t start = record__begin(out, PERF_RECORD_SAMPLE, sample->misc);

	add_fixed_fields(&layout->sample, sample, out);
	if (layout->sample_type & PERF_SAMPLE_CALLCHAIN) {
		strbuf__add_u64(out, sample->callchain_length);
		strbuf__add(out, sample->callchain, sample->callchain_length * sizeof(u64));
	}
	record__end(out, start);
}

void sample_layout__add_trailer(const struct sample_layout *layout, const struct sample *sample,
				struct strbuf *out)
{
	add_fixed_fields(&layout->trailer, sample, out);
}
