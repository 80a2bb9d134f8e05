#include "analysis/sched/timeline.h"

#include "base/log.h"

#define MOST_CPUS 8192
#define EVENTS_IN_A_BATCH 1024

static void release(struct timeline *timeline, bool all)
{
	struct handover handover = { 0 };
	const struct sched_event *events;
	size_t count;

	while ((events = backlog__take(&timeline->backlog, all, &count))) {
		for (size_t i = 0; i < count && !timeline->session->stop; i++) {
			sched_history__advance(&timeline->history, &timeline->tasks, &events[i],
					       &handover);
			timeline->visit(timeline, &events[i], &handover);
		}
	}
	timeline->session->stop |= timeline->backlog.error_code != 0;
}

static void hold(struct timeline *timeline, const struct sched_event *event)
{
	/* For the events that overtook it, a late one is as good as lost. */
	if (unlikely(event->time < timeline->now))
		backlog__mark_loss(&timeline->backlog, event->cpu, timeline->now);
	timeline->now = MAX(timeline->now, event->time);
	backlog__add(&timeline->backlog, event);
	timeline->nr_cpus = MAX(timeline->nr_cpus, event->cpu + 1U);
	if (++timeline->nr_events % EVENTS_IN_A_BATCH == 0)
		release(timeline, false);
}

static void describe_switch(struct timeline *timeline, const struct session_event *sample,
			    const struct sched_payload *payload, struct sched_event *event)
{
	struct task_table *tasks = &timeline->tasks;
	const struct task_mention *outgoing = &payload->outgoing;
	const u32_vec *frames =
		timeline->wants_stacks && outgoing->tid ? session_event__stack(sample) : NULL;

	event->current = tasks__mention(tasks, outgoing->tid, outgoing->name, event->cpu);
	if (timeline->names_next_as_kernel)
		event->subject_label = tasks__at(tasks, event->subject)->kernel_label;
	event->state = payload->state;
	event->stack = frames ? intern__add(&timeline->stacks, frames->items,
					    frames->len * sizeof(frame_id)) :
				NO_ID;
	/* Before Linux 4.14 the last state was x. */
	if (outgoing->tid && (event->state == 'X' || event->state == 'Z' || event->state == 'x'))
		tasks__bury(tasks, event->current);
}

static void describe(struct timeline *timeline, const struct session_event *sample,
		     const struct sched_payload *payload, struct sched_event *event)
{
	struct task_table *tasks = &timeline->tasks;
	const struct task_mention *subject = &payload->subject;

	/* A sample has no id once its task has been reaped. */
	tasks->ids_differ |= event->kind == SCHED_SWITCH && sample->sample.tid != -1 &&
			     sample->sample.tid != payload->outgoing.tid;
	event->subject = tasks__mention(tasks, subject->tid, subject->name, event->cpu);
	event->subject_label = tasks__at(tasks, event->subject)->label;
	if (event->kind == SCHED_SWITCH)
		describe_switch(timeline, sample, payload, event);
	else if (payload->current_tid == subject->tid)
		event->current = event->subject;
	else
		event->current = tasks__mention(tasks, payload->current_tid, NULL, event->cpu);
	event->current_label = tasks__at(tasks, event->current)->label;
	if (event->kind == SCHED_RUNTIME) {
		event->runtime = payload->runtime;
	} else if (event->kind == SCHED_MIGRATION) {
		event->from_cpu = payload->from_cpu;
		event->to_cpu = payload->to_cpu;
	}
}

static void lose_track(struct timeline *timeline, s32 cpu, u64 until)
{
	backlog__mark_loss(&timeline->backlog, cpu, until);
	for (size_t each = 0; each < timeline->watches.len; each++) {
		if (cpu < 0 || (size_t)cpu == each)
			timeline->watches.items[each].is_known = false;
	}
}

/* Switches that were never recorded hide as much as lost ones. */
static void follow_cpu(struct timeline *timeline, const struct sched_event *event,
		       const struct sched_payload *payload)
{
	bool is_switch = event->kind == SCHED_SWITCH;
	s32 current = is_switch ? payload->outgoing.tid : payload->current_tid;
	struct cpu_watch *watch;

	vec_extend_to(&timeline->watches, event->cpu + 1U, 0);
	watch = &timeline->watches.items[event->cpu];
	if (unlikely(watch->is_known && watch->tid != current)) {
		watch->has_skipped = true;
		backlog__mark_loss(&timeline->backlog, event->cpu, event->time);
	}
	watch->tid = current;
	watch->is_known = true;
	if (!is_switch)
		return;
	/* Events start and stop one by one, so at either end of a recording this is no fault. */
	timeline->nr_skips += watch->has_switched && watch->has_skipped;
	*watch = (struct cpu_watch){ payload->subject.tid, true, true, false };
}

static bool is_cpu(s32 cpu)
{
	return cpu >= 0 && cpu < MOST_CPUS;
}

static void take_sample(struct tool *tool, struct session *session,
			const struct session_event *sample)
{
	struct timeline *timeline = container_of(tool, struct timeline, tool);
	s32 cpu = sample->sample.cpu;
	struct sched_event event = {
		.time = sample->sample.time,
		.cpu = (u16)cpu,
		.kind = sched_tracepoints__kind(&timeline->tracepoints, sample->evsel),
	};
	struct sched_payload payload;

	if (event.kind == SCHED_OTHER_EVENT) {
		/* It may fill the CPU's ring, and a loss needs an event to start from. */
		if (is_cpu(cpu) && !backlog__knows_cpu(&timeline->backlog, event.cpu))
			hold(timeline, &event);
	} else if (is_cpu(cpu) && sched_tracepoints__read(&timeline->tracepoints, sample->evsel,
							  sample->sample.details, &payload)) {
		follow_cpu(timeline, &event, &payload);
		describe(timeline, sample, &payload, &event);
		hold(timeline, &event);
	} else {
		timeline->nr_damaged++;
		lose_track(timeline, is_cpu(cpu) ? cpu : -1, event.time);
	}
}

static void take_loss(struct timeline *timeline, const struct session_event *record)
{
	s32 cpu = is_cpu(record->sample.cpu) ? record->sample.cpu : -1;
	struct sched_event event = { .time = record->sample.time,
				     .nr_lost = record__lost_count(record->record),
				     .cpu = (u16)cpu,
				     .kind = SCHED_LOSS };
	bool has_start = cpu >= 0 && backlog__knows_cpu(&timeline->backlog, event.cpu);

	/* A loss that does not say when it ended may not have. */
	lose_track(timeline, has_start ? cpu : -1, event.time ? event.time : UINT64_MAX);
	if (cpu >= 0)
		hold(timeline, &event);
}

static void take_record(struct tool *tool, struct session *session,
			const struct session_event *record)
{
	struct timeline *timeline = container_of(tool, struct timeline, tool);
	u32 type = record->record->type;

	if (type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT)
		tasks__apply(&timeline->tasks, record->record);
	else if (type == PERF_RECORD_LOST)
		take_loss(timeline, record);
}

struct error *timeline__open(struct timeline *timeline, struct session *session,
			     const int_vec *cpus)
{
	struct cursor cpu_counts = features__cursor(session->features, FEATURE_NRCPUS);
	u32 available = cursor__u32(&cpu_counts);
	u32 online = cursor__u32(&cpu_counts);

	if (cpus->len && available && (u32)vec_last(cpus) >= available)
		return error__new("-C: %s is from a machine without a CPU %d", session->reader.name,
				  vec_last(cpus));
	timeline->nr_cpus = MIN(online, MOST_CPUS);
	timeline->session = session;
	timeline->tasks.threads = &session->machine.threads;
	timeline->tool = (struct tool){ .sample = take_sample,
					.record = take_record,
					.frames = { .with_symbols = timeline->wants_stacks,
						    .by_function = true },
					.hide_progress = timeline->prints_as_it_goes };
	return error__context(sched_tracepoints__init(&timeline->tracepoints, session->evlist),
			      "%s", session->reader.name);
}

struct error *timeline__choose_window(const struct timeline *timeline, const char *text,
				      struct time_range *window)
{
	autovec time_ranges ranges = { 0 };
	struct time_basis basis = time_basis__of(timeline->session->features);

	*window = (struct time_range){ 0, UINT64_MAX };
	if (!text)
		return NULL;
	TRY(error__context(time_ranges__parse(&ranges, text, &basis), "--time"));
	if (ranges.len != 1)
		return error__new("--time: '%s' is more than one span", text);
	*window = ranges.items[0];
	return NULL;
}

static bool has_losses(const struct timeline *timeline)
{
	const struct session *session = timeline->session;

	return session->totals.lost_in_rings || session->totals.lost_samples ||
	       session->queue.late_records || timeline->nr_skips || timeline->nr_damaged;
}

static void warn_of_unknowns(const struct timeline *timeline)
{
	const struct sched_history *history = &timeline->history;
	const char *name = timeline->session->reader.name;

	if (timeline->nr_damaged)
		log_warning("%s: skipped %llu damaged scheduler events", name,
			    timeline->nr_damaged);
	if (timeline->nr_skips)
		log_warning("%s: switches are missing in %llu places, and count as lost events; "
			    "'perf sched record' records all",
			    name, timeline->nr_skips);
	if (history->nr_cut && has_losses(timeline))
		log_warning("%s: %llu waits, delays and runs overlap lost events, and are left out "
			    "of the times",
			    name, history->nr_cut);
	if (!timeline->tracepoints.has_wakeups)
		log_warning("%s: it has no event sched:sched_waking, so delays after a wakeup are "
			    "left out",
			    name);
	if (timeline->tasks.ids_differ)
		log_warning(
			"%s: it was recorded in a PID namespace; the ids shown are those outside "
			"it, and each thread counts as a process",
			name);
}

struct error *timeline__run(struct timeline *timeline)
{
	struct session *session = timeline->session;
	struct error *error = session__run(session, &timeline->tool);

	/* A ring that was full to the end had no room for its LOST record. */
	if (session->totals.lost_samples > session->totals.lost_in_rings)
		backlog__mark_loss(&timeline->backlog, -1, UINT64_MAX);
	release(timeline, true);
	if (!error && timeline->backlog.error_code)
		return error__system(timeline->backlog.error_code,
				     "cannot use the temporary file of events");
	if (!error && !session->stop)
		warn_of_unknowns(timeline);
	return error;
}

void timeline__free(struct timeline *timeline)
{
	sched_tracepoints__free(&timeline->tracepoints);
	backlog__free(&timeline->backlog);
	vec_free(&timeline->watches);
	intern__free(&timeline->stacks);
	sched_history__free(&timeline->history);
	tasks__free(&timeline->tasks);
}
