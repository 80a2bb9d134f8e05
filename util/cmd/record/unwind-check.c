#include "cmd/record/unwind-check.h"

#include "model/session/session.h"

#define SAMPLES_CHECKED 1000

struct stack_checker {
	struct tool tool;
	u64 stride;
	u64 seen;
};

static void check_sample(struct tool *tool, struct session *session,
			 const struct session_event *event)
{
	struct stack_checker *checker = container_of(tool, struct stack_checker, tool);

	if (checker->seen++ % checker->stride == 0)
		session_event__stack(event);
}

void check_recorded_stacks(const char *path, u64 nr_samples, bool has_waits)
{
	struct session_options options = { .force = true,
					   .inline_frames = TRISTATE_NO,
					   .side = SIDE_BOTH,
					   .symbols.no_debuginfod = true };
	struct stack_checker checker = {
		.tool = { .sample = check_sample, .only_stack_warnings = true },
		.stride = MAX(nr_samples / SAMPLES_CHECKED, 1),
	};
	struct session session;
	struct error *error;

	if (nr_samples < FEWEST_STACKS_WARNED_OF && !has_waits)
		return;
	error = session__open(&session, &options, path);
	error__warn(error__context(error ? error : session__run(&session, &checker.tool),
				   "cannot check the stacks"));
	session__close(&session);
}
