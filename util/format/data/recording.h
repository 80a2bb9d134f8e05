/* What a recording says about itself, apart from its records: its events and features. */
#pragma once

#include "base/error.h"
#include "base/mapping.h"
#include "format/data/features.h"

struct recording {
	struct evlist evlist;
	struct feature_set features;
	struct tep_handle *tracing; /* the tracepoints' formats, or NULL */
	struct file_section data;   /* as the header gives it; zero in pipe mode */
	unsigned int version;	    /* 0 for the oldest magic, else 1 */
	bool is_pipe;
	bool is_sysprof;	   /* a stream of the Lua profiler, which has no records */
	bool swap;		   /* it was made on a machine of the other byte order */
	bool unfinished;	   /* the recorder died, or is still at work */
	bool has_parts;		   /* it heads a --threads folder */
	bool lost_features;	   /* the header promises features that the file does not hold */
	bool is_followed;	   /* by another recording in the same file */
	u64 nr_ids, feature_bytes; /* counted against their limits */
};

/* Reads the first 16 bytes, which tell a recording from other files, and its mode. */
struct error *recording__read_magic(struct recording *recording, const void *bytes, size_t size)
	__must_check;
/* Reads the header, attrs and features of a recording in file mode. */
struct error *recording__read_header(struct recording *recording, const struct mapping *file)
	__must_check;
/* Takes in one of the tool's own records, through which pipe mode says the same. */
struct error *recording__absorb(struct recording *recording, const struct record_header *record)
	__must_check;
/* Gives the events their names, groups and tracepoint formats; again when more has arrived. */
void recording__complete_events(struct recording *recording);
/* Whether some tracepoint has no usable format. */
bool recording__lacks_formats(const struct recording *recording);
void recording__free(struct recording *recording);
