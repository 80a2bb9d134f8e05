#include "cmd/trace/event-time.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

/* A time namespace moves our clock, and not that of the events. Written once. */
static u64 namespace_offset;

static void read_namespace_offset(void)
{
	autofree char *offsets = file_read_value("/proc/self/timens_offsets");
	const char *numbers = offsets ? str_after(offsets, "monotonic") : NULL;
	char *rest;

	if (numbers) {
		namespace_offset = (u64)strtoll(numbers, &rest, 10) * NSEC_PER_SEC;
		namespace_offset += strtoull(rest, NULL, 10);
	}
}

u64 event_time_now(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_namespace_offset);
	return clock_now_ns(EVENT_CLOCK) - namespace_offset;
}
