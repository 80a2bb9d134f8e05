/* The events behind record --off-cpu. */
#pragma once

#include "cmd/record/record-options.h"

/* Before the events are configured: sets what the option implies. */
struct error *off_cpu__imply_options(struct record_options *options) __must_check;
/* Adds options->switches, with its own settings. */
void off_cpu__add_events(struct record_options *options);
