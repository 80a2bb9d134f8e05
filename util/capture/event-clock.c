#include "capture/event-clock.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/file.h"

/* A time namespace moves these two clocks for us, and not for the events. Written once. */
static u64 monotonic_offset, boottime_offset;

/* Lines are "NAME SECONDS NANOSECONDS". */
static u64 find_offset(char *offsets, const char *name)
{
	char *line = offsets ? strstr(offsets, name) : NULL;
	s64 seconds = line ? strtoll(line + strlen(name), &line, 10) : 0;

	return line ? (u64)seconds * NSEC_PER_SEC + strtoull(line, NULL, 10) : 0;
}

static void read_offsets(void)
{
	autofree char *offsets = file_read_value("/proc/self/timens_offsets");

	monotonic_offset = find_offset(offsets, "monotonic");
	boottime_offset = find_offset(offsets, "boottime");
}

u64 event_clock_offset(clockid_t clock)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (clock == CLOCK_REALTIME || clock == CLOCK_TAI)
		return 0;
	pthread_once(&once, read_offsets);
	return -(clock == CLOCK_BOOTTIME ? boottime_offset : monotonic_offset);
}

u64 event_clock_now(clockid_t clock)
{
	return clock_now_ns(clock) + event_clock_offset(clock);
}
