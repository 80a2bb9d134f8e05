/* From two sets of runs to a verdict. */
#include <math.h>

#include "analysis/regress/steps.h"
#include "base/clock.h"

#define LEAST_SHARE 0.01
#define LEAST_SHARE_OF_MOVE 0.0002
#define USUAL_RUNS 10
#define MOST_RUNS 100000

/*
 * The test is of functions whose two shares add up to the least share. Choosing by the sum says
 * nothing about which side is higher, so the choice does not favour false alarms.
 */
static void choose_functions(struct verdict *verdict, u32 *index_of_function)
{
	const struct runs *runs = verdict->runs;
	size_t count = intern__count(&runs->functions);
	autofree double *shares = xcalloc(count, sizeof(double));

	for (enum side side = OLD; side < NR_SIDES; side++) {
		double total = 0;

		runs__for_each_cost(cost, runs, side) total += (double)cost->period;
		runs__for_each_cost(cost, runs, side)
			shares[runs__sampled_function(runs, cost->path)] +=
			(double)cost->period / total;
	}
	for (u32 function = 0; function < count; function++) {
		struct function_change row = { .function = function,
					       .moved_with = NO_ID,
					       .grown_path = NO_ID };

		index_of_function[function] = NO_ID;
		if (!(shares[function] >= LEAST_SHARE_OF_MOVE))
			continue;
		row.is_tested = shares[function] >= LEAST_SHARE;
		verdict->nr_tested += row.is_tested;
		index_of_function[function] = (u32)verdict->functions.len;
		row.series = series__new(&verdict->design, &verdict->storage);
		vec_push(&verdict->functions, row);
	}
}

static void fill_series(struct verdict *verdict, enum side side, const u32 *index_of_function,
			struct series *total)
{
	const struct runs *runs = verdict->runs;
	bool in_blocks = verdict->design.in_blocks[side];

	vec_for_each(run, &runs->sides[side]) {
		vec_for_each(cost, &run->costs) {
			u32 index = index_of_function[runs__sampled_function(runs, cost->path)];
			size_t replicate =
				in_blocks ? cost->block : (size_t)(run - runs->sides[side].items);

			series__add_cost(total, &verdict->design, side, replicate, cost);
			if (index != NO_ID)
				series__add_cost(&verdict->functions.items[index].series,
						 &verdict->design, side, replicate, cost);
		}
	}
	series__find_resolution(total, &verdict->design, side, 0);
	vec_for_each(row, &verdict->functions)
		series__find_resolution(&row->series, &verdict->design, side,
					total->resolution[side]);
}

static void judge_functions(struct verdict *verdict)
{
	double risk = verdict->criteria.functions_risk / (double)MAX(verdict->nr_tested, 1);

	vec_for_each(row, &verdict->functions)
		row->change = verdict__judge(verdict, &row->series,
					     row->is_tested ? risk : verdict->criteria.total_risk);
	verdict__excuse_moves(verdict, risk);
	vec_for_each(row, &verdict->functions) {
		row->change.is_large_enough =
			row->change.before >= LEAST_SHARE * verdict->total.before ||
			row->change.after >= LEAST_SHARE * verdict->total.after;
		if (row->change.finding != FINDING_MOVED && !row->change.is_large_enough)
			row->change.finding = FINDING_SAME;
	}
}

static struct series series_of(const struct counted *counted)
{
	return (struct series){ .values = { counted->values[OLD], counted->values[NEW] } };
}

/*
 * A duet's wall time leaves out waiting for a CPU even while a timer runs, so it flatters the side
 * that works more. If that is the old one, the new one must also have ended later by the clock.
 */
static void bound_by_clock(struct verdict *verdict)
{
	struct series elapsed = series__new(&verdict->design, &verdict->storage);
	struct change change;

	for (enum side side = OLD; side < NR_SIDES; side++) {
		for (size_t i = 0; i < verdict->design.count[side]; i++)
			elapsed.values[side][i] =
				(double)verdict->runs->sides[side].items[i].wall_ns / NSEC_PER_SEC;
	}
	change = verdict__judge(verdict, &elapsed, verdict->criteria.wall_risk);
	change.unit = "seconds";
	if (verdict->wall->estimate > fmax(change.estimate, 0))
		*verdict->wall = change;
}

static void judge_counters(struct verdict *verdict)
{
	const struct runs *runs = verdict->runs;
	const struct counted *wall = runs__deciding_wall_time(runs);
	const struct counted *memory =
		verdict->criteria.memory_threshold ? runs__counter(runs, PEAK_MEMORY) : NULL;

	if (verdict__is_from_single_run(verdict))
		return;
	vec_for_each(counted, &runs->counters) {
		struct series series = series_of(counted);
		double risk = counted == wall || counted == memory ? verdict->criteria.wall_risk :
								     verdict->criteria.total_risk;

		vec_push(&verdict->counters,
			 { counted->name, verdict__judge(verdict, &series, risk) });
		vec_last(&verdict->counters).change.unit = counted->unit;
	}
	if (wall)
		verdict->wall = &verdict->counters.items[wall - runs->counters.items].change;
	if (wall && verdict->design.together && verdict->total.high < 0)
		bound_by_clock(verdict);
	if (memory) {
		verdict->memory = &verdict->counters.items[memory - runs->counters.items].change;
		verdict->memory->finding =
			change__finding(verdict->memory, verdict->criteria.memory_threshold);
	}
}

static void drop_untested(struct verdict *verdict)
{
	size_t kept = 0;

	vec_for_each(row, &verdict->functions) {
		if (row->is_tested || row->change.finding == FINDING_MOVED)
			verdict->functions.items[kept++] = *row;
	}
	verdict->functions.len = kept;
}

static void find_grown_paths(struct verdict *verdict, const u32 *index_of_function)
{
	const struct runs *runs = verdict->runs;
	size_t count = intern__count(&runs->paths);
	autofree double(*means)[NR_SIDES] = xcalloc(count, sizeof(*means));

	for (enum side side = OLD; side < NR_SIDES; side++) {
		runs__for_each_cost(cost, runs, side) means[cost->path][side] +=
			(double)cost->period / (double)runs->sides[side].len;
	}
	for (u32 path = 0; path < count; path++) {
		u32 index = index_of_function[runs__sampled_function(runs, path)];
		struct function_change *row =
			index == NO_ID ? NULL : &verdict->functions.items[index];

		if (!row || row->change.finding != FINDING_SLOWER ||
		    means[path][NEW] - means[path][OLD] <= row->path_after - row->path_before)
			continue;
		row->grown_path = path;
		row->path_before = means[path][OLD];
		row->path_after = means[path][NEW];
	}
}

static int compare_functions(const void *left, const void *right, void *runs)
{
	const struct function_change *a = left, *b = right;

	return COMPARE(a->change.finding, b->change.finding)				    ?:
		       COMPARE(fabs(b->change.estimate), fabs(a->change.estimate))	    ?:
		       strcmp(runs__name(runs, a->function), runs__name(runs, b->function)) ?:
		       strcmp(runs__binary(runs, a->function), runs__binary(runs, b->function));
}

/* With a margin below the threshold, every estimate leads to one of the two clear outcomes. */
static size_t estimate_runs_needed(const struct verdict *verdict, const struct series *series,
				   double risk)
{
	struct difference now = series__difference(series, &verdict->design);
	size_t count = MIN(verdict->design.count[OLD], verdict->design.count[NEW]), needed = count;

	if (verdict__is_from_single_run(verdict))
		return USUAL_RUNS;
	while (needed < MOST_RUNS) {
		struct difference then = now;

		needed += 1 + needed / 20;
		then.error *= sqrt((double)count / (double)needed);
		then.freedom *= (double)(needed - 1) / (double)(count - 1);
		if (difference__margin(&then, risk * verdict->criteria.among) <=
		    verdict->criteria.threshold * now.before)
			break;
	}
	return needed;
}

void verdict__reach(struct verdict *verdict, const struct runs *runs, struct criteria criteria)
{
	autofree u32 *index_of_function = xcalloc(intern__count(&runs->functions), sizeof(u32));
	struct series total;

	*verdict = (struct verdict){ .runs = runs,
				     .criteria = criteria,
				     .design = design_of_runs(runs),
				     .took_turns = runs__took_turns(runs) };
	total = series__new(&verdict->design, &verdict->storage);
	choose_functions(verdict, index_of_function);
	for (enum side side = OLD; side < NR_SIDES; side++)
		fill_series(verdict, side, index_of_function, &total);
	design__consider_pairs(&verdict->design, runs, &total);
	verdict->total = verdict__judge(verdict, &total, criteria.total_risk);
	judge_functions(verdict);
	judge_counters(verdict);
	verdict__make_allowances(verdict);
	if (runs->has_stacks)
		find_grown_paths(verdict, index_of_function);
	drop_untested(verdict);
	if (verdict->functions.len)
		qsort_r(verdict->functions.items, verdict->functions.len,
			sizeof(struct function_change), compare_functions, (void *)runs);
	verdict__decide(verdict);
	if (verdict->outcome == OUTCOME_CANNOT_TELL && verdict__doubts_only_wall_time(verdict)) {
		struct series wall = series_of(runs__counter(runs, WALL_TIME));

		verdict->runs_needed = estimate_runs_needed(verdict, &wall, criteria.wall_risk);
	} else if (verdict->outcome == OUTCOME_CANNOT_TELL) {
		verdict->runs_needed = estimate_runs_needed(verdict, &total, criteria.total_risk);
	}
}
