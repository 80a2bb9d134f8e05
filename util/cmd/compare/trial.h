/* One run of a shell command, with its profile and its counters. */
#pragma once

#include "cmd/record/record-options.h"

#define TRIAL_OUTPUT_NAME "output.txt"

struct sampling {
	const char *events; /* as for -e, or NULL */
	u64 frequency;	    /* 0 for the default */
	struct call_graph_request call_graph;
};

struct trial {
	const struct sampling *sampling;
	const char *command;
	const char *prepare; /* runs first, and is not measured; or NULL */
	const char *folder;  /* gets perf.data, perf.out and the commands' output */
};

/* A command that fails is an error. A signal that tells us to stop is not, and goes to
 * @stop_signal. Sets @left_processes if some of the command's outlive it. */
struct error *trial__run(const struct trial *trial, int *stop_signal, bool *left_processes)
	__must_check;
