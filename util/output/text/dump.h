/* The text of -D: every record in hexadecimal, and then decoded. */
#pragma once

#include "base/output.h"
#include "model/session/session.h"

/* Runs an open session and prints all of its records. It does not flush @out. */
struct error *dump__run(struct session *session, struct output *out) __must_check;

/* For a tool of its own: each prints the record that its callback was given. */
void dump__sample(struct strbuf *out, struct session *session, const struct session_event *event);
void dump__record(struct strbuf *out, struct session *session, const struct session_event *event,
		  bool in_script);
/* Either of them, to the tool's output. */
tool_callback dump__take_event;
