/* What a command does with a recording. It embeds a struct tool in its own state. */
#pragma once

#include "base/output.h"
#include "model/session/event.h"

struct session;
struct tool;

typedef void tool_callback(struct tool *tool, struct session *session,
			   const struct session_event *event);

/* Any callback may be NULL. */
struct tool {
	tool_callback *sample;
	/* Every other record, after the machine has seen it, on the session's own thread. */
	tool_callback *record;
	/*
	 * While no worker runs: before the first sample, once the events have changed, after
	 * every few million samples, and soon after a worker has set @wants_pause. It may clear
	 * @is_parallel.
	 */
	void (*pause)(struct tool *tool, struct session *session);
	atomic_bool wants_pause;
	/* Now and then, in place of the progress bar. */
	void (*show_progress)(struct tool *tool, struct session *session);
	/*
	 * Samples come on all workers at once, and not in step with other records. The callback may
	 * change only what belongs to the event's worker, and must not look at the machine.
	 */
	bool is_parallel;
	struct output *out; /* where the workers' text goes, or NULL; the run ends if it fails */
	struct frame_rules frames;
	struct stack_rules stacks; /* but for the depth, which the user gives */
	enum tristate inlines;	   /* unless the user says */
	bool wants_wakers;	   /* then a wait that was recorded in pieces comes as one */
	bool keeps_pieces;	   /* apart all the same */
	bool file_order;	   /* do not sort by time */
	bool hide_progress;
	bool reports_losses;	  /* itself, from the totals */
	bool no_stack_warnings;	  /* another recording of the same program has given them */
	bool only_stack_warnings; /* the recorder has given the others */
};
