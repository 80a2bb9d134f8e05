/*
 * For inject -B: holds back each binary's mapping until a sample has an address in it, so that the
 * unused ones never appear. Whatever is held lies on top of all that its process has written.
 */
#pragma once

#include "base/arena.h"
#include "format/event/evlist.h"

/* Sorted by address, and none overlaps another. */
typedef VEC(const struct mmap_record *) held_mappings;

/* Set @events, and leave the rest zero. */
struct mapping_holder {
	const struct evlist *events;

	/* Private. */
	VEC(held_mappings) processes;
	struct hashmap index_by_pid;
	struct arena storage;
};

/* Takes every record, in time order. Appends the mappings that it needs, and then the record. */
void mapping_holder__add(struct mapping_holder *holder, const struct record_header *record,
			 struct strbuf *out);
void mapping_holder__free(struct mapping_holder *holder);
