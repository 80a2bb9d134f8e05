/* The events that a CPU's vendor names, such as inst_retired.any. */
#pragma once

#include "format/event/pmu.h"

/*
 * Fills in the kernel's named events and, for a core PMU, those of the files in $PERF_EVENTS_PATH
 * and the built-in ones. Once is enough.
 */
struct error *pmu__load_events(struct pmu *pmu) __must_check;
/* Gives the built-in descriptions to the loaded events that have none. */
void vendor_events_describe(struct pmu *pmu);
/* Adds to the remedy for an unknown name how to get the vendor's events, if we have none. */
struct error *vendor_events_advise(struct pmus *pmus, struct error *unknown) ERROR_RESULT;

/* Adds the events for this PMU from a folder of JSON files, by its mapfile.csv if it has one. */
struct error *vendor_files_load(struct pmu *pmu, const char *folder, const char *cpuid)
	__must_check;
