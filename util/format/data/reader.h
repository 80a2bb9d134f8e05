/*
 * Reads the records of a perf.data file, a pipe or a --threads folder, in file order, decompressed
 * and in native byte order. Damage ends the records early and is described in @damage.
 */
#pragma once

#include <sys/stat.h>

#include "format/data/input.h"
#include "format/data/record-source.h"
#include "format/data/recording.h"

struct reader {
	struct record_source source; /* for reader__next() */
	/* Unless NULL: called before a record changes the events or the features. */
	void (*before_change)(struct reader *reader);
	char *name; /* for messages */
	struct recording recording;
	struct stat status;
	u64 nr_records;
	u64 bytes_total;	 /* of records, as far as the file promises; 0 for a pipe */
	u64 trace_bytes_skipped; /* hardware trace payloads */
	struct error *damage;	 /* why the records ended early, or NULL */
	bool keeps_trace;	 /* set it to have the payload of each AUXTRACE record in @trace */
	struct strbuf trace;

	/* Private. */
	int fd;
	VEC(struct mapping) files; /* more than one in a folder */
	size_t current_file;
	u64 bytes_in_earlier_files;
	u64 data_start;
	struct input outer, inner; /* the file, and what its compressed records hold */
	u64 wrapper_offset;
	struct strbuf copy;	/* of a record that had to be changed or kept */
	struct strbuf preamble; /* offsets and records that were read ahead in pipe mode */
	size_t preamble_replayed;
	bool replaying;
	bool direct; /* records can be handed out where they lie in the mapping */
	bool ended;
};

/* @path can be "-". Unless @force, refuses a file that belongs to another ordinary user. */
struct error *reader__open(struct reader *reader, const char *path, bool force) __must_check;
/* A sysprof stream opens too. It gives no records here: its bytes wait in @outer for the Lua
 * runtime.
 */
struct error *reader__refuse_sysprof(const struct reader *reader) __must_check;
/* Safe after a failed open. */
void reader__close(struct reader *reader);

bool reader__next_slowly(struct reader *reader, struct record *record);

/* Each header leads to the next, so nothing else would overlap their cache misses. */
static inline void prefetch_next_headers(const struct record_header *header)
{
	const size_t distance = 3072, largest_plain_record = 2048, records_ahead = 8;

	/* Samples with a copy of the stack are all of one size. */
	if (header->size > largest_plain_record)
		prefetch((const char *)header + records_ahead * header->size);
	for (size_t line = 0; header->size <= largest_plain_record && line < header->size;
	     line += CACHE_LINE)
		prefetch((const char *)header + distance + line);
}

/* Returns false at the end. The tool's own records come too, wrappers before their contents. */
static inline bool reader__next(struct reader *reader, struct record *record)
{
	const struct record_header *header = (const struct record_header *)reader->outer.next;
	size_t available = input__available(&reader->outer);

	if (unlikely(!reader->direct || available < sizeof(*header) || header->size > available ||
		     header->size < sizeof(*header) ||
		     header->type - 1 >= RECORD_FIRST_USER_TYPE - 1))
		return reader__next_slowly(reader, record);
	*record = (struct record){ header, reader->outer.end_offset - available, false };
	prefetch_next_headers(header);
	reader->outer.next += header->size;
	reader->nr_records++;
	return true;
}

/* Whether FINISHED_ROUND records promise anything about the order. */
static inline bool reader__has_rounds(const struct reader *reader)
{
	return reader->files.len <= 1;
}

u64 reader__bytes_read(const struct reader *reader);
/* Says that the records before this offset of the file being read are no longer needed. */
void reader__release_before(struct reader *reader, u64 offset);
/*
 * After the last record: warns of what was damaged or skipped. Returns an error if nothing could be
 * read, or if what was read cannot be trusted.
 */
struct error *reader__conclude(struct reader *reader) __must_check;
