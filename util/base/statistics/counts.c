#include "base/statistics/counts.h"

void timed_count_sum__add(struct timed_count_sum *sum, struct timed_count reading)
{
	sum->raw.value += reading.value;
	sum->raw.enabled += reading.enabled;
	sum->raw.running += reading.running;
	sum->nr_counters++;
	if (!reading.running)
		return;
	sum->scaled += (double)reading.value * ((double)reading.enabled / (double)reading.running);
	sum->enabled_that_ran += reading.enabled;
}

double timed_count_sum__estimate(const struct timed_count_sum *sum)
{
	if (!sum->enabled_that_ran)
		return 0;
	/* A counter that never got its turn is taken to be like the others. */
	return sum->scaled * ((double)sum->raw.enabled / (double)sum->enabled_that_ran);
}
