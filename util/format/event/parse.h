/* The event language of -e. */
#pragma once

#include "base/error.h"
#include "format/event/evlist.h"

/* Adds the events and groups of a comma-separated list; after an error, none of them. */
struct error *evlist__parse(struct evlist *evlist, const char *text) __must_check;

/* Option callbacks whose target is an evlist: -e, and --filter for the events of the last -e. */
struct error *option_events(void *evlist, const char *argument);
struct error *option_event_filter(void *evlist, const char *argument);
/* Likewise for --cputype and --pmu-filter, which limit the events that follow them. */
struct error *option_core_kind(void *evlist, const char *argument);
struct error *option_pmu_filter(void *evlist, const char *argument);
/* Likewise for --pfm-events, in libpfm4's language. */
struct error *option_pfm_events(void *evlist, const char *argument);
