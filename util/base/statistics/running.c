#include "base/statistics/running.h"

#include <math.h>

void running_mean__add(struct running_mean *series, double value)
{
	double distance = value - series->mean;

	series->count++;
	series->mean += distance / (double)series->count;
	series->squares += distance * (value - series->mean);
}

double running_mean__error(const struct running_mean *series)
{
	double count = (double)series->count;

	return count < 2 ? 0 : sqrt(series->squares / (count - 1) / count);
}

double running_mean__error_percent(const struct running_mean *series)
{
	return series->mean == 0 ? 0 : 100 * running_mean__error(series) / series->mean;
}
