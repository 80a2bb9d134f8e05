/* Runs objdump on the very bytes that were sampled. */
#pragma once

#include <errno.h>

#include "arch/assembly.h"
#include "binary/disassembly/options.h"
#include "binary/symbol/dso.h"

/* The code of an error that says that objdump itself cannot be run, whatever the function. */
#define OBJDUMP_MISSING ENOEXEC

/* NULL for a processor that we know nothing of. */
const struct listing_rules *listing_rules_of(const struct dso *dso);

/* @start becomes the address that the listing gives to the function's first byte. */
struct error *objdump__run(const struct symbol *symbol, const struct annotate_options *options,
			   u64 *start, struct strbuf *listing) __must_check;
