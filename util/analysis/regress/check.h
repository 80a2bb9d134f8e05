/* From two recordings, or two folders of them, to a verdict on standard output. */
#pragma once

#include "analysis/regress/verdict.h"
#include "model/session/session-options.h"

struct check_options {
	const char *event;	 /* NULL for the first */
	double threshold;	 /* 0 if not given */
	double memory_threshold; /* 0 if peak memory does not count */
	size_t nr_others;	 /* checks that share the chance of a false alarm with this one */
	bool json, markdown;
};

/* All zeroes is empty. It must not move. */
struct check {
	str_vec recordings[NR_SIDES];
	struct runs runs;
	struct verdict verdict;
};

// clang-format off
#define OPTIONS_CHECK(o) \
	OPT_CALLBACK(0, "threshold", &(o)->threshold, "percent", "the least slowdown that counts (default: 5)", option_threshold), \
	OPT_CALLBACK(0, "memory-threshold", &(o)->memory_threshold, "percent", "also fail if peak memory grows by this much", option_threshold), \
	OPT_FLAG(0, "json", &(o)->json, "print the verdict as JSON"), \
	OPT_FLAG(0, "markdown", &(o)->markdown, "print the verdict as Markdown, for a pull request")
// clang-format on

/* After parsing: fills in the default, and refuses options that clash. */
struct error *check_options__settle(struct check_options *options) __must_check;
/* Reads the runs and reaches the verdict. Free @check even if this fails. */
struct error *check__make(struct check *check, const struct check_options *options,
			  const struct session_options *session, const char *const paths[NR_SIDES])
	__must_check;
/* Opens the JSON document of a verdict, or of several. */
struct json check__begin_json(struct strbuf *out);
/* To standard output. Returns @outcome, unless that fails. */
enum outcome check__print_text(const struct strbuf *text, enum outcome outcome);
enum outcome check__print(const struct check *check, const struct check_options *options,
			  bool in_full);
void check__free(struct check *check);
/* All of that. Reports errors itself. */
enum outcome check__run(const struct check_options *options, const struct session_options *session,
			const char *const paths[NR_SIDES]);
