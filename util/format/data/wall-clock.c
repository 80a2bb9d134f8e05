#include "format/data/wall-clock.h"

#include <time.h>

#define CLOCK_DATA_VERSION 1

void features__set_wall_clock(struct feature_set *features, u32 clock_id, struct wall_clock clock)
{
	struct strbuf *payload = features__begin(features, FEATURE_CLOCK_DATA);

	strbuf__add_u32(payload, CLOCK_DATA_VERSION);
	strbuf__add_u32(payload, clock_id);
	strbuf__add_u64(payload, clock.since_epoch);
	strbuf__add_u64(payload, clock.recorded);
}

bool features__wall_clock(const struct feature_set *features, struct wall_clock *clock)
{
	struct cursor payload = features__cursor(features, FEATURE_CLOCK_DATA);

	cursor__take(&payload, 2 * sizeof(u32)); /* the version and the clock's id */
	clock->since_epoch = cursor__u64(&payload);
	clock->recorded = cursor__u64(&payload);
	return !payload.failed;
}

struct error *wall_clock__missing(void)
{
	return error__remedy(
		error__new("the recording does not relate its clock to the time of day"),
		"record again with this perf, or give another perf -k monotonic");
}

static struct tm local_time(const struct wall_clock *clock, u64 time)
{
	time_t seconds = (time_t)(wall_clock__since_epoch(clock, time) / NSEC_PER_SEC);
	struct tm local = { 0 };

	localtime_r(&seconds, &local);
	return local;
}

static bool is_same_day(struct tm a, struct tm b)
{
	return a.tm_year == b.tm_year && a.tm_yday == b.tm_yday;
}

bool features__add_time_of_day(const struct feature_set *features, u64 time, struct strbuf *out)
{
	struct wall_clock clock;
	struct tm local;
	char text[64];
	u64 first, last;
	bool needs_date;

	if (!features__wall_clock(features, &clock))
		return false;
	if (!features__sample_times(features, &first, &last))
		first = last = clock.recorded;
	local = local_time(&clock, time);
	needs_date = !is_same_day(local, local_time(&clock, first)) ||
		     !is_same_day(local, local_time(&clock, last));
	strftime(text, sizeof(text), needs_date ? "%FT%T" : "%T", &local);
	strbuf__addf(out, "%s.%03llu", text,
		     wall_clock__since_epoch(&clock, time) % NSEC_PER_SEC / NSEC_PER_MSEC);
	return true;
}
