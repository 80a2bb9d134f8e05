#include "cmd/compare/experiment.h"

#include <ctype.h>
#include <fcntl.h>

#include "analysis/regress/stopping.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/progress.h"
#include "cmd/compare/store.h"

#define FEWEST_RUNS 3
#define OUTPUT_TAIL_BYTES 2000

struct experiment {
	const struct experiment_plan *plan;
	struct store store;
	struct progress progress;
	u64 start_ns;
	unsigned short seed[3];
	unsigned int looks;
	int stop_signal;
	bool left_processes[NR_SIDES];
};

/* The reason for a failure is usually among the last things that the command said. */
static void show_end_of_output(const struct store *store)
{
	autofree char *path = xasprintf("%s/" TRIAL_OUTPUT_NAME, store->scratch);
	autoclose int fd = open(path, O_RDONLY | O_CLOEXEC);
	char tail[OUTPUT_TAIL_BYTES + 1] = "";
	char *rest = tail, *line;
	bool is_cut = lseek(fd, -OUTPUT_TAIL_BYTES, SEEK_END) > 0;

	if (read(fd, tail, OUTPUT_TAIL_BYTES) <= 0)
		return;
	if (is_cut && strchr(tail, '\n'))
		text_next_line(&rest);
	while ((line = text_next_line(&rest))) {
		if (*line)
			log_message(LOG_BARE_ERROR, "| %s", line);
	}
}

static struct error *run_side(struct experiment *experiment, enum side side, bool is_warm_up)
{
	const struct experiment_plan *plan = experiment->plan;
	struct store *store = &experiment->store;
	const struct trial trial = { &plan->sampling, plan->commands[side], plan->prepare[side],
				     store->scratch };
	struct error *error;

	TRY(store__begin_run(store));
	error = trial__run(&trial, &experiment->stop_signal, &experiment->left_processes[side]);
	if (!error)
		return is_warm_up || experiment->stop_signal ? NULL : store__keep_run(store, side);
	progress__finish(&experiment->progress);
	show_end_of_output(store);
	if (is_warm_up)
		return error__context(error, "the warm-up of the %s command", side_name(side));
	return error__context(error, "run %zu of the %s command", store->counts[side] + 1,
			      side_name(side));
}

/* One run of each side. Chance decides which is first, so that neither gains from following the
 * other. */
static struct error *run_round(struct experiment *experiment, bool is_warm_up)
{
	enum side first = is_warm_up || erand48(experiment->seed) < 0.5 ? OLD : NEW;

	TRY(run_side(experiment, first, is_warm_up));
	if (!experiment->stop_signal)
		TRY(run_side(experiment, !first, is_warm_up));
	progress__update(&experiment->progress, experiment->plan->runs ?
							experiment->store.counts[OLD] :
							monotonic_ns() - experiment->start_ns);
	return NULL;
}

static struct error *decide_whether_done(struct experiment *experiment, bool *is_done)
{
	const struct experiment_plan *plan = experiment->plan;
	size_t rounds = experiment->store.counts[OLD];
	u64 elapsed = monotonic_ns() - experiment->start_ns;

	if (plan->runs)
		*is_done = rounds == plan->runs;
	else
		*is_done = rounds >= FEWEST_RUNS &&
			   elapsed + elapsed / (rounds + plan->warm_ups) > plan->most_ns;
	if (*is_done || plan->runs || rounds < runs_before_look(experiment->looks))
		return NULL;
	return check__look(&plan->check, &plan->session,
			   (const char *const *)experiment->store.sides, experiment->looks++,
			   is_done);
}

static struct error *run_rounds(struct experiment *experiment)
{
	bool is_done = false;

	for (u32 i = 0; i < experiment->plan->warm_ups && !experiment->stop_signal; i++)
		TRY(run_round(experiment, true));
	while (!is_done && !experiment->stop_signal) {
		TRY(run_round(experiment, false));
		if (!experiment->stop_signal)
			TRY(decide_whether_done(experiment, &is_done));
	}
	return NULL;
}

static struct error *gather_runs(struct experiment *experiment)
{
	const struct experiment_plan *plan = experiment->plan;
	struct error *error;

	TRY(store__open(&experiment->store, plan->folder));
	if (!plan->session.quiet)
		progress__start(&experiment->progress, "Comparing",
				plan->runs ? plan->runs : plan->most_ns);
	/* What a run would warn of is in its recording, and is said once, with the verdict. */
	log_set_verbosity(!plan->session.verbose, plan->session.verbose);
	error = run_rounds(experiment);
	log_set_verbosity(plan->session.quiet, plan->session.verbose);
	progress__finish(&experiment->progress);
	for (enum side side = OLD; side < NR_SIDES; side++) {
		if (experiment->left_processes[side])
			log_warning(
				"the %s command left processes running, and their later work is "
				"not counted; end the command with 'wait'",
				side_name(side));
	}
	return error;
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

static void tell_of_kept_runs(const struct store *store)
{
	STRBUF(folders);

	for (enum side side = OLD; side < NR_SIDES; side++)
		add_shell_word(&folders, store->sides[side]);
	log_status("%zu old and %zu new runs are kept; judge them with: perf diff --check%s",
		   store->counts[OLD], store->counts[NEW], folders.data);
}

enum outcome experiment__run(const struct experiment_plan *plan, int *stop_signal)
{
	struct experiment experiment = { .plan = plan, .start_ns = monotonic_ns() };
	struct store *store = &experiment.store;
	enum outcome outcome = OUTCOME_ERROR;

	memcpy(experiment.seed, &experiment.start_ns, sizeof(experiment.seed));
	if (!error__report(gather_runs(&experiment), OUTCOME_ERROR) && !experiment.stop_signal)
		outcome =
			check__run(&plan->check, &plan->session, (const char *const *)store->sides);
	else if (plan->folder && store->counts[OLD] && store->counts[NEW])
		tell_of_kept_runs(store);
	if (outcome != OUTCOME_ERROR && plan->after_verdict &&
	    error__report(plan->after_verdict(plan->context, store->sides), OUTCOME_ERROR))
		outcome = OUTCOME_ERROR;
	store__close(store);
	*stop_signal = experiment.stop_signal;
	return outcome;
}
