/* The made-up process whose samples stand for threads that ended before theirs were due. */
#pragma once

#include <stdint.h>

/* No kernel gives out this id. Recordings store it, so it never changes. */
#define UNSAMPLED_PID INT32_MAX
#define UNSAMPLED_NAME "[unsampled]"
