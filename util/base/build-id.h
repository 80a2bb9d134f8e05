/* The GNU build id that names one build of a binary. */
#pragma once

#include "base/compiler.h"

#define BUILD_ID_MOST_BYTES 20

/* Bytes past @size are zero. A size of 0 means that there is none. */
struct build_id {
	u8 size;
	u8 bytes[BUILD_ID_MOST_BYTES];
};

struct build_id_text {
	char hex[2 * BUILD_ID_MOST_BYTES + 1];
};

/* A longer id is cut to the 20 bytes that a recording can hold. */
struct build_id build_id__from(const void *bytes, size_t size);
/* Finds the id among ELF notes. */
struct build_id build_id__from_notes(const void *notes, size_t size, bool swap);
struct build_id build_id__of_running_kernel(void);
/* Of a loaded module, by the name that /proc/modules gives. */
struct build_id build_id__of_running_module(const char *name);
struct build_id_text build_id__text(const struct build_id *id);

/* Old recordings pad every id to 20 bytes, so padding is not a difference. */
static inline bool build_id__equal(const struct build_id *a, const struct build_id *b)
{
	return memcmp(a->bytes, b->bytes, sizeof(a->bytes)) == 0;
}
/* Reads the 2 to 40 digits of an id. */
bool build_id__parse(const char *hex, struct build_id *id);
