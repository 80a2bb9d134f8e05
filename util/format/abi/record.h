/* The records of a ring or a file, other than samples: their types, decoding and encoding. */
#pragma once

#include "base/build-id.h"
#include "base/cursor.h"
#include "format/abi/attr.h"

/* The kernel's types up to 21 are PERF_RECORD_*. */
enum record_type {
	RECORD_AUX_OUTPUT_HW_ID = 21,
	RECORD_CALLCHAIN_DEFERRED = 22,
	RECORD_FIRST_USER_TYPE = 64,
	RECORD_ATTR = 64,
	RECORD_EVENT_TYPE,
	RECORD_TRACING_DATA,
	RECORD_BUILD_ID,
	RECORD_FINISHED_ROUND,
	RECORD_ID_INDEX,
	RECORD_AUXTRACE_INFO,
	RECORD_AUXTRACE,
	RECORD_AUXTRACE_ERROR,
	RECORD_THREAD_MAP,
	RECORD_CPU_MAP,
	RECORD_STAT_CONFIG,
	RECORD_STAT,
	RECORD_STAT_ROUND,
	RECORD_EVENT_UPDATE,
	RECORD_TIME_CONV,
	RECORD_FEATURE,
	RECORD_COMPRESSED,
	RECORD_FINISHED_INIT,
	RECORD_COMPRESSED2,
	RECORD_BPF_METADATA,
	RECORD_SCHEDSTAT_CPU,
	RECORD_SCHEDSTAT_DOMAIN,
	/* An unknown type below this is skipped. One above it can only be damage. */
	RECORD_TYPE_LIMIT = 128,
	/* These pass between the recorder's stages, and no file gets one. */
	RECORD_FIRST_MARK = RECORD_TYPE_LIMIT - 3,
	RECORD_RUNTIME_NOTE = RECORD_FIRST_MARK,
	RECORD_TICKS_MARK,
	RECORD_WAIT_MARK,
};

/* Each of the recorder's marks has its time there. */
#define MARK_TIME_OFFSET 16

#define RECORD_MAX_SIZE 65535
/* The sample_max_stack of an event whose chains were unwound while recording; no kernel walks so
 * far. */
#define UNWOUND_MAX_STACK 65535
#define MISC_BUILD_ID_SIZE (1 << 15)
/* In a sample of offcpu-time: the thread could have run. A switch record has the same bit. */
#define MISC_WAIT_RUNNABLE (1 << 14)
/* Likewise: it is not known whether the thread could have run. */
#define MISC_WAIT_UNKNOWN (1 << 13)
/* In a LOST_SAMPLES record: the periods of those samples have been added to others. */
#define MISC_LOSS_MADE_UP (1 << 14)
/* In an MMAP2 record's flags: it was mapped at some time from now until a record repeats it. */
#define MAPPING_IN_DOUBT (1U << 25)
/* Likewise, of anonymous code: the recorder saw that it is a file's, moved, or that it is not. */
#define MAPPING_IS_MOVED_TEXT (1U << 24)
#define MAPPING_IS_NEW_CODE (1U << 23)
/* All the bits of those flags that are ours. */
#define MAPPING_MARKS (MAPPING_IN_DOUBT | MAPPING_IS_MOVED_TEXT | MAPPING_IS_NEW_CODE)
#define EVENT_UPDATE_NAME 2
#define KSYMBOL_UNREGISTER 1

struct record_header {
	u32 type;
	u16 misc;
	u16 size; /* of the whole record */
} __unaligned;

/* "MMAP2", or NULL for a type that we do not know. */
const char *record_type__name(u32 type);

static inline u8 record__cpumode(const struct record_header *record)
{
	return record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

/* Over what follows the header. */
static inline struct cursor record__body(const struct record_header *record)
{
	return cursor__over(record + 1, record->size - sizeof(*record), false);
}

/* For trusted runs of whole records, such as a ring's. Returns NULL at @end. */
static inline const struct record_header *record__next(const char **position, const char *end)
{
	const struct record_header *record = (const struct record_header *)*position;

	if (*position >= end)
		return NULL;
	*position += record->size;
	return record;
}

/* Likewise for those of a strbuf, from the offset @start on. It must not grow meanwhile. */
#define records__for_each(record_, records, start)                                                 \
	for (const struct record_header *record_ = (const void *)(strbuf__str(records) + (start)); \
	     (const char *)record_ < strbuf__str(records) + (records)->len;                        \
	     record_ = (const void *)((const char *)record_ + record_->size))

/* Strings in the decoded forms point into the record. */

struct mmap_record {
	s32 pid, tid;
	u64 start, length, file_offset;
	u32 major, minor;
	u64 inode, inode_generation;
	struct build_id build_id; /* replaces the four fields above */
	u32 protection, flags;
	const char *path;
};

struct comm_record {
	s32 pid, tid;
	const char *name;
	bool is_exec;
};

/* FORK and EXIT. */
struct task_record {
	s32 pid, parent_pid, tid, parent_tid;
	u64 time;
};

struct ksymbol_record {
	u64 start;
	u32 length;
	u16 type, flags;
	const char *name;
};

/*
 * Text about a process: lines of a JIT's map, which hold from the record's time on, or the
 * arguments of the program that it runs then. It travels as a BPF_EVENT of the unknown type, which
 * other tools pass over.
 */
struct lines_record {
	s32 pid;
	const char *lines;
};

#define MOST_JIT_NAME_BYTES 60000
/* Each argument is a line that starts with one of these. */
#define ARGUMENT_IS_INPUT_FILE 'f'
#define ARGUMENT_IS_OTHER '-'

/* CALLCHAIN_DEFERRED: the user half of the chains of the samples that carry this cookie. */
struct deferred_chain {
	u64 cookie;
	u64 length;
	const unaligned_u64 *addresses;
};

/* A BUILD_ID record, or an entry of the build-id feature. */
struct build_id_record {
	s32 pid;
	u8 cpumode;
	struct build_id build_id;
	const char *path;
};

/* Each returns false if the record is too short for its type. */
bool record__decode_mmap(const struct record_header *record, struct mmap_record *mmap);
bool record__decode_comm(const struct record_header *record, struct comm_record *comm);
bool record__decode_task(const struct record_header *record, struct task_record *task);
bool record__decode_ksymbol(const struct record_header *record, struct ksymbol_record *ksymbol);
/* Also false for any other BPF_EVENT. */
bool record__decode_jit_names(const struct record_header *record, struct lines_record *names);
bool record__decode_arguments(const struct record_header *record, struct lines_record *arguments);
bool record__decode_deferred_chain(const struct record_header *record,
				   struct deferred_chain *chain);
/* Reads the header too, and moves past the entry. */
bool record__decode_build_id(struct cursor *entries, struct build_id_record *entry);
/* The count in a LOST or LOST_SAMPLES record. */
u64 record__lost_count(const struct record_header *record);

/* Appends a header and returns its position for record__end(), which sets its size. */
size_t record__begin(struct strbuf *out, u32 type, u16 misc);
void record__end(struct strbuf *out, size_t start);
/* Appends the text, its NUL and zeroes up to a multiple of @alignment. */
void record__add_string(struct strbuf *out, const char *text, size_t alignment);
void record__add_empty(struct strbuf *out, u32 type);

/* These append a header and a body. The caller adds the sample id and calls record__end(). */
size_t record__begin_mmap(struct strbuf *out, u32 type, u16 misc, const struct mmap_record *mmap);
size_t record__begin_comm(struct strbuf *out, const struct comm_record *comm);
size_t record__begin_task(struct strbuf *out, u32 type, u16 misc, const struct task_record *task);
/* These append a whole record. */
void record__add_jit_names(struct strbuf *out, s32 pid, const char *lines, size_t length,
			   const struct strbuf *sample_id);
void record__add_arguments(struct strbuf *out, s32 pid, const char *lines,
			   const struct strbuf *sample_id);
/* @type is RECORD_BUILD_ID in a stream and 0 in the feature. */
void record__add_build_id(struct strbuf *out, u32 type, const struct build_id_record *entry);
