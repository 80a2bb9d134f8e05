/*
 * Most of a machine's processes sleep through a short piece. What /proc showed of each at its start
 * is held back, and written only once a record speaks of that process. All zeroes holds none.
 */
#pragma once

#include "cmd/record/sink.h"

struct dormant_processes {
	/* Private. */
	struct strbuf records;
	u64_vec starts; /* of each process's records, and their end */
	struct hashmap index_by_pid;
	struct hashmap described; /* the pids that the piece has all the mappings of */
	bool is_partial;	  /* so a process that turns up is read then */
};

/* Reads /proc. @offspring is as for preamble__add(). */
void dormant_processes__gather(struct dormant_processes *dormant,
			       const struct record_options *options, const int_vec *offspring);
/* Appends those that the records from @start on speak of. They have no time, and so sort first. */
void dormant_processes__wake(struct dormant_processes *dormant, struct sink *sink,
			     struct strbuf *batch, size_t start);
void dormant_processes__free(struct dormant_processes *dormant);
