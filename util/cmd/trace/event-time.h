#pragma once

#include <time.h>

#include "base/compiler.h"

#define EVENT_CLOCK CLOCK_MONOTONIC

/* The time that an event would get now. Any thread may ask. */
u64 event_time_now(void);
