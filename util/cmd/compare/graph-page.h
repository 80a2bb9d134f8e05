/* For --html: one benchmark's verdict above a differential flame graph. */
#pragma once

#include "base/log.h"
#include "base/output.h"
#include "cmd/compare/experiment.h"

/* @title may be NULL. @warnings were logged while it ran. */
struct error *experiment__write_graph_page(const struct experiment *experiment,
					   const struct session_options *session, const char *title,
					   const struct warning_log *warnings, struct output *out)
	__must_check;
