/* The verdicts of a suite: one table, and details only for what changed or failed. */
#pragma once

#include "cmd/compare/experiment.h"

struct suite_report {
	const struct experiment *experiments;
	size_t count;
	bool in_full; /* with the details of all */
};

/* The worst: a failure, then a slowdown, then a doubt. */
enum outcome suite_report__outcome(const struct suite_report *report);
void suite_report__write_page(const struct suite_report *report, bool markdown, struct strbuf *out);
void suite_report__write_json(const struct suite_report *report, struct strbuf *out);
/* It is passed on, so it holds no command and none of their output. */
void suite_report__write_html(const struct suite_report *report, const char *title,
			      struct strbuf *out);
