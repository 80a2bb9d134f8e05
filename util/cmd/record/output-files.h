/* The file that a recording goes to, or with --switch-output the series of them. */
#pragma once

#include "cmd/record/sink.h"

/* All zeroes, but for the options, is ready for use. */
struct output_files {
	const struct record_options *options;
	struct waits *waits;	       /* with --off-cpu; they go on from file to file */
	struct live_runtimes runtimes; /* likewise */
	struct sink *current;	       /* NULL while none is open */
	bool is_pipe;
	/* Of the files that are finished. */
	struct sink_totals totals;
	u64 bytes, uncompressed_bytes;

	/* Private. */
	struct sink *next;
	struct kept_symbols symbols;
	char *path;
	u64 opened_ns;
	str_vec finished; /* oldest first */
};

/* The sink of the file that is opened next, for making its first records. */
struct sink *output_files__prepare(struct output_files *files);
struct error *output_files__open(struct output_files *files, struct strbuf *first_records)
	__must_check;
/* Completes the current file, and gives it a name with the time if that was asked for. */
struct error *output_files__finish(struct output_files *files) __must_check;
void output_files__free(struct output_files *files);

/* The monotonic time at which to switch to a new file: 0 if it is full, all ones for never. */
u64 output_files__switch_time(const struct output_files *files);
/* Of all files so far, the current one included. */
u64 output_files__bytes_written(const struct output_files *files);
bool output_files__are_timestamped(const struct output_files *files);
