/* What a session does with samples that are waits: record --off-cpu's, and --wall. */
#pragma once

#include "model/session/session.h"

/* The name that the clock event takes under --wall, when waits count as its samples too. */
#define WALL_EVENT "wall-time"

/* Once the events are known. Fails if --wall is asked of a recording that lacks either half. */
struct error *session__find_waits(struct session *session) __must_check;
/* For a sample of a recording with waits: calls the tool with what counts of it, if anything. */
void session__deliver_among_waits(struct session *session, const struct session_event *event);
/* "running", "blocked", "runnable" or "unknown". */
const char *run_state__name(enum run_state state);
/* What stands in brackets at the end of a wait's stack. */
const char *run_state__frame_name(enum run_state state);
