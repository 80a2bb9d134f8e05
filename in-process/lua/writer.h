/*
 * Turns samples into the records that Documentation/sysprof.md describes, each after the symbols
 * that it needs. Safe in a signal handler. Functions that return int give 0 or an errno value.
 */
#pragma once

#include "in-process/lua/function-name.h"
#include "in-process/lua/sample.h"
#include "in-process/lua/stream.h"

#define REMEMBERED_SYMBOLS (1U << 14)
/* The name of a chunk that was loaded from a string is all its source. */
#define LONGEST_CHUNK_NAME 4096

struct stream_writer {
	struct stream stream;
	const struct vm *vm;
	struct objects *objects;

	bool is_in_events;
	u64 usual_ns;
	/* A symbol that another pushes out is merely sent again. */
	struct {
		u64 key, version;
	} sent[REMEMBERED_SYMBOLS];
	char text[32 << 10], *text_end;
	char chunk_name[LONGEST_CHUNK_NAME + 1];
	struct first_folder first_folder;
};

/* @sample_ns is the CPU time that most samples stand for. */
int writer__begin(struct stream_writer *writer, char mode, u64 sample_ns);
int writer__add(struct stream_writer *writer, const struct vm_sample *sample, u64 cpu_ns);
/* Also closes the file. */
int writer__finish(struct stream_writer *writer, bool missed_samples);
