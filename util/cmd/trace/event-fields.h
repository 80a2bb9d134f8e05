/* The fields of a tracepoint's hit, written as a call's arguments are. */
#pragma once

#include "cmd/trace/arguments.h"
#include "cmd/trace/call-events.h"

/* Appends "name: value, name: value". The event must have a format. */
void event_fields__add(const struct call_events *events, const struct evsel *evsel,
		       const struct call_hit *hit, struct argument_style style, struct strbuf *out);
/* The id that the kernel's first PID namespace has for the thread that hit it; or -1. */
s32 event_fields__outer_tid(const struct evsel *evsel, const struct call_hit *hit);
