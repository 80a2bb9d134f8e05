/* The allocator that the program would have had: the C library's, or a later library's. */
#pragma once

#include "base/compiler.h"

/* Whether this address is in that library. It takes no lock. */
bool allocator__has(const void *address);
/* Looks the allocator up. Returns false while that is under way, since it may allocate. */
bool allocator__find(void);
