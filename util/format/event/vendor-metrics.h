/* The metrics that this machine's cores allow. */
#pragma once

#include "arch/metrics.h"

/* Appends the generic ones, and then those of each kind of core. */
void vendor_metrics_load(struct metric_list *list);
/* Drops those that are for kinds of core which the pattern does not match. */
void vendor_metrics_keep_kind(struct metric_list *list, const char *pattern);
