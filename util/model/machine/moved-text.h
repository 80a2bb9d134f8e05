/*
 * Programs copy their code onto huge pages at the same address, which the kernel reports as new
 * anonymous memory. So it does for a JIT's code where a library was, since it reports no unmapping.
 */
#pragma once

#include "format/abi/record.h"
#include "model/machine/space.h"

#define HUGE_PAGE_SIZE (2ULL << 20)

/* Whether the range lies in that of the code, or in the huge pages around it. */
bool range_is_over_code(u64 start, u64 end, u64 code_start, u64 code_end);
/* Whether an anonymous mapping holds the code of the file that it replaces. */
bool space__has_text_moved_by(const struct address_space *space, const struct mmap_record *mmap);
