/*
 * Read-only file mappings that survive the file shrinking. Pages that are gone read as zeroes and
 * set a flag, where the process would otherwise die of SIGBUS.
 */
#pragma once

#include "base/error.h"

struct mapping {
	const u8 *bytes;
	size_t size;
	size_t released; /* pages before this offset were given back */
};

/* Maps the whole file. After a failure the mapping is empty. */
struct error *mapping__open(struct mapping *mapping, int fd) __must_check;
/* Says that the bytes before @offset are unlikely to be read again. They stay readable. */
void mapping__release_before(struct mapping *mapping, size_t offset);
void mapping__close(struct mapping *mapping);

/* Whether any mapped file, a library's included, has lost pages that were then read. */
bool mapped_file_shrank(void);
