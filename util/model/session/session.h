/*
 * The one pipeline from a recording to samples: read, decode, order, apply to the machine, and call
 * the tool. Addresses are resolved only when the tool asks.
 */
#pragma once

#include "format/data/order.h"
#include "format/data/reader.h"
#include "model/machine/sweep.h"
#include "model/machine/unwinder.h"
#include "model/session/look-ahead.h"
#include "model/session/session-options.h"
#include "model/session/stack-health.h"
#include "model/session/time-ranges.h"

/* A sample's return addresses, and how they were found. */
struct found_chain {
	struct call_chain chain;
	enum stack_origin origin;
};

enum run_state {
	STATE_RUNNING,
	STATE_BLOCKED,
	STATE_RUNNABLE,
	STATE_UNKNOWN /* one of the last two */
};

/* A record on its way to the tool. All of it is valid only during the callback. */
struct session_event {
	const struct record_header *record;
	u64 offset;
	struct evsel *evsel;		      /* NULL for the tool's own record types */
	struct sample sample;		      /* of another record, the fields of its sample id */
	struct thread *thread;		      /* of a sample */
	const struct found_chain *kept_chain; /* of a sample that a tool replays; else NULL */
	enum run_state state; /* of a sample: unless it is running, the sample is a wait */
};

struct session;

/* Embedded in a command's own state. Any callback may be NULL. */
struct tool {
	void (*sample)(struct tool *tool, struct session *session,
		       const struct session_event *event);
	/* Every other record, after the machine has seen it. */
	void (*record)(struct tool *tool, struct session *session,
		       const struct session_event *event);
	bool file_order;	/* do not sort by time */
	bool wants_symbols;	/* load them in the background */
	bool reads_every_stack; /* and does not only count their ids */
	bool hide_progress;
	bool reports_losses;	  /* itself, from the totals */
	bool no_stack_warnings;	  /* another recording of the same program has given them */
	bool only_stack_warnings; /* the recorder has given the others */
};

struct event_totals {
	u64 samples;
	u64 lost_records; /* LOST_SAMPLES records */
};

struct session_totals {
	u64 records[RECORD_TYPE_LIMIT];
	VEC(struct event_totals) events; /* by the event's index */
	u64 lost_in_rings;		 /* as LOST records count them */
	u64 lost_samples;		 /* as LOST_SAMPLES records do */
	u64 skipped_samples;		 /* under load; their periods were added to others */
	u64 good_samples;
	u64 malformed; /* too short, or of no known event */
	u64 first_malformed_offset;
	u64 other_side; /* samples left out as the guest's or the host's */
};

/* A copy of a sample that waits for the user half of its call chain. */
struct deferred_sample {
	struct record_header *record;
	u64 offset;
	u64 cookie;
	s32 tid;
};

struct session {
	const struct session_options *options;
	struct reader reader;
	struct evlist *evlist;
	const struct feature_set *features;
	struct machine machine;
	struct sysprof *sysprof; /* unless NULL, the input is a Lua profile, with VM states */
	struct session_totals totals;
	struct stack_health stack_health;
	struct evsel *waits;	  /* the event of record --off-cpu, or NULL */
	struct evsel *wall_event; /* with --wall, the only one that the tool gets samples of */
	bool has_stack_copies;
	bool stop; /* a tool sets it to end the run early */

	/* Private. */
	struct tool *tool;
	struct symbol_options symbols;
	char *cache_root, *os_release;
	u64 round_start; /* an offset */
	u64 bytes_in_round;
	bool events_changed;
	struct order_queue queue;
	struct look_ahead ahead;
	time_ranges time_ranges;
	bool filters_samples;
	struct hashmap previous_count_by_id;
	u64_vec previous_counts;
	VEC(struct deferred_sample) deferred;
	u64_vec chain;
	struct unwinder unwinder;
};

/* @options must outlive the session, which must not move. Close it even if this fails. */
struct error *session__open(struct session *session, const struct session_options *options,
			    const char *path) __must_check;
/* Feeds the whole recording to the tool, and then warns of anything lost or damaged. */
struct error *session__run(struct session *session, struct tool *tool) __must_check;
void session__close(struct session *session);
/* prefaulter__start(), if the recording is large enough to gain by it. */
struct prefaulter *session__prefault(const struct session *session);

/*
 * For records straight from this machine's rings. The open events must outlive the session, which
 * takes over the features.
 */
void session__open_live(struct session *session, const struct session_options *options,
			struct evlist *evlist, struct feature_set *features);
/* Takes what the source has now. Records with a time reach the tool two FINISHED_ROUNDs later. */
void session__feed(struct session *session, struct tool *tool, struct record_source *source);
/* Between feeds: machine__sweep() and machine__forget_frames(), with what depends on them here. */
void session__sweep(struct session *session, const space_list *also_in_use);
void session__forget_frames(struct session *session);

static inline frame_id session__leaf(struct session *session, const struct session_event *event)
{
	return machine__frame(&session->machine, event->thread, event->sample.cpumode,
			      event->sample.ip);
}

/* Returns false if the sample has none. The addresses last until the next call. */
bool session__chain(struct session *session, const struct session_event *event,
		    struct found_chain *found);
/* The sample's call stack, however it was recorded; NO_ID if it has none. */
stack_id session__stack(struct session *session, const struct session_event *event);

static inline struct event_totals session__event_totals(const struct session *session,
							const struct evsel *evsel)
{
	const struct session_totals *totals = &session->totals;

	return evsel->index < totals->events.len ? totals->events.items[evsel->index] :
						   (struct event_totals){ 0 };
}
