/*
 * How a recording holds the frames of a runtime such as Java. Each runtime has a range of addresses
 * that no program can have. In it a function has an address for each line.
 */
#pragma once

#include "format/abi/record.h"

#define FIRST_RUNTIME_ADDRESS 0x7ffe000000000000ULL
#define ADDRESSES_OF_A_RUNTIME (1ULL << 44)
#define MOST_RUNTIMES 16
#define LINES_OF_A_FUNCTION (1ULL << 20)

struct function_record {
	u64 start;
	const char *label; /* its name, a tab, and the path of its source, which may be empty */
};

/* MOST_RUNTIMES or more for any other address. */
static inline u64 runtime_of_address(u64 address)
{
	return (address - FIRST_RUNTIME_ADDRESS) / ADDRESSES_OF_A_RUNTIME;
}

/* Returns false for any other KSYMBOL record. */
bool record__decode_function(const struct record_header *record, struct function_record *function);
/* As record__begin_mmap(). */
size_t record__begin_function(struct strbuf *out, const struct function_record *function);
