/* A record on its way to a tool, and the frames that a sample leads to. */
#pragma once

#include "cli/options.h"
#include "format/abi/wait-cause.h"
#include "model/stacks/stack-health.h"

enum run_state {
	STATE_RUNNING,
	STATE_BLOCKED,
	STATE_RUNNABLE,
	STATE_UNKNOWN /* one of the last two */
};

/* "running", "blocked", "runnable" or "unknown". */
const char *run_state__name(enum run_state state);
/* What stands in brackets at the end of a wait's stack. */
const char *run_state__frame_name(enum run_state state);

struct event_totals {
	u64 samples;
	u64 selected_samples, selected_period; /* by --time, --cpu and the side */
	u64 lost_records;		       /* LOST_SAMPLES records */
};

/* What samples add to. Each worker has its own, which the session sums. */
struct sample_totals {
	VEC(struct event_totals) events; /* by the event's index */
	u64 good_samples;
	u64 malformed; /* records that are too short, or of no known event */
	u64 first_malformed_offset;
	u32 first_malformed_type;
	u64 other_side; /* samples left out as the guest's or the host's */
};

/* All that one thread needs to work on samples. */
struct worker {
	unsigned int index;
	u64 batch;	     /* batches are numbered in the order of their samples */
	struct strbuf *text; /* what it adds here goes to the tool's output, in that order */
	struct resolver resolver;
	struct stack_rules stack_rules;
	enum tristate inlines; /* unset: only in stacks that are unwound while reading */
	bool has_stack_copies; /* the recording has */
	bool shows_interpreter;

	/* Private. */
	struct chain_finder chains;
	u64_vec shown_chain, shown_waker_chain;
	struct stack stack, waker_stack;
	struct stack_health health;
	struct survey leaves;
	struct sample_totals totals;
};

/* All of it is valid only during the callback. */
struct session_event {
	const struct record_header *record;
	u64 offset;
	struct evsel *evsel;  /* that it counts for; NULL for the tool's own record types */
	struct sample sample; /* of another record, the fields of its sample id */

	/* Of a sample. */
	const struct evsel *recorded_as;
	const struct thread_snapshot *thread;
	const struct thread_snapshot *waker; /* of a wait, if the tool wants it; or NULL */
	struct worker *worker;
	u64 number;
	enum run_state state; /* unless it is running, the sample is a wait */

	/* Of a wait: the span that it lies in, as far as that is chosen. Only a sum has gaps. */
	u64 wait_start, wait_end;
	u32 summed, slack; /* as in its cause */
};

/* A wait is recorded at its end. */
static inline u64 session_event__start(const struct session_event *event)
{
	return event->state ? event->wait_start : event->sample.time;
}

/* Frames are those of the event's worker. */
static inline frame_id session_event__leaf(const struct session_event *event)
{
	return resolver__frame(&event->worker->resolver, event->thread, event->sample.cpumode,
			       event->sample.ip);
}

/* The pointer lasts until the next frame is made. */
static inline const struct frame *session_event__frame(const struct session_event *event,
						       frame_id id)
{
	return resolver__at(&event->worker->resolver, id);
}

/* The frame of a branch's end. */
static inline frame_id session_event__frame_anywhere(const struct session_event *event, u64 address)
{
	return resolver__frame_anywhere(&event->worker->resolver, event->thread,
					event->sample.cpumode, address);
}

static inline frame_id session_event__data_frame(const struct session_event *event, u64 address)
{
	return resolver__data_frame(&event->worker->resolver, event->thread, event->sample.cpumode,
				    address);
}

/* Leaf first, however it was recorded; or NULL. It lasts until the worker's next. Ask only once. */
const u32_vec *session_event__stack(const struct session_event *event);
/* Likewise of the thread that ended a wait, without inlined frames. NULL if it is not known. */
const u32_vec *session_event__waker_stack(const struct session_event *event,
					  const struct wait_cause *cause);

static inline struct event_totals *sample_totals__of(struct sample_totals *totals,
						     const struct evsel *evsel)
{
	vec_extend_to(&totals->events, evsel->index + 1, 0);
	return &totals->events.items[evsel->index];
}

void sample_totals__count_malformed(struct sample_totals *totals, u64 offset, u32 type);
/* Moves all of @part over. */
void sample_totals__merge(struct sample_totals *totals, struct sample_totals *part);
