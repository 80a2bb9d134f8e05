#include "cmd/trace/replay.h"

#include "base/log.h"
#include "cmd/trace/recorded-events.h"
#include "cmd/trace/trace-run.h"

static bool can_be_read_twice(const char *path)
{
	struct stat status;

	return !str_equal(path, "-") && stat(path, &status) == 0 &&
	       (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
}

static struct error *replay(struct trace_run *run, const struct trace_options *options)
{
	struct follower *follower = &run->follower;
	struct session *session = &run->session;
	bool knows_gaps = can_be_read_twice(options->session.input);

	vec_for_each(path, &options->session.more_inputs)
		knows_gaps &= can_be_read_twice(*path);
	TRY(trace_run__init(run, options));
	TRY(session__open(session, &options->session, options->session.input));
	run->syscalls.enums.is_unusable = !session->machine.options->is_from_this_kernel;
	TRY(error__context(recorded_events__find(&run->events, session, options), "%s",
			   session->reader.name));
	TRY(trace_run__start(run));
	if (knows_gaps && run->events.has_calls)
		recorded_gaps__find(&options->session, &follower->known_gaps);
	TRY(session__run(session, &follower->tool));
	follower__finish(follower, follower->latest_time);
	trace_run__print_summary(run);
	output__flush(&run->output);
	if (!follower->nr_samples)
		log_warning("%s has no calls or tracepoints to show", session->reader.name);
	if (follower->nr_damaged)
		log_warning("%s: skipped %llu damaged entries and exits", session->reader.name,
			    follower->nr_damaged);
	if (follower->nr_untimed)
		log_warning("%s: %llu calls overlap lost events or the end of a piece, and have no "
			    "duration",
			    session->reader.name, follower->nr_untimed);
	if (follower->nr_lost && !knows_gaps && run->events.has_calls)
		log_warning("a pipe tells of a loss only at its end, so a call just before it may "
			    "have another's result; read a file to rule that out");
	return NULL;
}

struct error *trace_replay__run(const struct trace_options *options)
{
	struct trace_run run = { 0 };
	struct error *error = replay(&run, options);

	error = error__first(error, trace_run__close_output(&run));
	trace_run__free(&run);
	return error;
}
