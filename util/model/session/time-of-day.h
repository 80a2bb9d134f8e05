/* Reads a typed time of day: [YYYY-MM-DDT]H:MM[:SS[.FRACTION]][am|pm][Z|UTC|+HH[:MM]|-HH[:MM]]. */
#pragma once

#include "base/error.h"

/*
 * Times are nanoseconds since the epoch. What is typed without a date lies on one of the days from
 * @first to @last, as near to that span as it can. It is an error if two moments in the span fit.
 */
struct error *time_of_day__parse(const char *text, u64 first, u64 last, u64 *time) __must_check;
