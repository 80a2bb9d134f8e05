/* Runs the two commands of each benchmark until there is enough to judge them by, and judges. */
#pragma once

#include "analysis/regress/check.h"
#include "cmd/compare/duet.h"
#include "cmd/compare/store.h"
#include "cmd/compare/trial.h"

struct benchmark {
	const char *name; /* NULL unless it is one of a suite */
	const char *commands[NR_SIDES];
	const char *prepare[NR_SIDES]; /* or NULL */
	double threshold;	       /* 0 for the plan's */
};

struct experiment_plan {
	struct sampling sampling;
	bool chooses_stacks; /* the user gave no call graph */
	struct duet duet;
	u32 warm_ups;
	u32 runs;	    /* 0 to run until the answers are clear or the time is spent */
	u64 most_ns;	    /* for all benchmarks together */
	const char *folder; /* where to keep the runs, or NULL */
	const char *directories[NR_SIDES]; /* where the commands run; NULL for here */
	struct check_options check;
	struct session_options session;
};

/* Set the benchmark, and leave the rest zero. It must not move. */
struct experiment {
	const struct benchmark *benchmark;
	struct store store;
	struct check check;
	struct error *failure;	  /* or NULL, if it has a verdict */
	struct strbuf last_words; /* of the command that failed, as lines to show */

	/* Private. */
	double busy_cpus; /* in the warm-up */
	u64 spent_ns, look_ns;
	u32 rounds, looks; /* warm-ups too */
	size_t runs_at_look;
	bool is_done, has_passed; /* at that look */
	bool left_processes[NR_SIDES];
};

/* Leaves each with a verdict or a failure, unless stop_signal is set. */
void experiments__run(struct experiment *experiments, size_t count,
		      const struct experiment_plan *plan);
/* After a failure or a signal. */
void experiment__tell_of_kept_runs(const struct experiment *experiment);
void experiment__free(struct experiment *experiment);

/* For people: a heap is larger rather than slower. JSON has outcome__name(). */
const char *experiment_outcome__word(enum outcome outcome, bool is_of_heap);

static inline bool experiment__is_of_heap(const struct experiment *experiment)
{
	return !experiment->failure && experiment->check.verdict.runs->heap_event;
}

static inline enum outcome experiment__outcome(const struct experiment *experiment)
{
	return experiment->failure ? OUTCOME_ERROR : experiment->check.verdict.outcome;
}
