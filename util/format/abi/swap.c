#include "format/abi/swap.h"

/*
 * The leading numbers of each record type: a digit swaps that many bytes and '-' skips one. What
 * follows '*' repeats to the end.
 */
static const char *const body_shapes[RECORD_TYPE_LIMIT] = {
	[PERF_RECORD_MMAP] = "44888",
	[PERF_RECORD_LOST] = "88",
	[PERF_RECORD_COMM] = "44",
	[PERF_RECORD_EXIT] = "44448",
	[PERF_RECORD_THROTTLE] = "888",
	[PERF_RECORD_UNTHROTTLE] = "888",
	[PERF_RECORD_FORK] = "44448",
	[PERF_RECORD_READ] = "44*8",
	[PERF_RECORD_MMAP2] = "44888448844",
	[PERF_RECORD_AUX] = "888",
	[PERF_RECORD_ITRACE_START] = "44",
	[PERF_RECORD_LOST_SAMPLES] = "8",
	[PERF_RECORD_SWITCH_CPU_WIDE] = "44",
	[PERF_RECORD_NAMESPACES] = "44*8",
	[PERF_RECORD_KSYMBOL] = "8422",
	[PERF_RECORD_BPF_EVENT] = "224",
	[PERF_RECORD_CGROUP] = "8",
	[PERF_RECORD_TEXT_POKE] = "822",
	[RECORD_AUX_OUTPUT_HW_ID] = "8",
	[RECORD_CALLCHAIN_DEFERRED] = "*8",
	[RECORD_EVENT_TYPE] = "8",
	[RECORD_TRACING_DATA] = "4",
	[RECORD_BUILD_ID] = "4",
	[RECORD_ID_INDEX] = "*8",
	[RECORD_AUXTRACE_INFO] = "44*8",
	[RECORD_AUXTRACE] = "8884444",
	[RECORD_AUXTRACE_ERROR] = "44444488",
	[RECORD_THREAD_MAP] = "8*8----------------",
	[RECORD_CPU_MAP] = "*2",
	[RECORD_STAT_CONFIG] = "*8",
	[RECORD_STAT] = "844888",
	[RECORD_STAT_ROUND] = "88",
	[RECORD_EVENT_UPDATE] = "88",
	[RECORD_TIME_CONV] = "88888",
	[RECORD_FEATURE] = "8",
	[RECORD_COMPRESSED2] = "8",
};
static const char mmap_with_build_id_shape[] = "44888------------------------44";

/*
 * Converts a word of C bit fields, which the other byte order lays out from the other end. Fields
 * after the @count given ones are one bit wide.
 */
static u64 swap_bitfields(u64 word, const u8 *widths, size_t count)
{
	const bool host_is_little = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
	u64 foreign = __builtin_bswap64(word);
	u64 native = 0;

	for (unsigned int low = 0, field = 0, width; low < 64; low += width, field++) {
		unsigned int high;

		width = field < count ? widths[field] : 1;
		high = 64 - low - width;
		native |= (foreign >> (host_is_little ? high : low) & ((1ULL << width) - 1))
			  << (host_is_little ? low : high);
	}
	return native;
}

/* Swaps the next number and returns its value. */
static u64 swap_next(struct cursor *cursor, size_t size)
{
	u8 *bytes = (u8 *)cursor__take(cursor, size);

	if (!bytes)
		return 0;
	for (size_t i = 0; i < size / 2; i++) {
		u8 first = bytes[i];

		bytes[i] = bytes[size - 1 - i];
		bytes[size - 1 - i] = first;
	}
	if (size == sizeof(u64))
		return load_u64(bytes);
	return size == sizeof(u32) ? load_u32(bytes) : 0;
}

static void swap_next_flags(struct cursor *cursor, const u8 *widths, size_t count)
{
	unaligned_u64 *flags = (unaligned_u64 *)cursor__take(cursor, sizeof(u64));

	if (flags)
		*flags = swap_bitfields(*flags, widths, count);
}

static void swap_words(struct cursor *cursor, u64 count)
{
	while (count-- && !cursor->failed)
		swap_next(cursor, sizeof(u64));
}

static void swap_shape(struct cursor *cursor, const char *shape)
{
	const char *repeated = strchr(shape, '*');

	while (*shape && !cursor->failed) {
		if (*shape != '*')
			swap_next(cursor, *shape == '-' ? 1 : (size_t)(*shape - '0'));
		if (!*++shape && repeated)
			shape = repeated;
	}
}

static void swap_fixed_fields(struct cursor *cursor, const struct fixed_fields *fields)
{
	for (size_t offset = sizeof(struct record_header); offset < fields->size;
	     offset += sizeof(u64))
		swap_shape(cursor, offset == fields->tid || offset == fields->cpu ? "44" : "8");
}

static void swap_counts(struct cursor *cursor, u64 format)
{
	u64 first = swap_next(cursor, sizeof(u64));
	u64 extras = !!(format & PERF_FORMAT_ID) + !!(format & PERF_FORMAT_LOST);

	swap_words(cursor, !!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) +
				   !!(format & PERF_FORMAT_TOTAL_TIME_RUNNING));
	swap_words(cursor, format & PERF_FORMAT_GROUP ? first * (1 + extras) : extras);
}

static void swap_branches(struct cursor *cursor, u64 branch_type)
{
	static const u8 flag_widths[] = { 1, 1, 1, 1, 16, 4, 2, 4, 3 };
	u64 count = swap_next(cursor, sizeof(u64));

	swap_words(cursor, !!(branch_type & PERF_SAMPLE_BRANCH_HW_INDEX));
	for (u64 i = 0; i < count && !cursor->failed; i++) {
		swap_words(cursor, 2);
		swap_next_flags(cursor, flag_widths, ARRAY_SIZE(flag_widths));
	}
	if (branch_type & PERF_SAMPLE_BRANCH_COUNTERS)
		swap_words(cursor, count);
}

/* Raw data and the stack copy keep the recording machine's byte order. */
static void swap_sample(struct cursor *cursor, const struct sample_layout *layout)
{
	u64 type = layout->sample_type;

	swap_fixed_fields(cursor, &layout->sample);
	if (type & PERF_SAMPLE_READ)
		swap_counts(cursor, layout->read_format);
	if (type & PERF_SAMPLE_CALLCHAIN)
		swap_words(cursor, swap_next(cursor, sizeof(u64)));
	if (type & PERF_SAMPLE_RAW)
		cursor__take(cursor, swap_next(cursor, sizeof(u32)));
	if (type & PERF_SAMPLE_BRANCH_STACK)
		swap_branches(cursor, layout->branch_sample_type);
	if (type & PERF_SAMPLE_REGS_USER && swap_next(cursor, sizeof(u64)))
		swap_words(cursor, (u64)__builtin_popcountll(layout->user_regs_mask));
	if (type & PERF_SAMPLE_STACK_USER)
		cursor__take(cursor, swap_next(cursor, sizeof(u64)));
	swap_shape(cursor, "*8");
}

void record__swap_header(struct record_header *record)
{
	struct cursor cursor = cursor__over(record, sizeof(*record), false);

	swap_shape(&cursor, "422");
}

void record__swap_body(struct record_header *record, const struct sample_layout *layout)
{
	struct cursor body = record__body(record);
	const char *shape = record->type < RECORD_TYPE_LIMIT ? body_shapes[record->type] : NULL;

	if (layout && record->type == PERF_RECORD_SAMPLE) {
		swap_sample(&body, layout);
		return;
	}
	if (layout && record->size >= layout->trailer.size) {
		size_t size = layout->trailer.size - sizeof(*record);
		struct cursor trailer = cursor__over(body.end - size, size, false);

		body.end -= size;
		swap_fixed_fields(&trailer, &layout->trailer);
	}
	if (record->type == PERF_RECORD_MMAP2 && record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		shape = mmap_with_build_id_shape;
	if (shape)
		swap_shape(&body, shape);
}

void attr__load(struct perf_event_attr *attr, const void *bytes, size_t size, bool swap)
{
	/* Every flag is one bit wide but precise_ip. */
	static const u8 flag_widths[] = { 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2 };
	struct cursor cursor = cursor__over(attr, sizeof(*attr), false);

	memset(attr, 0, sizeof(*attr));
	memcpy(attr, bytes, MIN(size, sizeof(*attr)));
	if (!swap)
		return;
	swap_shape(&cursor, "448888");
	swap_next_flags(&cursor, flag_widths, ARRAY_SIZE(flag_widths));
	swap_shape(&cursor, "4488884484224488");
}
