/* The records that start a file: what is running, and what it has mapped. */
#pragma once

#include "cmd/record/sink.h"

/* @offspring are the processes that have been seen to start, or NULL for the first file. */
void preamble__add(struct sink *sink, const int_vec *offspring, struct strbuf *out);
/* The same for records that go to no file. */
void preamble__synthesize(const struct record_options *options, struct synthesizer synthesizer,
			  const int_vec *offspring);
/* Of those, only the records of the kernel and the cgroups. */
void preamble__synthesize_machine(const struct record_options *options,
				  struct synthesizer synthesizer);
/* Or only the records of the processes that are running now. */
void preamble__synthesize_processes(const struct record_options *options,
				    struct synthesizer synthesizer, const int_vec *offspring);
/* The pids of those processes. */
void preamble__list_processes(const struct target *target, const int_vec *offspring, int_vec *pids);
/* Adds the processes that these records show starting. */
void preamble__note_offspring(const struct strbuf *records, size_t start, int_vec *offspring);
/* Copies the records that a later file needs in order to follow what /proc showed before them. */
void preamble__carry_over(const struct strbuf *records, struct strbuf *out);
