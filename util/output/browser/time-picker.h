/* A chart of a recording's samples over time, in which the user marks a range. */
#pragma once

#include "model/session/session-options.h"

/*
 * Reads the recording once more. Sets @range to an argument of --time that is to be freed, to ""
 * for all of the time, or to NULL if the user cancels.
 */
struct error *time_picker__run(const struct session_options *options, const char *path,
			       char **range) __must_check;
