#include "base/statistics/difference.h"

#include <math.h>

#include "base/memory.h"
#include "base/statistics/student.h"

struct summary {
	double mean;
	double variance; /* of the mean */
	double freedom;
};

static int compare_values(const void *left, const void *right)
{
	return COMPARE(*(const double *)left, *(const double *)right);
}

static double mean_of(const double *values, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += values[i];
	return sum / (double)count;
}

/* The sum of the products of the deviations from the means. */
static double comoment(const double *first, const double *second, size_t count)
{
	double first_mean = mean_of(first, count), second_mean = mean_of(second, count), sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += (first[i] - first_mean) * (second[i] - second_mean);
	return sum;
}

/* The variance of a trimmed mean comes from the values with the trimmed ones pulled in. */
static struct summary summarize(const struct measurements *set)
{
	autofree double *sorted = xcalloc(set->count, sizeof(double));
	size_t kept = set->count - 2 * set->trimmed, last = set->count - 1;
	double freedom = (double)kept - 1;

	memcpy(sorted, set->values, set->count * sizeof(double));
	qsort(sorted, set->count, sizeof(double), compare_values);
	for (size_t i = 0; i < set->trimmed; i++) {
		sorted[i] = sorted[set->trimmed];
		sorted[last - i] = sorted[last - set->trimmed];
	}
	return (struct summary){
		.mean = mean_of(sorted + set->trimmed, kept),
		.variance =
			fmax(comoment(sorted, sorted, set->count) / freedom, set->least_variance) /
			(double)kept,
		.freedom = freedom,
	};
}

struct difference difference_of_groups(const struct measurements *before,
				       const struct measurements *after)
{
	struct summary a = summarize(before), b = summarize(after);
	double variance = a.variance + b.variance;
	double part = variance > 0 ? a.variance / variance : 0.5;

	return (struct difference){
		.before = a.mean,
		.after = b.mean,
		.change = b.mean - a.mean,
		.untrimmed = mean_of(after->values, after->count) -
			     mean_of(before->values, before->count),
		.error = sqrt(variance),
		.freedom = 1 / (part * part / a.freedom + (1 - part) * (1 - part) / b.freedom),
	};
}

struct pair {
	double change, before;
};

static int compare_pairs(const void *left, const void *right)
{
	const struct pair *a = left, *b = right;

	return COMPARE(a->change, b->change) ?: COMPARE(a->before, b->before);
}

struct difference difference_of_pairs(const struct measurements *before,
				      const struct measurements *after)
{
	size_t count = before->count, trimmed = before->trimmed;
	autofree double *changes = xcalloc(count, sizeof(double));
	autofree struct pair *pairs = xcalloc(count, sizeof(*pairs));
	struct summary summary;
	double mean = 0;

	for (size_t i = 0; i < count; i++) {
		changes[i] = after->values[i] - before->values[i];
		pairs[i] = (struct pair){ changes[i], before->values[i] };
	}
	summary = summarize(&(struct measurements){
		changes, count, trimmed, before->least_variance + after->least_variance });
	qsort(pairs, count, sizeof(*pairs), compare_pairs);
	for (size_t i = trimmed; i < count - trimmed; i++)
		mean += pairs[i].before;
	mean /= (double)(count - 2 * trimmed);
	return (struct difference){
		.before = mean,
		.after = fmax(mean + summary.mean, 0),
		.change = summary.mean,
		.untrimmed = mean_of(changes, count),
		.error = sqrt(summary.variance),
		.freedom = summary.freedom,
	};
}

double difference__margin(const struct difference *difference, double tail)
{
	return difference->error * student_critical_value(tail, difference->freedom);
}

double correlation(const double *first, const double *second, size_t count)
{
	double spread = sqrt(comoment(first, first, count) * comoment(second, second, count));

	return spread > 0 ? comoment(first, second, count) / spread : 0;
}
