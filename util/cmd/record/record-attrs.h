/* Turns the options, and an event's own terms, into its attr. */
#pragma once

#include "cmd/record/record-options.h"

struct error *record_attrs__configure(const struct record_options *options, struct evsel *evsel)
	__must_check;
/* What the events that the user names have in common with those that we add. */
void record_attrs__configure_basics(const struct record_options *options, struct evsel *evsel);
void record_attrs__configure_wait_stacks(const struct record_options *options,
					 struct evsel *switches);
/* Lowers them to the kernel's limit, with a warning; an error with --strict-freq. */
struct error *record_attrs__limit_frequencies(const struct record_options *options) __must_check;
void record_attrs__configure_heap_stacks(const struct record_options *options, struct evsel *evsel);
