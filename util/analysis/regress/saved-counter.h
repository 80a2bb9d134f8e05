/* The counters in saved output of "perf stat". */
#pragma once

#include "analysis/regress/local-number.h"
#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

/* The line at the foot of the text form, and the one that "perf compare" adds. */
#define SAVED_ELAPSED "time elapsed"
#define PEAK_MEMORY_NAME "peak-memory"

/* Numbers are kept as text in JSON's form, so that they stay exact. */
struct saved_counter {
	const char *name;
	const char *unit;    /* "" for a plain count */
	const char *value;   /* NULL if there is none */
	const char *status;  /* "not counted" or "not supported", in its place */
	const char *scope;   /* a CPU, core, thread or cgroup; or NULL */
	const char *time;    /* the end of its interval, or NULL */
	const char *spread;  /* in percent, of repeated runs; or NULL */
	const char *running; /* the percentage of the time that it was counting, or NULL */
	u32 report;	     /* from 1; a file can hold several */
	u32 line;
	bool is_guess; /* only its name sets it apart from the workload's output */
};

struct saved_stat {
	VEC(struct saved_counter) counters;
	struct arena storage;
};
