/* The choices for a profile that come from perfconfig files, or from what a recording holds. */
#pragma once

#include "analysis/hist/hists.h"
#include "analysis/hist/patterns.h"
#include "cli/config.h"

#define USUAL_SORT "comm,dso,symbol"

// clang-format off
/* What report and top have alike. @o is a struct hist_options, whose absorbers are to be freed. */
#define OPTIONS_HISTS(o) \
	OPT_FLAG('H', "hierarchy", &(o)->columns.hierarchy, "nest the rows, one level for each sort key"), \
	OPT_CALLBACK(0, "ignore-callees", &(o)->absorbers, "regex", "count what these functions call as their own", option_regex), \
	OPT_STRING(0, "objdump", &(o)->objdump, "program", "the objdump that the browser runs"), \
	OPT_STRING('M', "disassembler-style", &(o)->disassembler_style, "style", "for its -M, such as intel")
// clang-format on

/* An option callback for a share in percent, whose target is a double. */
struct error *option_percent(void *percent, const char *argument);
/* An option callback for a time such as 100ms, whose target is a u64 of nanoseconds. */
struct error *option_time_quantum(void *quantum, const char *argument);
/* Takes the [call-graph] section. */
struct error *graph_options__configure(struct graph_options *options, const struct config *config)
	__must_check;

/*
 * Settles the mode and its default sort keys, and refuses what the recording cannot give.
 * @branches is the user's choice of -b, if any.
 */
struct error *hist_options__adapt(struct hist_options *options, const struct session *session,
				  enum tristate branches) __must_check;

/* Applies --children or --no-children, if either was typed. */
void hist_options__take_children(struct hist_options *options, enum tristate typed);
