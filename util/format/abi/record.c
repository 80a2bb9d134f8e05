#include "format/abi/record.h"

#include <sys/mman.h>

#define BUILD_ID_FIELD_SIZE 24
#define BUILD_ID_PATH_ALIGNMENT 64
/* So that an entry still fits in a record when it is padded again. */
#define LONGEST_BUILD_ID_PATH (RECORD_MAX_SIZE - 2 * BUILD_ID_PATH_ALIGNMENT)

const char *record_type__name(u32 type)
{
	static const char *const kernel_names[] = {
		NULL,
		"MMAP",
		"LOST",
		"COMM",
		"EXIT",
		"THROTTLE",
		"UNTHROTTLE",
		"FORK",
		"READ",
		"SAMPLE",
		"MMAP2",
		"AUX",
		"ITRACE_START",
		"LOST_SAMPLES",
		"SWITCH",
		"SWITCH_CPU_WIDE",
		"NAMESPACES",
		"KSYMBOL",
		"BPF_EVENT",
		"CGROUP",
		"TEXT_POKE",
		"AUX_OUTPUT_HW_ID",
		"CALLCHAIN_DEFERRED",
	};
	static const char *const user_names[] = {
		"ATTR",		  "EVENT_TYPE",	   "TRACING_DATA",     "BUILD_ID",
		"FINISHED_ROUND", "ID_INDEX",	   "AUXTRACE_INFO",    "AUXTRACE",
		"AUXTRACE_ERROR", "THREAD_MAP",	   "CPU_MAP",	       "STAT_CONFIG",
		"STAT",		  "STAT_ROUND",	   "EVENT_UPDATE",     "TIME_CONV",
		"FEATURE",	  "COMPRESSED",	   "FINISHED_INIT",    "COMPRESSED2",
		"BPF_METADATA",	  "SCHEDSTAT_CPU", "SCHEDSTAT_DOMAIN",
	};
	u32 user_index = type - RECORD_FIRST_USER_TYPE;

	if (type < ARRAY_SIZE(kernel_names))
		return kernel_names[type];
	return user_index < ARRAY_SIZE(user_names) ? user_names[user_index] : NULL;
}

static void decode_file_identity(struct cursor *body, u16 misc, struct mmap_record *mmap)
{
	if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		const u8 *field = cursor__take(body, BUILD_ID_FIELD_SIZE);

		if (field)
			mmap->build_id = build_id__from(field + 4, field[0]);
		return;
	}
	mmap->major = cursor__u32(body);
	mmap->minor = cursor__u32(body);
	mmap->inode = cursor__u64(body);
	mmap->inode_generation = cursor__u64(body);
}

bool record__decode_mmap(const struct record_header *record, struct mmap_record *mmap)
{
	struct cursor body = record__body(record);

	memset(mmap, 0, sizeof(*mmap));
	mmap->pid = (s32)cursor__u32(&body);
	mmap->tid = (s32)cursor__u32(&body);
	mmap->start = cursor__u64(&body);
	mmap->length = cursor__u64(&body);
	mmap->file_offset = cursor__u64(&body);
	if (record->type == PERF_RECORD_MMAP2) {
		decode_file_identity(&body, record->misc, mmap);
		mmap->protection = cursor__u32(&body);
		mmap->flags = cursor__u32(&body);
		/* The first tools to write this record had the path's first bytes here. */
		if (mmap->protection > UINT8_MAX)
			mmap->flags &= ~MAPPING_MARKS;
	} else if (!(record->misc & PERF_RECORD_MISC_MMAP_DATA)) {
		mmap->protection = PROT_EXEC;
	}
	mmap->path = cursor__cstring(&body);
	return !body.failed;
}

bool record__decode_comm(const struct record_header *record, struct comm_record *comm)
{
	struct cursor body = record__body(record);

	comm->pid = (s32)cursor__u32(&body);
	comm->tid = (s32)cursor__u32(&body);
	comm->name = cursor__cstring(&body);
	comm->is_exec = record->misc & PERF_RECORD_MISC_COMM_EXEC;
	return !body.failed;
}

bool record__decode_task(const struct record_header *record, struct task_record *task)
{
	struct cursor body = record__body(record);

	task->pid = (s32)cursor__u32(&body);
	task->parent_pid = (s32)cursor__u32(&body);
	task->tid = (s32)cursor__u32(&body);
	task->parent_tid = (s32)cursor__u32(&body);
	task->time = cursor__u64(&body);
	return !body.failed;
}

bool record__decode_ksymbol(const struct record_header *record, struct ksymbol_record *ksymbol)
{
	struct cursor body = record__body(record);

	ksymbol->start = cursor__u64(&body);
	ksymbol->length = cursor__u32(&body);
	ksymbol->type = cursor__u16(&body);
	ksymbol->flags = cursor__u16(&body);
	ksymbol->name = cursor__cstring(&body);
	return !body.failed;
}

/* They stand in the place of a BPF program's tag. */
#define JIT_NAMES_TAG "JITNAMES"
#define ARGUMENTS_TAG "ARGUMENT"

static bool decode_lines(const struct record_header *record, const char *wanted_tag,
			 struct lines_record *text)
{
	struct cursor body = record__body(record);
	u16 type = cursor__u16(&body), sample_id_size = cursor__u16(&body);
	const void *tag;

	text->pid = (s32)cursor__u32(&body);
	tag = cursor__take(&body, strlen(wanted_tag));
	cursor__take(&body, sample_id_size);
	text->lines = cursor__cstring(&body);
	return record->type == PERF_RECORD_BPF_EVENT && !body.failed &&
	       type == PERF_BPF_EVENT_UNKNOWN && memcmp(tag, wanted_tag, strlen(wanted_tag)) == 0;
}

bool record__decode_jit_names(const struct record_header *record, struct lines_record *names)
{
	return decode_lines(record, JIT_NAMES_TAG, names);
}

bool record__decode_arguments(const struct record_header *record, struct lines_record *arguments)
{
	return decode_lines(record, ARGUMENTS_TAG, arguments);
}

bool record__decode_deferred_chain(const struct record_header *record, struct deferred_chain *chain)
{
	struct cursor body = record__body(record);

	chain->cookie = cursor__u64(&body);
	chain->length = cursor__u64(&body);
	chain->addresses = cursor__take_array(&body, chain->length, sizeof(u64));
	return !body.failed;
}

bool record__decode_build_id(struct cursor *entries, struct build_id_record *entry)
{
	struct cursor body;
	const u8 *bytes;
	size_t body_size;
	u16 misc;

	cursor__u32(entries);
	misc = cursor__u16(entries);
	body_size = cursor__u16(entries) - sizeof(struct record_header);
	bytes = cursor__take(entries, body_size);
	if (!bytes)
		return false;
	body = cursor__over(bytes, body_size, entries->swap);
	entry->cpumode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
	entry->pid = (s32)cursor__u32(&body);
	bytes = cursor__take(&body, BUILD_ID_FIELD_SIZE);
	entry->path = cursor__cstring(&body);
	if (!bytes || body.failed || strlen(entry->path) > LONGEST_BUILD_ID_PATH)
		return false;
	entry->build_id =
		build_id__from(bytes, misc & MISC_BUILD_ID_SIZE ? bytes[BUILD_ID_MOST_BYTES] :
								  BUILD_ID_MOST_BYTES);
	return true;
}

u64 record__lost_count(const struct record_header *record)
{
	struct cursor body = record__body(record);

	if (record->type == PERF_RECORD_LOST)
		cursor__u64(&body); /* the event's id */
	return cursor__u64(&body);
}

size_t record__begin(struct strbuf *out, u32 type, u16 misc)
{
	struct record_header header = { type, misc, 0 };

	strbuf__add(out, &header, sizeof(header));
	return out->len - sizeof(header);
}

void record__end(struct strbuf *out, size_t start)
{
	((struct record_header *)(out->data + start))->size = (u16)(out->len - start);
}

void record__add_string(struct strbuf *out, const char *text, size_t alignment)
{
	size_t length = strlen(text);

	strbuf__add(out, text, length);
	strbuf__fill(out, '\0', ALIGN_UP(length + 1, alignment) - length);
}

void record__add_empty(struct strbuf *out, u32 type)
{
	record__end(out, record__begin(out, type, 0));
}

size_t record__begin_mmap(struct strbuf *out, u32 type, u16 misc, const struct mmap_record *mmap)
{
	bool with_build_id = type == PERF_RECORD_MMAP2 && mmap->build_id.size;
	size_t start = record__begin(out, type,
				     misc | (with_build_id ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0));

	strbuf__add_u32(out, (u32)mmap->pid);
	strbuf__add_u32(out, (u32)mmap->tid);
	strbuf__add_u64(out, mmap->start);
	strbuf__add_u64(out, mmap->length);
	strbuf__add_u64(out, mmap->file_offset);
	if (with_build_id) {
		strbuf__add(out, (u8[4]){ mmap->build_id.size }, 4);
		strbuf__add(out, mmap->build_id.bytes, BUILD_ID_MOST_BYTES);
	} else if (type == PERF_RECORD_MMAP2) {
		strbuf__add_u32(out, mmap->major);
		strbuf__add_u32(out, mmap->minor);
		strbuf__add_u64(out, mmap->inode);
		strbuf__add_u64(out, mmap->inode_generation);
	}
	if (type == PERF_RECORD_MMAP2) {
		strbuf__add_u32(out, mmap->protection);
		strbuf__add_u32(out, mmap->flags);
	}
	record__add_string(out, mmap->path, 8);
	return start;
}

size_t record__begin_comm(struct strbuf *out, const struct comm_record *comm)
{
	size_t start = record__begin(out, PERF_RECORD_COMM,
				     comm->is_exec ? PERF_RECORD_MISC_COMM_EXEC : 0);

	strbuf__add_u32(out, (u32)comm->pid);
	strbuf__add_u32(out, (u32)comm->tid);
	record__add_string(out, comm->name, 8);
	return start;
}

size_t record__begin_task(struct strbuf *out, u32 type, u16 misc, const struct task_record *task)
{
	size_t start = record__begin(out, type, misc);

	strbuf__add_u32(out, (u32)task->pid);
	strbuf__add_u32(out, (u32)task->parent_pid);
	strbuf__add_u32(out, (u32)task->tid);
	strbuf__add_u32(out, (u32)task->parent_tid);
	strbuf__add_u64(out, task->time);
	return start;
}

/* perf 6.1 looks for the sample id at the record's end, and perf 7 after the tag. */
static void add_lines(struct strbuf *out, const char *tag, s32 pid, const char *lines,
		      size_t length, const struct strbuf *sample_id)
{
	size_t start = record__begin(out, PERF_RECORD_BPF_EVENT, PERF_RECORD_MISC_USER);
	const u16 type_and_flags[] = { PERF_BPF_EVENT_UNKNOWN, (u16)sample_id->len };

	strbuf__add(out, type_and_flags, sizeof(type_and_flags));
	strbuf__add_u32(out, (u32)pid);
	strbuf__add_str(out, tag);
	strbuf__add(out, sample_id->data, sample_id->len);
	strbuf__add(out, lines, length);
	strbuf__fill(out, '\0', ALIGN_UP(length + 1, sizeof(u64)) - length);
	strbuf__add(out, sample_id->data, sample_id->len);
	record__end(out, start);
}

void record__add_jit_names(struct strbuf *out, s32 pid, const char *lines, size_t length,
			   const struct strbuf *sample_id)
{
	add_lines(out, JIT_NAMES_TAG, pid, lines, length, sample_id);
}

void record__add_arguments(struct strbuf *out, s32 pid, const char *lines,
			   const struct strbuf *sample_id)
{
	add_lines(out, ARGUMENTS_TAG, pid, lines, strlen(lines), sample_id);
}

void record__add_build_id(struct strbuf *out, u32 type, const struct build_id_record *entry)
{
	size_t start = record__begin(out, type, entry->cpumode | MISC_BUILD_ID_SIZE);

	strbuf__add_u32(out, (u32)entry->pid);
	strbuf__add(out, entry->build_id.bytes, BUILD_ID_MOST_BYTES);
	strbuf__add(out, (u8[4]){ entry->build_id.size }, 4);
	record__add_string(out, entry->path, BUILD_ID_PATH_ALIGNMENT);
	/* perf 7 refuses a stream with a record that is not whole words. */
	if (type == RECORD_BUILD_ID)
		strbuf__fill(out, '\0', -(out->len - start) % sizeof(u64));
	record__end(out, start);
}
