/* The layout of a perf.data file. Documentation/file-format.md describes what we add to it. */
#pragma once

#include "base/compiler.h"

#define FILE_MAGIC 0x32454c4946524550ULL /* "PERFILE2" */
#define OLDEST_FILE_MAGIC "PERFFILE"
#define PIPE_HEADER_SIZE 16
#define FEATURE_LIMIT 256

/* Limits on what a file may ask of us, far above real use. */
#define MOST_EVENTS 65536
#define MOST_EVENT_IDS (16U << 20)
#define LARGEST_ATTR 4096
#define LARGEST_FEATURE (1U << 30)
#define LARGEST_DECOMPRESSED_RECORD (256U << 20)

struct file_section {
	u64 offset;
	u64 size;
};

struct file_header {
	u64 magic;
	u64 size;
	u64 attr_size; /* of an attr and the section of its ids */
	struct file_section attrs;
	struct file_section data;
	struct file_section event_types; /* obsolete */
	u64 features[FEATURE_LIMIT / 64];
};

/*
 * Between the attrs and the data we write the features known at the start, and this index of them:
 * the magic, a count, and that many entries. It serves when the table after the data is lost.
 */
#define EARLY_FEATURES_MAGIC 0x31594c5241454650ULL /* "PFEARLY1" */

struct early_feature {
	u64 feature;
	struct file_section section;
};
