/* Seeded simulations of whole comparisons, which show the rates in Documentation/regressions.md. */
#include "analysis/regress/verdict.h"
#include "unit.h"

#include <math.h>

#include "analysis/regress/stopping.h"

#define TRIALS 1000
#define PERIOD 100000ULL
#define SAMPLES_IN_A_RUN 10000

/* The first holds a fifth of the time. */
static const double shares[] = {
	0.20, 0.30, 0.15, 0.10, 0.08, 0.06, 0.04, 0.03, 0.02, 0.012, 0.008
};

/* Noise is a standard deviation of the logarithm. Slowdowns are fractions. */
struct world {
	const char *name;
	double run_noise;      /* shared by the functions of a run */
	double function_noise; /* each function's own, beside that of sampling */
	double drift;	       /* shared by the two runs of a round */
	double disturbed;      /* the chance that a run takes half as long again */
	double slowdown, slowdown_of_first;
	double waiting; /* added to the new side's wall time */
};

static const struct world calm = { "calm", 0.02, 0.01, 0, 0, 0, 0, 0 };
static const struct world noisy = { "noisy", 0.05, 0.03, 0, 0, 0, 0, 0 };
static const struct world drifting = { "drifting", 0.02, 0.02, 0.15, 0, 0, 0, 0 };
static const struct world disturbed = { "disturbed", 0.02, 0.02, 0, 0.03, 0, 0, 0 };
static const struct world wild = { "wild", 0.15, 0.15, 0.10, 0.05, 0, 0, 0 };

struct rates {
	double outcomes[OUTCOME_CANNOT_TELL + 1];
	double first_named, total_covered, runs;
};

static unsigned short seed[3];

static double normal(void)
{
	double radius = sqrt(-2 * log(1 - erand48(seed)));

	return radius * cos(2 * M_PI * erand48(seed));
}

static void add_round(struct runs *runs, const struct world *world)
{
	double drift = world->drift * normal();

	for (enum side side = OLD; side < NR_SIDES; side++) {
		u64 time = 2 * runs->sides[side].len + side + 1;
		struct run run = { .first_time = time,
				   .last_time = time,
				   .start_ns = time * 1000 * SAMPLES_IN_A_RUN * PERIOD,
				   .samples = SAMPLES_IN_A_RUN };
		double speed = exp(drift + world->run_noise * normal());

		speed *= erand48(seed) < world->disturbed ? 1.5 : 1;
		for (u32 i = 0; i < ARRAY_SIZE(shares); i++) {
			double slowdown =
				side == OLD ? 0 :
					      world->slowdown + (i ? 0 : world->slowdown_of_first);
			double mean = SAMPLES_IN_A_RUN * shares[i] * speed * (1 + slowdown) *
				      exp(world->function_noise * normal());
			u64 samples = (u64)fmax(0, round(mean + sqrt(mean) * normal()));

			vec_push(&run.costs, { .path = i,
					       .period = samples * PERIOD,
					       .samples = samples,
					       .squares = (double)samples * PERIOD * PERIOD });
		}
		/* Wall time has noise of its own, which no sample shows. */
		run.wall_ns =
			(u64)(SAMPLES_IN_A_RUN * PERIOD * speed *
			      exp(world->function_noise * normal()) *
			      (1 + (side == OLD ? 0 :
						  world->slowdown + world->waiting +
							  shares[0] * world->slowdown_of_first)));
		vec_push(&runs->sides[side], run);
	}
}

static void count_wall_time(struct runs *runs)
{
	struct counted *wall;

	runs->counters.len = 0;
	wall = runs__add_counter(runs, WALL_TIME, "ns");
	for (enum side side = OLD; side < NR_SIDES; side++) {
		for (size_t i = 0; i < runs->sides[side].len; i++)
			wall->values[side][i] = (double)runs->sides[side].items[i].wall_ns;
	}
}

static bool is_clear(const struct runs *runs, unsigned int look)
{
	__cleanup(verdict__free) struct verdict verdict;

	verdict__reach(&verdict, runs, criteria_for(DEFAULT_THRESHOLD, 1));
	return verdict__is_clear(&verdict, look);
}

/* With @may_stop it looks as "perf compare" does, and @rounds is what its time allows. */
static void run_experiment(struct runs *runs, const struct world *world, size_t rounds,
			   bool may_stop)
{
	unsigned int look = 0;

	for (u32 i = 0; i < ARRAY_SIZE(shares); i++) {
		u32 function = runs__add_function(runs, "app", (char[]){ (char)('a' + i), '\0' });

		intern__add(&runs->paths, &function, sizeof(function));
	}
	for (size_t done = 1; done <= rounds; done++) {
		add_round(runs, world);
		count_wall_time(runs);
		if (may_stop && done == runs_before_look(look) && is_clear(runs, look++))
			break;
	}
}

static struct rates simulate(struct world world, size_t rounds, bool may_stop)
{
	const int trials = may_stop ? TRIALS / 2 : TRIALS;
	const double step = 1.0 / trials;
	struct rates rates = { 0 };

	memcpy(seed, (unsigned short[]){ 1, 2, 3 }, sizeof(seed));
	for (int trial = 0; trial < trials; trial++) {
		struct runs runs = { .depends_on_speed = true };
		struct verdict verdict;

		run_experiment(&runs, &world, rounds, may_stop);
		verdict__reach(&verdict, &runs, criteria_for(DEFAULT_THRESHOLD, 1));
		rates.outcomes[verdict.outcome] += step;
		rates.runs += step * (double)runs.sides[OLD].len;
		rates.total_covered += verdict.total.low <= 0 && verdict.total.high >= 0 ? step : 0;
		vec_for_each(row, &verdict.functions)
			rates.first_named +=
				!row->function && row->change.finding == FINDING_SLOWER ? step : 0;
		verdict__free(&verdict);
		runs__free(&runs);
	}
	print_message("%-9s %+3.0f%% %+3.0f%% %4.1f runs: slower %5.1f%%, named %5.1f%%, cannot "
		      "tell %5.1f%%\n",
		      world.name, 100 * world.slowdown, 100 * world.slowdown_of_first, rates.runs,
		      100 * rates.outcomes[OUTCOME_SLOWER], 100 * rates.first_named,
		      100 * rates.outcomes[OUTCOME_CANNOT_TELL]);
	return rates;
}

static void same_code_rarely_alarms(void **state)
{
	const struct world worlds[] = { calm, noisy, drifting, disturbed };

	for (size_t i = 0; i < ARRAY_SIZE(worlds); i++) {
		struct rates rates = simulate(worlds[i], 10, false);

		assert_true(rates.outcomes[OUTCOME_SLOWER] <= 0.05);
		assert_true(rates.outcomes[OUTCOME_NOT_SLOWER] >= 0.80);
		assert_true(fabs(rates.total_covered - 0.95) <= 0.025);
	}
}

static void noise_gives_cannot_tell_rather_than_an_alarm(void **state)
{
	static const size_t counts[] = { 2, 3, 5, 10 };

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		struct rates rates = simulate(wild, counts[i], false);

		assert_true(rates.outcomes[OUTCOME_SLOWER] <= 0.05);
		assert_true(rates.outcomes[OUTCOME_CANNOT_TELL] >= 0.70);
	}
}

static void slowdowns_are_caught(void **state)
{
	const struct world worlds[] = { calm, noisy, drifting, disturbed };

	for (size_t i = 0; i < ARRAY_SIZE(worlds); i++) {
		struct world uniform = worlds[i], local = worlds[i];

		uniform.slowdown = local.slowdown_of_first = 0.20;
		assert_true(simulate(uniform, 10, false).outcomes[OUTCOME_SLOWER] >=
			    (uniform.disturbed ? 0.90 : 0.995));
		assert_true(simulate(local, 10, false).first_named >= 0.90);
	}
}

static void waiting_is_caught(void **state)
{
	const struct world worlds[] = { calm, noisy, drifting };

	for (size_t i = 0; i < ARRAY_SIZE(worlds); i++) {
		struct world waiting = worlds[i];

		waiting.waiting = 0.20;
		assert_true(simulate(waiting, 10, false).outcomes[OUTCOME_SLOWER] >= 0.95);
	}
}

static void looking_early_keeps_the_rates(void **state)
{
	struct world local = noisy;
	struct rates rates;

	assert_true(simulate(wild, 40, true).outcomes[OUTCOME_SLOWER] <= 0.05);
	assert_true(simulate(noisy, 40, true).outcomes[OUTCOME_SLOWER] <= 0.05);
	rates = simulate(calm, 40, true);
	assert_true(rates.outcomes[OUTCOME_SLOWER] <= 0.05 && rates.runs < 10);
	local.slowdown_of_first = 0.20;
	rates = simulate(local, 40, true);
	assert_true(rates.first_named >= 0.97 && rates.runs < 15);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(same_code_rarely_alarms),
		cmocka_unit_test(noise_gives_cannot_tell_rather_than_an_alarm),
		cmocka_unit_test(slowdowns_are_caught),
		cmocka_unit_test(waiting_is_caught),
		cmocka_unit_test(looking_early_keeps_the_rates),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
