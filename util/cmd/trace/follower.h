/*
 * A session's tool that turns samples into calls: it pairs each entry with its exit, and hands them
 * to the lines and the summary. A pair that a gap touches could be halves of two calls, so it is
 * never given a duration.
 */
#pragma once

#include "cmd/trace/call-events.h"
#include "cmd/trace/call-summary.h"
#include "cmd/trace/lines.h"
#include "cmd/trace/recorded-gaps.h"
#include "model/session/session.h"

struct follower {
	struct tool tool;
	/* Samples outside these times are left out. */
	u64 start, end;
	gap_list known_gaps; /* those of a recording; the follower frees them */
	u64 latest_time;
	struct tracees tracees;
	struct call_summary summary;
	u64 nr_samples, nr_lost, nr_dropped; /* lost by the kernel, dropped by us */
	u64 nr_damaged;
	u64 nr_untimed; /* calls that returned in or after a gap */

	/* Private. */
	const struct trace_options *options;
	struct call_events *events;
	struct lines lines;
	s32 own_pid; /* 0 for a recording */
	size_t next_gap;
	bool awaits_exec;	    /* until then the workload runs our code */
	struct tracee *unannounced; /* the latest to enter a call, if that is yet to be printed */
	u64 gap_end;		    /* 0 outside a gap */
	u64 epoch;		    /* one more as a gap begins or ends */
	bool has_warned_of_compat, has_warned_of_outsiders;
};

/* All three must outlive it, and it must not move. */
void follower__init(struct follower *follower, const struct trace_options *options,
		    struct call_events *events, struct output *output);
/* Learns of the target's threads and descriptors. The events must be enabled already. */
void follower__meet_target(struct follower *follower);
/* Prints the entry of a call that began before @time and has not returned. */
void follower__announce_before(struct follower *follower, u64 time);
/* Prints the calls that are still going on as the trace ends. */
void follower__finish(struct follower *follower, u64 time);
void follower__free(struct follower *follower);

/* Private: what follower.c, which takes the records, asks of follower-pairing.c. */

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

static inline bool follower__is_done(const struct follower *follower)
{
	return lines__are_full(&follower->lines);
}
