/* Names for the kernel functions that a tracepoint's format prints with %ps. */
#pragma once

#include "model/session/session.h"

/* Call it before tracepoint__format(). It serves all the recording's tracepoints. */
void session__name_trace_functions(struct session *session, const struct evsel *evsel);
