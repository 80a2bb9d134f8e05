/* One run of a shell command, with its profile and its counters. */
#pragma once

#include "analysis/regress/runs.h"
#include "cmd/record/record-options.h"

#define TRIAL_OUTPUT_NAME "output.txt"

struct sampling {
	const char *events; /* as for -e, or NULL */
	u64 frequency;	    /* 0 for the default */
	u64 heap_interval;  /* 0 without --heap */
	struct call_graph_request call_graph;
	struct runtime_choice runtimes;
	u32 nr_rivals; /* other trials that run at the same time */
};

struct trial {
	const struct sampling *sampling;
	enum side side;
	const char *command;
	const char *prepare;   /* runs first, and is not measured; or NULL */
	const char *folder;    /* gets perf.data, perf.out and the commands' output */
	const char *directory; /* to run in, or NULL */
	bool has_own_temporary;
	const int *cpus; /* that it shares with the other side */
	size_t nr_cpus;	 /* 0 if it runs alone */
};

struct trial_result {
	bool left_processes; /* some of the command's outlive it */
	double busy_cpus;    /* on average */
};

/*
 * In a process of its own, whose directory and variables it changes. It calls @await_start just
 * before the command starts.
 */
struct error *trial__run(const struct trial *trial, struct error *(*await_start)(void *context),
			 void *context, struct trial_result *result) __must_check;
