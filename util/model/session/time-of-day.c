#include "model/session/time-of-day.h"

#include <ctype.h>
#include <strings.h>
#include <time.h>

#define SECONDS_OF_A_DAY 86400
#define LAST_SECOND ((time_t)(INT64_MAX / NSEC_PER_SEC))

struct typed_time {
	struct tm fields;
	u64 fraction_ns;
	bool has_date, has_zone;
};

struct search {
	u64 first, last;
	u64 best, distance;
	bool is_ambiguous;
};

static const char *scan_fraction(const char *text, u64 *nanoseconds)
{
	for (u64 unit = NSEC_PER_SEC / 10; unit && isdigit((u8)*text); unit /= 10)
		*nanoseconds += unit * (u64)(*text++ - '0');
	return text;
}

static const char *scan_half_of_day(const char *text, int *hour)
{
	bool is_late = strncasecmp(text, "pm", 2) == 0;

	if ((!is_late && strncasecmp(text, "am", 2) != 0) || *hour < 1 || *hour > 12)
		return text;
	*hour = *hour % 12 + (is_late ? 12 : 0);
	return text + 2;
}

static bool scan(const char *text, struct typed_time *typed)
{
	struct tm *fields = &typed->fields;
	const char *after_date = strptime(text, "%Y-%m-%dT", fields);

	typed->has_date = after_date;
	text = strptime(after_date ?: text, "%H:%M", fields);
	if (text && *text == ':') {
		text = strptime(text, ":%S", fields);
		if (text && *text == '.')
			text = scan_fraction(text + 1, &typed->fraction_ns);
	}
	if (!text)
		return false;
	text = scan_half_of_day(text, &fields->tm_hour);
	typed->has_zone = *text;
	/* "10:03-10:04" is more likely meant as a span than as a zone. */
	if (*text == '-' && !typed->has_date)
		return false;
	if (typed->has_zone && strcmp(text, "UTC") == 0)
		return true;
	if (typed->has_zone)
		text = strptime(text, "%z", fields);
	return text && !*text;
}

static struct tm fields_at(const struct typed_time *typed, time_t seconds)
{
	struct tm fields = { 0 };

	seconds += typed->has_zone ? typed->fields.tm_gmtoff : 0;
	(typed->has_zone ? gmtime_r : localtime_r)(&seconds, &fields);
	return fields;
}

static void consider(struct search *search, u64 time)
{
	u64 distance = time < search->first ? search->first - time : time - MIN(time, search->last);

	search->is_ambiguous |= !distance && !search->distance && time != search->best;
	if (distance < search->distance) {
		search->best = time;
		search->distance = distance;
	}
}

/* Where summer time ends, an hour comes twice; where it begins, one is left out. */
static void search_day(struct search *search, const struct typed_time *typed, struct tm day)
{
	for (int is_summer = 0; is_summer < 2; is_summer++) {
		struct tm wanted = typed->fields, found;
		time_t seconds;

		wanted.tm_year = day.tm_year;
		wanted.tm_mon = day.tm_mon;
		wanted.tm_mday = day.tm_mday;
		wanted.tm_isdst = is_summer;
		seconds = typed->has_zone ? timegm(&wanted) - typed->fields.tm_gmtoff :
					    mktime(&wanted);
		found = fields_at(typed, seconds);
		if (seconds >= 0 && seconds < LAST_SECOND && found.tm_mday == day.tm_mday &&
		    found.tm_hour == typed->fields.tm_hour && found.tm_min == typed->fields.tm_min)
			consider(search, (u64)seconds * NSEC_PER_SEC + typed->fraction_ns);
	}
}

struct error *time_of_day__parse(const char *text, u64 first, u64 last, u64 *time)
{
	struct search search = { first, MAX(first, last), .distance = UINT64_MAX };
	time_t end = MIN((time_t)(search.last / NSEC_PER_SEC), LAST_SECOND);
	struct typed_time typed = { 0 };

	if (!scan(text, &typed))
		return error__new("'%s' is not a time of day such as 14:03:10.5 or "
				  "2026-12-31T14:03:10; a span is START,STOP",
				  text);
	search_day(&search, &typed, typed.has_date ? typed.fields : fields_at(&typed, end));
	/* Half a day at a time, since some days are shorter than others. */
	for (time_t at = (time_t)(first / NSEC_PER_SEC);
	     !typed.has_date && at < end && !search.is_ambiguous; at += SECONDS_OF_A_DAY / 2)
		search_day(&search, &typed, fields_at(&typed, at));
	if (search.is_ambiguous)
		return error__remedy(error__new("the recording passes %s more than once", text),
				     "give the date, and if the clocks went back the zone, as in "
				     "2026-10-25T02:30+01:00");
	if (search.distance == UINT64_MAX)
		return error__new("there is no time '%s' in this time zone", text);
	*time = search.best;
	return NULL;
}
