/* Relates the times of a recording to the time of day, in the reader's time zone. */
#pragma once

#include "format/data/features.h"

/* In place of a clock's id: the one that stamps events unless a recording asks for another. */
#define DEFAULT_EVENT_CLOCK UINT32_MAX

/* One moment, in nanoseconds. */
struct wall_clock {
	u64 since_epoch;
	u64 recorded;
};

void features__set_wall_clock(struct feature_set *features, u32 clock_id, struct wall_clock clock);
/* Returns false if the recording has no such reference. */
bool features__wall_clock(const struct feature_set *features, struct wall_clock *clock);
struct error *wall_clock__missing(void) ERROR_RESULT;

static inline u64 wall_clock__since_epoch(const struct wall_clock *clock, u64 recorded_time)
{
	return recorded_time - clock->recorded + clock->since_epoch;
}

/*
 * Appends a sample's time as --time takes it: "14:03:10.123", or "2026-12-31T14:03:10.123" if the
 * recording spans midnight. Returns false, and appends nothing, without a reference.
 */
bool features__add_time_of_day(const struct feature_set *features, u64 time, struct strbuf *out);
