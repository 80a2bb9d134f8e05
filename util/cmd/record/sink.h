/*
 * Where drained records go. A batch passes these stages, each once:
 *
 *	drain	collector.h		empties the rings, and makes up for what a full one dropped
 *	hold	recorded-binaries.h	opens the files that are mapped, before they are deleted
 *		arguments.h		adds the arguments of new programs
 *		node-maps.h		adds the names of a launched node's new code
 *		python-capture.h	adds Python's frames, as notes
 *		helped.h		adds the samples that the helper has taken
 *		dormant.h		adds what a process that wakes had mapped
 *	mend	resync.h, off-cpu.h	adds what /proc and the clock show
 *		unsampled.h		adds the time of threads that ended unsampled
 *	order	ordering.h		puts the records in time order, across batches
 *	unwind	unwind-records.h	turns copies of the stack into call chains
 *	pair	waits.h			turns switches into waits
 *	name	live-runtimes.h		adds the names of runtimes' frames, and in a piece of JITs'
 *code commit	format/data/writer.h	counts the samples, and appends them to the file
 *
 * The recorder's end_round() runs the first three; mappings are drained and held between rounds
 * too. The sink's rewrite() runs the rest on the thread of the queue. With nothing to unwind or
 * pair, the batch is committed as it is.
 */
#pragma once

#include <pthread.h>

#include "capture/synthesize.h"
#include "cmd/record/batch-queue.h"
#include "cmd/record/ordering.h"
#include "cmd/record/recorded-binaries.h"
#include "cmd/record/unwind-records.h"
#include "cmd/record/waits.h"
#include "format/data/writer.h"

/* Read them after sink__finish(). */
struct sink_totals {
	u64 samples, written_samples;
	u64 lost; /* as LOST records count them */
	u64 throttles;
	u64 first_time, last_time;
};

struct sink {
	const struct record_options *options;
	struct feature_set features;	/* the caller may add to them before sink__open() */
	struct waits *waits;		/* likewise, with --off-cpu; it is not owned */
	struct live_runtimes *runtimes; /* likewise, and always */
	struct kept_symbols *symbols;	/* likewise, if more files follow */
	bool no_build_ids;		/* likewise */
	bool keep_old;	    /* a previous file becomes PATH.old; true unless the caller clears it */
	bool checks_stacks; /* sink__finish() reads the file back, to warn of incomplete ones;
			       likewise */
	/* If set, a file that cannot be written ends there, and the sink takes records as before.
	 */
	bool outlives_file;
	struct error *file_failure; /* the caller may set it before sink__open(), and take it */
	struct recorded_binaries binaries;
	struct writer writer;
	struct sink_totals totals;
	char *final_path; /* where sink__finish() found the file, which others may have moved */

	/* Private. */
	struct batch_queue *queue; /* or NULL; its thread has the next three, and commits */
	struct ordering ordering;
	struct record_unwinder unwinder;
	struct strbuf rewritten;
	struct strbuf uncommitted;
	u64 next_commit_ns;
	pthread_mutex_t lock; /* guards the features and the binaries against that thread */
	u64 bytes_written;    /* atomic */
};

/* The options' events must be open by the time of sink__open(). The sink must not move. */
void sink__init(struct sink *sink, const struct record_options *options);
/* One that lists and caches the binaries of the records that it appends to @out. */
struct synthesizer sink__synthesizer(struct sink *sink, struct strbuf *out);
/* Creates the file with its first records, and only then lets it replace a previous one. */
struct error *sink__open(struct sink *sink, const char *path, struct strbuf *first_records)
	__must_check;
/* Opens the files that the records from @start on map, and may change those records' flags. Returns
 * whether there were any. */
bool sink__hold_binaries(struct sink *sink, struct strbuf *records, size_t start);
/* Takes held records, and leaves @records empty. ordering.h tells of @horizon. */
struct error *sink__write(struct sink *sink, struct strbuf *records, u64 horizon) __must_check;
struct error *sink__finish(struct sink *sink) __must_check;
/* The size of the records committed so far. */
u64 sink__bytes_written(const struct sink *sink);
void sink__free(struct sink *sink);
