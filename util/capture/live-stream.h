/*
 * Records as they happen. A thread of its own empties the rings, so that a slow reader costs none
 * until too many wait. Each round ends in FINISHED_ROUND, and the last in two. Whatever may be
 * missing, and whoever dropped it, a LOST record says so: see struct loss.
 */
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include "capture/ring.h"
#include "format/data/record-source.h"

struct live_stream_setup {
	const struct evsel *tracker; /* as for counters__watch() */
	int round_ms;		     /* or sooner, when a ring is half full */
	/* Past this, samples are dropped. The records that give them meaning have as much again. */
	size_t most_waiting_bytes;
	int realtime_priority; /* of the thread, or 0 */
};

/* The owner opens the counters and maps the rings, and the stream closes them. */
struct live_stream {
	struct counters counters;
	ring_list rings;
	/* Gives what has been taken, or else takes. So it returns false after each take. */
	struct record_source source;
	int ready_fd;	/* readable when there is something to take */
	bool has_ended; /* all is taken: it was stopped, or the tasks attached to have exited */

	/* Private. */
	struct live_stream_setup setup;
	struct strbuf taken;
	struct buffer_source unread;
	watch_list watched; /* the thread's: the signal to stop, and then the events */
	int stop_fd;
	pthread_t thread;
	bool is_running;
	sem_t started;
	struct error *failure_to_start;
	pthread_mutex_t lock; /* guards all below */
	struct strbuf waiting;
	struct loss dropped;   /* since the last take */
	size_t dropped_offset; /* of its record among the waiting ones */
	bool is_complete;
};

/* The events are the owner's to enable afterwards. From here on the stream must not move. */
struct error *live_stream__start(struct live_stream *stream, struct live_stream_setup setup)
	__must_check;
/* What has come, for a reader that does without the source. It lasts until the next take. */
const struct strbuf *live_stream__take_all(struct live_stream *stream);
/* Empties the rings a last time, for a last take. */
void live_stream__stop(struct live_stream *stream);
/* Safe on a stream that has not started. */
void live_stream__close(struct live_stream *stream);
