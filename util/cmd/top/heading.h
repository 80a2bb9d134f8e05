/* The words above a live profile. */
#pragma once

#include "cmd/top/live.h"

/* As in "(target_pid: 12)", from the target as the user gave it. */
struct error *heading__describe_target(struct strbuf *text, const struct target *target)
	__must_check;
/* Upstream's "PerfTop:" line, without its end. */
void heading__add_line(struct strbuf *text, const struct live *live, struct evsel *shown);
/* The short form, for the browser's title. */
void heading__add_status(struct strbuf *text, const struct live *live);
