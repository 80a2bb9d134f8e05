/* What perf waits prints. */
#pragma once

#include "analysis/waits/summary.h"

/* At most so many @rows in each table. */
void waits_text__print(struct strbuf *out, const struct wait_summary *summary, size_t rows);
void waits_json__print(struct strbuf *out, const struct wait_summary *summary);

/* Such as "mutex", "timer" or "epoll_wait". */
const char *wait_reason__name(const struct wait_history *history, const struct wait_reason *reason);
