/* The text of "perf report --stdio". */
#pragma once

#include "output/text/report-table.h"

void report_text__print(struct output *out, struct hists *hists, const struct report_style *style);
