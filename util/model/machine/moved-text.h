/*
 * Programs copy their code onto huge pages at the same address, which the kernel reports as new
 * anonymous memory. So it does for a JIT's code where a library was, since it reports no unmapping.
 */
#pragma once

#include "format/abi/record.h"
#include "model/machine/space.h"

#define HUGE_PAGE_SIZE (2ULL << 20)

/* In the flags of an anonymous MMAP2 record: the recorder saw which of the two it is. */
#define MAPPING_IS_MOVED_TEXT (1U << 24)
#define MAPPING_IS_NEW_CODE (1U << 23)

/* Whether the range lies in that of the code, or in the huge pages around it. */
bool range_is_over_code(u64 start, u64 end, u64 code_start, u64 code_end);
/* Whether an anonymous mapping holds the code of the file that it replaces. */
bool space__has_text_moved_by(const struct address_space *space, const struct mmap_record *mmap);
