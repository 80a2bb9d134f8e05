#include "base/statistics/student.h"

#include <math.h>

#define MOST_TERMS 10000
#define MOST_STEPS 200
#define PRECISION 1e-13
#define TINY 1e-300

static double away_from_zero(double value)
{
	return fabs(value) < TINY ? TINY : value;
}

static double log_beta(double a, double b)
{
	int sign;

	return lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign);
}

/* 1 + d1 / (1 + d2 / (1 + ...)) of the incomplete beta function, by Lentz's method. */
static double beta_fraction(double x, double a, double b)
{
	double value = 1, above = 1, below = 0;

	for (int term = 1; term < MOST_TERMS; term++) {
		double m = floor(term / 2.0);
		double factor = term % 2 ? -(a + m) * (a + b + m) : m * (b - m);
		double d = factor * x / ((a + term - 1) * (a + term));

		below = 1 / away_from_zero(1 + d * below);
		above = away_from_zero(1 + d / above);
		value *= above * below;
		if (fabs(above * below - 1) < PRECISION)
			break;
	}
	return value;
}

/* The regularized incomplete beta function. @rest is 1 - x, which the caller knows more exactly. */
static double incomplete_beta(double x, double rest, double a, double b)
{
	double front = exp(a * log(x) + b * log(rest) - log_beta(a, b));

	/* The fraction converges quickly only on this side of the mode. */
	if (x < (a + 1) / (a + b + 2))
		return front / (a * beta_fraction(x, a, b));
	return 1 - front / (b * beta_fraction(rest, b, a));
}

double student_upper_tail(double t, double freedom)
{
	double sum = freedom + t * t;
	double tail =
		isinf(t) ? 0 : incomplete_beta(freedom / sum, t * t / sum, freedom / 2, 0.5) / 2;

	return t >= 0 ? tail : 1 - tail;
}

static double density(double t, double freedom)
{
	return exp(-(freedom + 1) / 2 * log1p(t * t / freedom) - log_beta(freedom / 2, 0.5)) /
	       sqrt(freedom);
}

double student_critical_value(double tail, double freedom)
{
	double t = 0;

	/* The tail is convex for t > 0, so Newton's steps from 0 never overshoot. */
	for (int i = 0; i < MOST_STEPS; i++) {
		double step = (student_upper_tail(t, freedom) - tail) / density(t, freedom);

		t += step;
		if (step <= t * 1e-9)
			break;
	}
	return t;
}
