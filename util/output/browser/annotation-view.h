/* A function's source and instructions on the terminal. */
#pragma once

#include "analysis/annotate/functions.h"
#include "binary/disassembly/options.h"

/*
 * Shows the function of a frame in @table on the open terminal, until the user leaves it. The hists
 * must have been made with keep_addresses. Returns at once with the reason if there is nothing to
 * show.
 */
struct error *annotation_view__show(struct hists *hists, const struct hist_table *table,
				    frame_id frame) __must_check;
/* Opens the terminal, shows the first of @chosen that has code, and lets the user step through
 * them. */
struct error *annotation_view__browse(struct hists *hists, const struct annotate_options *options,
				      const struct sampled_functions *chosen) __must_check;
