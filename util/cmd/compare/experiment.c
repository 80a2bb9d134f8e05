#include "cmd/compare/experiment.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>

#include "analysis/regress/stopping.h"
#include "base/clock.h"
#include "base/log.h"
#include "cli/progress.h"
#include "cmd/compare/round.h"
#include "cmd/compare/shell.h"
#include "cmd/record/buffers.h"

#define FEWEST_RUNS 3
/* How many times as much time a benchmark gets while it has not passed. */
#define WEIGHT_OF_DOUBT 8
/* In a suite, the time after this share is kept for those. */
#define SHARE_FOR_ALL 0.75
/* And each is looked at again once its runs have grown by this factor. */
#define GROWTH_IN_DOUBT 1.2

struct campaign {
	const struct experiment_plan *plan;
	struct experiment *experiments;
	size_t count;
	u64 start_ns;
	unsigned short seed[3];
};

/* What all trials of a round have in common. */
struct round_plan {
	struct sampling sampling;
	struct seating seating; /* zeroes unless the sides run together */
	bool is_warm_up;
};

/* A command that prepares, or tells the sides apart, has files that a twin would use too. */
static bool may_run_beside_itself(const struct experiment_plan *plan,
				  const struct benchmark *benchmark)
{
	return !plan->directories[OLD] && !benchmark->prepare[OLD] &&
	       !strstr(benchmark->commands[OLD], "PERF_SIDE") &&
	       !strstr(benchmark->commands[NEW], "PERF_SIDE");
}

/* A duet warms up one side at a time and on all CPUs, which shows how many it can use. */
static struct round_plan plan_round(const struct experiment_plan *plan,
				    const struct experiment *experiment)
{
	struct round_plan round = { plan->sampling,
				    .is_warm_up = experiment->rounds < plan->warm_ups };
	bool suits_auto;

	if (plan->duet.cpus.len && !round.is_warm_up) {
		round.seating = duet__seat(&plan->duet, experiment->busy_cpus,
					   may_run_beside_itself(plan, experiment->benchmark));
		round.sampling.nr_rivals = round.seating.pairs * NR_SIDES - 1;
	}
	/* Only paths need stacks, so they must not cost the verdict any samples. */
	suits_auto = buffers__suit_auto(round.sampling.frequency, round.seating.cpus_per_pair,
					round.sampling.nr_rivals);
	if (plan->chooses_stacks)
		error__free(option_call_graph_mode(
			&round.sampling.call_graph,
			suits_auto || round.sampling.heap_interval ? "auto" : "fp"));
	return round;
}

static struct error *explain_failure(struct experiment *experiment, const struct round_plan *round,
				     const struct trial *trial, struct error *error)
{
	autofree char *path = xasprintf("%s/" TRIAL_OUTPUT_NAME, trial->folder);
	autoclose int output = open(path, O_RDONLY | O_CLOEXEC);

	add_end_of_output(&experiment->last_words, output);
	if (round->seating.pairs && !error->remedy)
		error = error__remedy(
			error,
			"in a duet the commands run at the same time, so they must not "
			"share a file or a port; each has its own $TMPDIR%s",
			round->seating.pairs > 1 ?
				", and with --duet-pairs 1 none runs beside itself" :
				"");
	if (round->is_warm_up)
		return error__context(error, "the warm-up of the %s command",
				      side_name(trial->side));
	return error__context(error, "run %zu of the %s command",
			      experiment->store.counts[trial->side] + 1, side_name(trial->side));
}

/* Runs so many trials at once. The sides alternate from @first on, and so does who leads a pair. */
static struct error *run_trials(const struct experiment_plan *plan, struct experiment *experiment,
				const struct round_plan *round, enum side first, size_t count)
{
	struct trial trials[MOST_TRIALS_AT_ONCE] = { 0 };
	size_t nr_cpus = round->seating.cpus_per_pair;
	struct round_result result = { 0 };
	struct error *error;

	for (size_t place = 0; place < count; place++) {
		enum side side = (first + place + place / NR_SIDES) % NR_SIDES;

		TRY(store__begin_run(&experiment->store, place));
		trials[place] = (struct trial){
			.sampling = &round->sampling,
			.side = side,
			.command = experiment->benchmark->commands[side],
			.prepare = experiment->benchmark->prepare[side],
			.folder = experiment->store.scratch.items[place],
			.directory = plan->directories[side],
			.has_own_temporary = plan->duet.cpus.len,
			.cpus = nr_cpus ? plan->duet.cpus.items + place / NR_SIDES * nr_cpus : NULL,
			.nr_cpus = nr_cpus
		};
	}
	error = trials__run_together(trials, count, &result);
	if (error)
		return explain_failure(experiment, round, &trials[result.failed], error);
	if (round->is_warm_up)
		experiment->busy_cpus = MAX(experiment->busy_cpus, result.busy_cpus);
	for (size_t place = 0; place < count; place++) {
		experiment->left_processes[trials[place].side] |=
			result.left_processes[trials[place].side];
		if (!round->is_warm_up)
			TRY(store__keep_run(&experiment->store, place, trials[place].side));
	}
	return NULL;
}

static struct error *run_round(struct campaign *campaign, struct experiment *experiment)
{
	const struct experiment_plan *plan = campaign->plan;
	struct round_plan round = plan_round(plan, experiment);
	size_t pairs = round.seating.pairs;
	/* Chance decides which is first, so that neither gains from following the other. */
	enum side first = round.is_warm_up || erand48(campaign->seed) < 0.5 ? OLD : NEW;

	experiment->rounds++;
	if (plan->runs)
		pairs = MIN(pairs, plan->runs - experiment->store.counts[OLD]);
	if (pairs)
		return run_trials(plan, experiment, &round, experiment->rounds % NR_SIDES,
				  NR_SIDES * pairs);
	TRY(run_trials(plan, experiment, &round, first, 1));
	return run_trials(plan, experiment, &round, !first, 1);
}

static struct error *judge(const struct campaign *campaign, struct experiment *experiment)
{
	struct check_options options = campaign->plan->check;

	options.threshold = experiment->benchmark->threshold ?: options.threshold;
	options.nr_others = campaign->count - 1;
	check__free(&experiment->check);
	return check__make(&experiment->check, &options, &campaign->plan->session,
			   (const char *const *)experiment->store.sides);
}

/* Only the planned looks have a part of the risk, so no other may stop on a slowdown. */
static struct error *look(const struct campaign *campaign, struct experiment *experiment)
{
	size_t runs = experiment->store.counts[OLD];
	u64 start = monotonic_ns();

	while (runs >= runs_before_look(experiment->looks + 1))
		experiment->looks++;
	TRY(judge(campaign, experiment));
	if (runs >= runs_before_look(experiment->looks))
		experiment->is_done =
			verdict__is_clear(&experiment->check.verdict, experiment->looks++);
	experiment->has_passed = experiment->check.verdict.outcome == OUTCOME_NOT_SLOWER;
	experiment->runs_at_look = runs;
	/* What this process holds would count for the peak memory of the runs to come. */
	check__free(&experiment->check);
	experiment->look_ns = monotonic_ns() - start;
	return NULL;
}

static bool is_look_due(const struct campaign *campaign, const struct experiment *experiment)
{
	size_t runs = experiment->store.counts[OLD];

	return runs >= runs_before_look(experiment->looks) ||
	       (campaign->count > 1 && experiment->looks && !experiment->has_passed &&
		(double)runs >= GROWTH_IN_DOUBT * (double)experiment->runs_at_look);
}

static bool has_had_its_share(const struct campaign *campaign, const struct experiment *experiment)
{
	return campaign->count > 1 && experiment->has_passed &&
	       (double)(monotonic_ns() - campaign->start_ns) >
		       SHARE_FOR_ALL * (double)campaign->plan->most_ns;
}

/* The verdicts at the end take about as long as the latest looks. */
static bool has_time_for(const struct campaign *campaign, const struct experiment *experiment)
{
	u64 needed = monotonic_ns() - campaign->start_ns +
		     experiment->spent_ns / MAX(experiment->rounds, 1);

	for (size_t i = 0; i < campaign->count; i++)
		needed += campaign->experiments[i].look_ns * 3 / 2;
	return experiment->store.counts[OLD] < FEWEST_RUNS || needed <= campaign->plan->most_ns;
}

static struct error *advance(struct campaign *campaign, struct experiment *experiment)
{
	const struct experiment_plan *plan = campaign->plan;
	u64 start = monotonic_ns();

	experiment->is_done = plan->runs ? experiment->store.counts[OLD] == plan->runs :
					   !has_time_for(campaign, experiment);
	if (experiment->is_done)
		return NULL;
	if (has_had_its_share(campaign, experiment)) {
		experiment->is_done = experiment->runs_at_look == experiment->store.counts[OLD];
		return experiment->is_done ? NULL : look(campaign, experiment);
	}
	TRY(run_round(campaign, experiment));
	experiment->spent_ns += monotonic_ns() - start;
	return !plan->runs && is_look_due(campaign, experiment) ? look(campaign, experiment) : NULL;
}

static u64 claim_on_time(const struct campaign *campaign, const struct experiment *experiment)
{
	if (has_had_its_share(campaign, experiment))
		return 0;
	return experiment->spent_ns / (experiment->has_passed ? 1 : WEIGHT_OF_DOUBT);
}

/* The open one that has had the least of its share; or NULL. */
static struct experiment *next_in_turn(const struct campaign *campaign, u64 *runs_done)
{
	struct experiment *next = NULL;

	*runs_done = 0;
	for (struct experiment *each = campaign->experiments;
	     each < campaign->experiments + campaign->count; each++) {
		*runs_done += each->store.counts[OLD];
		if (!each->is_done && !each->failure &&
		    (!next || claim_on_time(campaign, each) < claim_on_time(campaign, next)))
			next = each;
	}
	return next;
}

static void gather_runs(struct campaign *campaign)
{
	const struct experiment_plan *plan = campaign->plan;
	struct progress progress = { 0 };
	struct experiment *next;
	u64 runs_done;

	if (!plan->session.quiet)
		progress__start(&progress, "Comparing",
				plan->runs ? plan->runs * campaign->count : plan->most_ns);
	/* What a run would warn of is in its recording, and is said once, with the verdict. */
	log_set_verbosity(!plan->session.verbose, plan->session.verbose);
	while (!stop_signal && (next = next_in_turn(campaign, &runs_done))) {
		progress__update(&progress,
				 plan->runs ? runs_done : monotonic_ns() - campaign->start_ns);
		next->failure = advance(campaign, next);
	}
	log_set_verbosity(plan->session.quiet, plan->session.verbose);
	progress__finish(&progress);
}

static void conclude(const struct campaign *campaign, struct experiment *experiment)
{
	const char *name = experiment->benchmark->name;

	for (enum side side = OLD; side < NR_SIDES; side++) {
		if (experiment->left_processes[side])
			log_warning("%s%sthe %s command left processes running, and their later "
				    "work is "
				    "not counted; end the command with 'wait'",
				    name ?: "", name ? ": " : "", side_name(side));
	}
	if (!experiment->failure && !is_stopped())
		experiment->failure = judge(campaign, experiment);
}

void experiments__run(struct experiment *experiments, size_t count,
		      const struct experiment_plan *plan)
{
	struct campaign campaign = { plan, experiments, count, .start_ns = monotonic_ns() };

	memcpy(campaign.seed, &campaign.start_ns, sizeof(campaign.seed));
	for (size_t i = 0; i < count; i++) {
		const char *name = experiments[i].benchmark->name;
		autofree char *own = plan->folder && *plan->folder && name ?
					     xasprintf("%s/%s", plan->folder, name) :
					     NULL;

		experiments[i].failure = store__open(&experiments[i].store, own ?: plan->folder);
	}
	gather_runs(&campaign);
	for (size_t i = 0; i < count; i++)
		conclude(&campaign, &experiments[i]);
}

static void add_shell_word(struct strbuf *out, const char *word)
{
	bool is_plain = *word != '-';

	for (const char *at = word; *at; at++)
		is_plain &= isalnum((u8)*at) || strchr("/._-", *at);
	strbuf__add_str(out, is_plain ? " " : *word == '-' ? " './" : " '");
	for (; *word; word++)
		strbuf__addf(out, "%s%c", *word == '\'' ? "'\\'" : "", *word);
	strbuf__fill(out, '\'', !is_plain);
}

void experiment__tell_of_kept_runs(const struct experiment *experiment)
{
	const struct store *store = &experiment->store;
	STRBUF(folders);

	if (store->is_temporary || !store->counts[OLD] || !store->counts[NEW])
		return;
	for (enum side side = OLD; side < NR_SIDES; side++)
		add_shell_word(&folders, store->sides[side]);
	log_status("%zu old and %zu new runs are kept; judge them with: perf diff --check%s",
		   store->counts[OLD], store->counts[NEW], folders.data);
}

void experiment__free(struct experiment *experiment)
{
	check__free(&experiment->check);
	store__close(&experiment->store);
	error__free(steal(experiment->failure));
	strbuf__free(&experiment->last_words);
}

const char *experiment_outcome__word(enum outcome outcome, bool is_of_heap)
{
	if (is_of_heap && outcome == OUTCOME_SLOWER)
		return "larger";
	return is_of_heap && outcome == OUTCOME_NOT_SLOWER ? "not larger" : outcome__name(outcome);
}
