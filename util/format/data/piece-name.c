#include "format/data/piece-name.h"

#include "base/text.h"
#include "format/data/piece-folder.h"

#define NAME_TIME "%Y%m%dT%H%M%S"

void piece_name__format(u64 time, char name[LONGEST_PIECE_NAME])
{
	time_t seconds = (time_t)(time / NSEC_PER_SEC);
	char date[sizeof("YYYYMMDDThhmmss")] = "";
	struct tm utc;

	if (gmtime_r(&seconds, &utc))
		strftime(date, sizeof(date), NAME_TIME, &utc);
	snprintf(name, LONGEST_PIECE_NAME, PIECE_PREFIX "%s.%02lluZ" PIECE_SUFFIX, date,
		 time % NSEC_PER_SEC / PIECE_NAME_STEP_NS);
}

u64 piece_name__time(const char *name)
{
	struct tm utc = { 0 };
	const char *rest = strptime(name, PIECE_PREFIX NAME_TIME ".", &utc);
	u64 time = rest ? (u64)timegm(&utc) * NSEC_PER_SEC +
				   strtoull(rest, NULL, 10) * PIECE_NAME_STEP_NS :
			  0;
	char ours[LONGEST_PIECE_NAME];

	piece_name__format(time, ours);
	return str_equal(name, ours) ? time : 0;
}
