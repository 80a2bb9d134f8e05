/* The follower's half that pairs entries with exits, and decides when each gets its line. */
#pragma once

#include "cmd/trace/follower.h"

/* For any hit but a HIT_TRACEPOINT. */
void follower__take_call_hit(struct follower *follower, struct tracee *tracee, struct call_hit *hit,
			     const struct session_event *event);
/* Prints and counts the call that the tracee has entered, if it is selected. */
void follower__show_entry(struct follower *follower, struct tracee *tracee, int cpu);
/* Prints the latest entry that has no line yet, since another line is to come. */
void follower__announce(struct follower *follower);
/* The time of the first line is shown as 0. */
void follower__start_clock(struct follower *follower, u64 time);
/* Before the tracee is removed. */
void follower__end_thread(struct follower *follower, struct tracee *tracee, u64 time);
