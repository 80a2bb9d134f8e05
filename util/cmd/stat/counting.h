/*
 * Counts runs of a command, or of a target, into means:
 *
 *	struct stat_options options = { .command = argv };
 *	struct counting counting = { .options = &options, .signals = &watch };
 *
 *	counting__prepare(&counting);
 *	counting__run(&counting);	as often as wanted
 *	counting__print(&counting, &text);
 *	counting__free(&counting);
 */
#pragma once

#include "base/output.h"
#include "capture/control.h"
#include "capture/signals.h"
#include "capture/workload.h"
#include "cmd/stat/print.h"

struct run_outcome {
	int exit_status;   /* the command's, as a shell reports it; 0 if a time limit ended it */
	int killed_by;	   /* the signal that the command died of, or 0 */
	int stop_signal;   /* one that told us to stop, or 0 */
	bool told_to_stop; /* through the control channel */
};

struct counting {
	struct stat_options *options;
	struct signal_watch *signals;
	struct output *intervals; /* where -I prints, or NULL */
	struct control *control;  /* or NULL */
	/* Called when nothing is left that could keep a run from starting. Optional. */
	struct error *(*before_start)(struct counting *counting);
	/* Called with the readings of each interval, or else of the whole run. Optional. */
	struct error *(*after_reading)(struct counting *counting, const struct snapshot *now);

	bound_metrics metrics;
	u32_vec row_of_event;	    /* see event_set__assign_rows() */
	bool kernel_was_denied;	    /* so only user space is counted */
	struct mean_counts means;   /* all runs so far */
	struct run_outcome outcome; /* of the latest */
	struct counters counters;   /* of the run in progress */
	struct counter_slots slots; /* likewise */
	scope_list scopes;	    /* likewise */
};

/* Completes the events. Call it once. */
struct error *counting__prepare(struct counting *counting) __must_check;
/* A command that fails is no error: see counting->outcome. */
struct error *counting__run(struct counting *counting) __must_check;
/*
 * In place of counting__run(), for a caller that runs the command itself: attach to it while it is
 * held, and collect once it has been reaped. Neither needs counting->signals.
 */
struct error *counting__attach(struct counting *counting, const struct workload *workload)
	__must_check;
struct error *counting__collect(struct counting *counting, const struct workload *workload)
	__must_check;
/* Appends the means of the runs so far, of which there must be one. */
void counting__print(const struct counting *counting, struct strbuf *out);
void counting__free(struct counting *counting);
