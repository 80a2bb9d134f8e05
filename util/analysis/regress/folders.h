/* Finds the files of runs below a folder. Hidden names are skipped; numbers sort by value. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

#define RECORDING_NAME "perf.data"
#define COUNTERS_NAME "perf.out"

/* @path itself if it is a recording, as the agent's folder is; or else every recording below it, at
 * least one. */
struct error *find_recordings(const char *path, str_vec *recordings) __must_check;
struct error *find_all_recordings(const str_vec *paths, str_vec *recordings) __must_check;

/* Either may be NULL. */
struct run_files {
	char *folder;
	char *recording, *counters;
};

typedef VEC(struct run_files) run_files_list;

/*
 * A run is a folder with at most one perf.data and one perf.out anywhere below it. @path is one
 * run, unless it has several of a kind and all are in subfolders called old, new or by a number.
 */
struct error *find_runs(const char *path, run_files_list *runs) __must_check;
void run_files_list__free(run_files_list *runs);
