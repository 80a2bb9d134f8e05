/* Runs trials at the same time, each under a recorder in a process of its own. */
#pragma once

#include "cmd/compare/trial.h"

#define MOST_TRIALS_AT_ONCE 128

struct round_result {
	double busy_cpus; /* the most of any trial */
	size_t failed;	  /* the trial that an error is about */
	bool left_processes[NR_SIDES];
};

/*
 * Their commands start once all are ready, in the order given. If one fails the others are ended.
 * No other thread may run.
 */
struct error *trials__run_together(const struct trial *trials, size_t count,
				   struct round_result *result) __must_check;
