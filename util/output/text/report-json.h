/* The output of "perf report --json", as Documentation/perf-report.md describes it. */
#pragma once

#include "model/session/notes.h"
#include "output/text/report-text.h"

void report_json__print(struct output *out, struct hists *hists, const struct report_style *style,
			const struct notes *notes);
