/*
 * The one pipeline from records to a tool. The session's thread reads, orders and applies records
 * to the machine. Samples go on to the workers, and addresses are resolved only when the tool asks.
 */
#pragma once

#include "cli/progress.h"
#include "format/data/order.h"
#include "model/session/dispatch.h"
#include "model/session/sequence.h"

struct session_totals {
	u64 records[RECORD_TYPE_LIMIT];
	struct sample_totals samples; /* whole once a run or a feed has returned */
	u64 lost_in_rings;	      /* as LOST records count them */
	u64 lost_samples;	      /* as LOST_SAMPLES records do */
	u64 skipped_samples;	      /* under load; their periods were added to others */
};

struct session {
	const struct session_options *options;
	struct reader reader; /* of a sequence, it only describes the whole */
	struct sequence sequence;
	struct evlist *evlist;
	const struct feature_set *features;
	struct machine machine;
	struct runtime *runtime; /* whose own profiler wrote the recording; or NULL */
	struct selection selection;
	struct workers workers;
	struct order_queue queue;
	struct session_totals totals;
	bool stop; /* a tool that is not parallel sets it to end the run early */

	/* Private. */
	struct tool *tool;
	struct reader *current; /* whose records are being read */
	u64 time_shift;		/* that they have been given */
	struct dso_store own_store;
	struct dispatcher dispatcher;
	struct progress progress;
	u64 round_start;       /* an offset */
	bool is_tool_prepared; /* for the events as they are */
	bool events_changed;
};

/*
 * @options must outlive the session, which must not move. @path may be a folder of pieces, and if
 * it is options->input, any further -i are read too. Close the session even if this fails.
 */
struct error *session__open(struct session *session, const struct session_options *options,
			    const char *path) __must_check;
/* Feeds the whole recording to the tool, and then warns of anything lost or damaged. */
struct error *session__run(struct session *session, struct tool *tool) __must_check;
void session__close(struct session *session);
/* Private: has the machine take up the piece that the sequence has just opened. */
void session__begin_piece(struct session *session, bool continues_last);

/*
 * For records straight from this machine's rings. The open events must outlive the session, which
 * takes over the features.
 */
void session__open_live(struct session *session, const struct session_options *options,
			struct evlist *evlist, struct feature_set *features);
/* Takes what the source has now, for one tool. Timed records reach it two rounds later. */
void session__feed(struct session *session, struct tool *tool, struct record_source *source);
/* Says why stacks are incomplete, if many of those since the last time are. */
void session__warn_of_stacks(struct session *session);

/* That of the session's own thread, from the start of a run. */
static inline struct resolver *session__resolver(const struct session *session)
{
	return &session->workers.list.items[0]->resolver;
}

static inline struct pool *session__pool(const struct session *session)
{
	return session->machine.store->commons.pool;
}

/* After a run: whether nothing was damaged or left unfinished. */
static inline bool session__is_whole(const struct session *session)
{
	return session->sequence.pieces.len ?
		       session->sequence.is_whole :
		       !session->reader.damage && !session->reader.recording.unfinished;
}

static inline bool session__has_vm_states(const struct session *session)
{
	return session->runtime && session->runtime->has_vm_states;
}

static inline struct event_totals session__event_totals(const struct session *session,
							const struct evsel *evsel)
{
	const struct sample_totals *totals = &session->totals.samples;

	return evsel->index < totals->events.len ? totals->events.items[evsel->index] :
						   (struct event_totals){ 0 };
}
