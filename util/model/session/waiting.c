#include "model/session/waiting.h"

#include "base/log.h"
#include "model/session/deliver.h"

const char *run_state__name(enum run_state state)
{
	static const char *const names[] = { [STATE_RUNNING] = "running",
					     [STATE_BLOCKED] = "blocked",
					     [STATE_RUNNABLE] = "runnable",
					     [STATE_UNKNOWN] = "unknown" };

	return names[state];
}

const char *run_state__frame_name(enum run_state state)
{
	/* "[unknown]" stands for code without a name. */
	return state == STATE_UNKNOWN ? "unknown-state" : run_state__name(state);
}

struct error *session__find_waits(struct session *session)
{
	struct evsel *clock = NULL;

	evlist__for_each(evsel, session->evlist) {
		/* Upstream's event of that name holds totals from BPF, without states or times. */
		if (evsel->is_off_cpu &&
		    evsel__is(evsel, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES))
			session->waits = evsel;
		if (!clock && evsel__is_clock(evsel))
			clock = evsel;
		session->has_stack_copies |= evsel__samples(evsel, PERF_SAMPLE_STACK_USER);
	}
	if (!session->options->wall)
		return NULL;
	if (!session->waits)
		return error__remedy(error__new("--wall: %s has no waits", session->reader.name),
				     "record with --off-cpu");
	if (!clock)
		return error__remedy(error__new("--wall: %s has no samples of time on the CPU",
						session->reader.name),
				     "record with --off-cpu and without -e, or add -e cpu-clock");
	if (clock->attr.exclude_kernel || clock->attr.exclude_user)
		log_warning(
			"--wall: %s has no samples of time on the CPU in %s, so a thread's total "
			"is less than the time that it lived",
			session->reader.name,
			clock->attr.exclude_kernel ? "the kernel" : "user space");
	session->wall_event = clock;
	evsel__set_name(clock, WALL_EVENT);
	return NULL;
}

/* Leaves of a wait the part that lies in the ranges. */
static void clip_to(const time_ranges *ranges, struct sample *wait)
{
	u64 end = wait->time, start = end - MIN(wait->period, end);

	wait->period = 0;
	vec_for_each(range, ranges) {
		u64 first = MAX(start, range->first), last = MIN(end, range->last);

		if (first < last) {
			wait->period += last - first;
			wait->time = start = last;
		}
	}
}

void session__deliver_among_waits(struct session *session, const struct session_event *event)
{
	struct session_event wait = *event;
	struct found_chain chain;

	if (event->evsel != session->waits) {
		if (!session->wall_event || event->evsel == session->wall_event)
			session__call_tool(session, event);
		return;
	}
	wait.state = event->sample.misc & MISC_WAIT_RUNNABLE ? STATE_RUNNABLE :
		     event->sample.misc & MISC_WAIT_UNKNOWN  ? STATE_UNKNOWN :
							       STATE_BLOCKED;
	if (session->options->time)
		clip_to(&session->time_ranges, &wait.sample);
	stack_health__count_wait(&session->stack_health, &wait.sample);
	/* How its chain was found shows in its own event, and not in the clock's. */
	if (session->wall_event && session__chain(session, event, &chain)) {
		wait.kept_chain = &chain;
		wait.sample.callchain = NULL;
	}
	if (session->wall_event)
		wait.evsel = session->wall_event;
	if (wait.sample.period)
		session__call_tool(session, &wait);
}
