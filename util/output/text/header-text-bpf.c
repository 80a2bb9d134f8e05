#include "output/text/header-text-bpf.h"

#include "base/text.h"
#include "base/vec.h"

/* Offsets in the kernel's struct bpf_prog_info, whose pointers are stored as offsets. */
enum {
	INFO_ID = 4,
	INFO_NAME = 64,
	INFO_NR_FUNCTIONS = 104,
	INFO_ADDRESSES = 112,
	INFO_SIZES = 120,
	INFO_TYPES_ID = 128,
	INFO_FUNCTION_RECORD_SIZE = 132,
	INFO_FUNCTION_RECORDS = 136,
	INFO_TAGS = 184,
};

#define NAME_SIZE 16
#define TAG_SIZE 8
#define KIND_FUNCTION 12
#define MAX_TYPE_SETS 4096 /* as each program searches them */
#define MAX_NAME 512	   /* the kernel's limit */

/* One BTF blob. */
struct type_set {
	u32 id;
	struct cursor strings;
	u32_vec function_names; /* by type, as offsets in @strings; 0 for other kinds */
};
typedef VEC(struct type_set) type_sets;

static struct cursor from(struct cursor whole, u64 offset)
{
	cursor__take(&whole, offset);
	return whole;
}

static u32 u32_at(struct cursor whole, u64 offset)
{
	whole = from(whole, offset);
	return cursor__u32(&whole);
}

static u64 u64_at(struct cursor whole, u64 offset)
{
	whole = from(whole, offset);
	return cursor__u64(&whole);
}

static struct cursor take_part(struct cursor *whole, u64 size)
{
	const void *start = cursor__take(whole, size);

	return start ? cursor__over(start, size, whole->swap) : *whole;
}

static void find_function_names(struct cursor types, u32_vec *names)
{
	/* The bytes that follow a type of each kind: once, and for each of its members. */
	static const struct {
		u8 fixed, each;
	} tails[32] = { [1] = { 4, 0 },	 [3] = { 12, 0 }, [4] = { 0, 12 }, [5] = { 0, 12 },
			[6] = { 0, 8 },	 [13] = { 0, 8 }, [14] = { 4, 0 }, [15] = { 0, 12 },
			[17] = { 4, 0 }, [19] = { 0, 12 } };

	vec_push(names, 0); /* void */
	while (cursor__left(&types)) {
		u32 name = cursor__u32(&types);
		u32 info = cursor__u32(&types);
		u32 kind = info >> 24 & 0x1f;

		cursor__take(&types, sizeof(u32) + tails[kind].fixed +
					     (u64)tails[kind].each * (info & 0xffff));
		vec_push(names, kind == KIND_FUNCTION ? name : 0);
	}
}

static void read_type_sets(struct cursor payload, type_sets *sets)
{
	for (u32 left = cursor__u32(&payload); left && cursor__left(&payload); left--) {
		struct type_set set = { .id = cursor__u32(&payload) };
		struct cursor blob = take_part(&payload, cursor__u32(&payload));
		struct cursor header = from(blob, sizeof(u32));
		struct cursor body = from(blob, cursor__u32(&header));
		struct cursor types = from(body, cursor__u32(&header));

		if (sets->len == MAX_TYPE_SETS)
			return;
		find_function_names(take_part(&types, cursor__u32(&header)), &set.function_names);
		set.strings = from(body, cursor__u32(&header));
		vec_push(sets, set);
	}
}

static const struct type_set *find_type_set(const type_sets *sets, u32 id)
{
	vec_for_each(set, sets) {
		if (set->id == id)
			return set;
	}
	return NULL;
}

static void add_name(struct strbuf *out, struct cursor text, size_t limit)
{
	size_t left = MIN(cursor__left(&text), limit);

	if (!left || !*text.next)
		return;
	strbuf__add_char(out, '_');
	text_add_printable(out, (const char *)text.next, strnlen((const char *)text.next, left));
}

/* Named as in kallsyms. Without types, only a program's first function has a name. */
static void add_function(struct strbuf *out, struct cursor info, struct cursor arrays,
			 const struct type_set *set, u64 index)
{
	struct cursor tag = from(from(arrays, u64_at(info, INFO_TAGS)), index * TAG_SIZE);
	struct cursor record = from(from(arrays, u64_at(info, INFO_FUNCTION_RECORDS)),
				    index * u32_at(info, INFO_FUNCTION_RECORD_SIZE));
	u32 type = u32_at(record, sizeof(u32));

	strbuf__add_str(out, "bpf_prog_");
	for (size_t i = 0; i < TAG_SIZE; i++)
		strbuf__addf(out, "%02x", cursor__u8(&tag));
	if (set && type < set->function_names.len && set->function_names.items[type])
		add_name(out, from(set->strings, set->function_names.items[type]), MAX_NAME);
	else if (index == 0)
		add_name(out, from(info, INFO_NAME), NAME_SIZE);
	else
		strbuf__add_str(out, "_F");
}

static void add_program(struct strbuf *out, struct cursor info, struct cursor arrays,
			const type_sets *sets)
{
	const struct type_set *set = find_type_set(sets, u32_at(info, INFO_TYPES_ID));
	struct cursor addresses = from(arrays, u64_at(info, INFO_ADDRESSES));
	struct cursor sizes = from(arrays, u64_at(info, INFO_SIZES));
	u32 count = MIN(u32_at(info, INFO_NR_FUNCTIONS), cursor__left(&addresses) / sizeof(u64));

	strbuf__addf(out, "# bpf_prog_info %u:%c", u32_at(info, INFO_ID), count == 1 ? ' ' : '\n');
	for (u32 i = 0; i < count; i++) {
		if (count > 1)
			strbuf__addf(out, "# \tsub_prog %u: ", i);
		add_function(out, info, arrays, set, i);
		strbuf__addf(out, " addr 0x%llx size %u\n", cursor__u64(&addresses),
			     cursor__u32(&sizes));
	}
}

void header_text__bpf_programs(struct strbuf *out, const struct feature_set *features)
{
	struct cursor payload = features__cursor(features, FEATURE_BPF_PROG_INFO);
	type_sets sets = { 0 };

	read_type_sets(features__cursor(features, FEATURE_BPF_BTF), &sets);
	for (u32 left = cursor__u32(&payload); left; left--) {
		u32 info_size = cursor__u32(&payload);
		u32 arrays_size = cursor__u32(&payload);
		struct cursor info, arrays;

		cursor__u64(&payload); /* which arrays are there */
		info = take_part(&payload, info_size);
		arrays = take_part(&payload, arrays_size);
		if (payload.failed)
			break;
		add_program(out, info, arrays, &sets);
	}
	vec_for_each(set, &sets)
		vec_free(&set->function_names);
	vec_free(&sets);
}

void header_text__bpf_types(struct strbuf *out, const struct feature_set *features)
{
	struct cursor payload = features__cursor(features, FEATURE_BPF_BTF);

	for (u32 left = cursor__u32(&payload); left && cursor__left(&payload); left--) {
		strbuf__addf(out, "# btf info of id %u\n", cursor__u32(&payload));
		cursor__take(&payload, cursor__u32(&payload));
	}
}
