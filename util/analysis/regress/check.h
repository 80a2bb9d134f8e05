/* From two recordings, or two folders of them, to a verdict on standard output. */
#pragma once

#include "analysis/regress/verdict.h"
#include "model/session/session-options.h"

struct check_options {
	const char *event; /* NULL for the first */
	double threshold;  /* 0 if not given */
	bool json, markdown;
	struct strbuf *text_copy; /* gets the verdict as plain text too, or NULL */
};

// clang-format off
#define OPTIONS_CHECK(o) \
	OPT_CALLBACK(0, "threshold", &(o)->threshold, "percent", "the least slowdown that counts (default: 5)", option_threshold), \
	OPT_FLAG(0, "json", &(o)->json, "print the verdict as JSON"), \
	OPT_FLAG(0, "markdown", &(o)->markdown, "print the verdict as Markdown, for a pull request")
// clang-format on

/* After parsing: fills in the default, and refuses options that clash. */
struct error *check_options__settle(struct check_options *options) __must_check;
/* Reports errors itself. */
enum outcome check__run(const struct check_options *options, const struct session_options *session,
			const char *const paths[NR_SIDES]);
/* Prints nothing. @look is as for is_clear_at_look(). */
struct error *check__look(const struct check_options *options,
			  const struct session_options *session, const char *const paths[NR_SIDES],
			  unsigned int look, bool *is_clear) __must_check;
