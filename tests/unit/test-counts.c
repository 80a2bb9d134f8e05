#include "unit.h"

#include <math.h>

#include "base/statistics/counts.h"
#include "base/statistics/expr.h"
#include "base/statistics/running.h"

static void each_counter_is_scaled_by_its_own_share(void **state)
{
	struct timed_count_sum sum = { 0 };

	timed_count_sum__add(&sum, (struct timed_count){ 1000, 100, 25 });
	timed_count_sum__add(&sum, (struct timed_count){ 10, 100, 100 });
	assert_true(timed_count_sum__estimate(&sum) == 4010);
	assert_int_equal(sum.raw.value, 1010);
}

static void a_counter_that_never_ran_is_like_the_others(void **state)
{
	struct timed_count_sum sum = { 0 };

	timed_count_sum__add(&sum, (struct timed_count){ 0, 100, 0 });
	assert_true(timed_count_sum__estimate(&sum) == 0);
	timed_count_sum__add(&sum, (struct timed_count){ 70, 100, 100 });
	assert_true(timed_count_sum__estimate(&sum) == 140);
}

static void the_error_survives_a_large_mean(void **state)
{
	struct running_mean series = { 0 };

	running_mean__add(&series, 1e15 + 2);
	assert_true(running_mean__error(&series) == 0);
	running_mean__add(&series, 1e15 + 8);
	assert_true(series.mean == 1e15 + 5);
	assert_true(running_mean__error(&series) == 3);
}

static double evaluate(const char *text)
{
	__cleanup(expr__free) struct expr expr = { 0 };

	assert_no_error(expr__parse(&expr, text));
	assert_in_range(expr.names.len, 0, 3);
	return expr__evaluate(&expr, (double[]){ 12, 3, NAN });
}

static void expressions_follow_arithmetic(void **state)
{
	assert_true(evaluate("1 + 2 * 3 ") == 7);
	assert_true(evaluate("(1 + 2) * 1e3") == 3000);
	assert_true(evaluate("[a-b] - [cpu/x=1/] - [a-b]") == -3);
	assert_true(evaluate("[a] / [b] / 2") == 2);
	assert_true(evaluate("min([a], [b]) + max(0, [b] - [a])") == 3);
}

static void what_is_unknown_stays_unknown(void **state)
{
	assert_true(isnan(evaluate("[a] / ([b] - 3)")));
	assert_true(isnan(evaluate("[a] + [b] + max(0, [c])")));
}

static void assert_refused(const char *text, const char *message)
{
	__cleanup(expr__free) struct expr expr = { 0 };

	assert_error_says(expr__parse(&expr, text), message);
}

static void mistakes_are_located(void **state)
{
	char deep[1000] = "";

	assert_refused("", "expected a number");
	assert_refused("1 +", "column 4");
	assert_refused("1 2", "expected an operator at column 3");
	assert_refused("[a", "expected ']'");
	assert_refused("min(1)", "expected ','");
	memset(deep, '(', sizeof(deep) - 1);
	assert_refused(deep, "nested");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_counter_is_scaled_by_its_own_share),
		cmocka_unit_test(a_counter_that_never_ran_is_like_the_others),
		cmocka_unit_test(the_error_survives_a_large_mean),
		cmocka_unit_test(expressions_follow_arithmetic),
		cmocka_unit_test(what_is_unknown_stays_unknown),
		cmocka_unit_test(mistakes_are_located),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
