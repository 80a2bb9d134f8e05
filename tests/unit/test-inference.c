/* The statistics against published values, and names across builds. */
#include "unit.h"

#include <math.h>

#include "base/memory.h"
#include "base/statistics/difference.h"
#include "base/statistics/student.h"
#include "binary/symbol/stable-names.h"

static void assert_near(double value, double expected, double tolerance)
{
	if (!(fabs(value - expected) <= tolerance))
		fail_msg("%.7g is not within %g of %.7g", value, tolerance, expected);
}

/* The table of critical values that every statistics text prints, to its three decimals. */
static void critical_values_match_the_table(void **state)
{
	static const double tails[] = { 0.1, 0.05, 0.025, 0.01, 0.005, 0.001 };
	static const struct {
		double freedom, values[ARRAY_SIZE(tails)];
	} table[] = {
		{ 1, { 3.078, 6.314, 12.706, 31.821, 63.657, 318.309 } },
		{ 2, { 1.886, 2.920, 4.303, 6.965, 9.925, 22.327 } },
		{ 5, { 1.476, 2.015, 2.571, 3.365, 4.032, 5.893 } },
		{ 10, { 1.372, 1.812, 2.228, 2.764, 3.169, 4.144 } },
		{ 30, { 1.310, 1.697, 2.042, 2.457, 2.750, 3.385 } },
		{ 100, { 1.290, 1.660, 1.984, 2.364, 2.626, 3.174 } },
		{ 1e6, { 1.282, 1.645, 1.960, 2.326, 2.576, 3.090 } },
	};

	for (size_t row = 0; row < ARRAY_SIZE(table); row++) {
		for (size_t i = 0; i < ARRAY_SIZE(tails); i++)
			assert_near(student_critical_value(tails[i], table[row].freedom),
				    table[row].values[i], 0.00051);
	}
}

/* One and two degrees of freedom have closed forms, which reach where tables do not. */
static void far_tails_match_closed_forms(void **state)
{
	for (int exponent = 1; exponent <= 9; exponent++) {
		double tail = pow(10, -exponent);

		assert_near(student_critical_value(tail, 1) * tan(M_PI * tail), 1, 1e-6);
		assert_near(student_critical_value(tail, 2) * sqrt(2 * tail * (1 - tail)),
			    1 - 2 * tail, 1e-6);
	}
	assert_near(student_upper_tail(0, 7), 0.5, 1e-12);
	assert_near(student_upper_tail(-1, 1), 0.75, 1e-12);
}

/* Extra hours of sleep under two drugs, from Student's paper of 1908; results from R's t.test. */
static const double first_drug[] = { 0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0 };
static const double second_drug[] = { 1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4 };

static void sleep_data_gives_the_known_intervals(void **state)
{
	const struct measurements first = { first_drug, 10, 0, 0 },
				  second = { second_drug, 10, 0, 0 };
	struct difference welch = difference_of_groups(&first, &second);
	struct difference paired = difference_of_pairs(&first, &second);

	assert_near(welch.change / welch.error, 1.8608, 1e-4);
	assert_near(welch.freedom, 17.776, 1e-3);
	assert_near(2 * student_upper_tail(welch.change / welch.error, welch.freedom), 0.07939,
		    1e-5);
	assert_near(welch.change + difference__margin(&welch, 0.025), 3.3654832, 1e-6);
	assert_near(paired.change / paired.error, 4.0621, 1e-4);
	assert_near(paired.change + difference__margin(&paired, 0.025), 2.4598858, 1e-6);
	assert_near(correlation(first_drug, second_drug, 10), 0.7951702, 1e-6);
}

/* Pulled in, the values are 2 2 3 4 5 6 7 8 9 9, whose squared deviations add up to 66.5. */
static void trimming_follows_yuen(void **state)
{
	static const double values[] = { 1000, 2, 3, 4, 5, 6, 7, 8, 9, -50 }, zeroes[10];
	struct difference result = difference_of_groups(&(struct measurements){ zeroes, 10, 1, 0 },
							&(struct measurements){ values, 10, 1, 0 });

	assert_near(result.change, 5.5, 1e-12);
	assert_near(result.error, sqrt(66.5 / (8 * 7)), 1e-12);
	assert_near(result.freedom, 7, 1e-12);
}

static void assert_renames(char *(*rename)(const char *), const char *const (*cases)[2],
			   size_t count)
{
	for (size_t i = 0; i < count; i++) {
		autofree char *name = rename(cases[i][0]);

		assert_string_equal(name, cases[i][1] ? cases[i][1] : cases[i][0]);
	}
}

static void names_lose_only_what_builds_change(void **state)
{
	static const char *const functions[][2] = {
		{ "f.isra.0", "f" },
		{ "runtime.memmove.abi0", "runtime.memmove" },
		{ "f.part.3.cold", "f" },
		{ "f.llvm.4F2A9", "f" },
		{ "f.__uniq.12.llvm.3", "f" },
		{ "a::f(int) [clone .cold]", "a::f(int)" },
		{ "a::f::h0123456789abcdef", "a::f" },
		{ "main.part.Read", NULL },
		{ "main.run.func1", NULL },
		{ "maps.clone", NULL },
		{ "net.partition", NULL },
		{ "a::head", NULL },
		{ "", NULL },
	};
	static const char *const binaries[][2] = {
		{ "libc.so.6", "libc.so" },
		{ "libc-2.31.so", "libc.so" },
		{ "libx-1.2.so.3.4", "libx.so" },
		{ "bench-0123456789abcdef", "bench" },
		{ "[JIT] tid 42", "[JIT]" },
		{ "app (deleted)", "app" },
		{ "libbz2.so", NULL },
		{ "ld-linux-x86_64.so", NULL },
		{ "stage-2", NULL },
	};

	assert_renames(stable_function_name, functions, ARRAY_SIZE(functions));
	assert_renames(stable_binary_name, binaries, ARRAY_SIZE(binaries));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(critical_values_match_the_table),
		cmocka_unit_test(far_tails_match_closed_forms),
		cmocka_unit_test(sleep_data_gives_the_known_intervals),
		cmocka_unit_test(trimming_follows_yuen),
		cmocka_unit_test(names_lose_only_what_builds_change),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
