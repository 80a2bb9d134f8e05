#include "cmd/trace/follower.h"

#include <fcntl.h>

#include "base/log.h"
#include "capture/losses.h"
#include "cmd/trace/event-fields.h"

/* Now, since by the time that a thread's first call is read it may have another name. */
static void meet_everyone(struct follower *follower)
{
	autovec int_vec pids = { 0 }, tids = { 0 };

	running_processes(&pids);
	vec_for_each(pid, &pids) {
		tids.len = 0;
		process_threads(*pid, &tids);
		vec_for_each(tid, &tids)
			tracees__add(&follower->tracees, *pid, *tid, NULL);
	}
}

void follower__meet_target(struct follower *follower)
{
	if (target__is_cpu_wide(&follower->options->record.target))
		meet_everyone(follower);
	vec_for_each(thread, &follower->options->record.target.threads) {
		struct traced_process *process;

		if (thread->tid < 0 || tracees__find(&follower->tracees, thread->tid))
			continue;
		process = tracees__add(&follower->tracees, thread->pid, thread->tid, NULL)->process;
		if (!follower->events->names_descriptors || process->nr_threads > 1)
			continue;
		if (!follower->awaits_exec)
			descriptors__look_up_all(&process->descriptors, thread->tid);
		/* It has ours, and keeps those that its exec does not close. */
		for (int fd = 0; follower->awaits_exec && fd <= STDERR_FILENO; fd++) {
			if (fcntl(fd, F_GETFD) == 0)
				descriptors__look_up(&process->descriptors, thread->tid, fd);
		}
	}
}

static struct tracee *add_task(struct follower *follower, s32 pid, s32 tid,
			       const struct tracee *parent)
{
	follower->lines.show_threads |= follower->tracees.all.len > 0;
	return tracees__add(&follower->tracees, pid, tid, parent);
}

/* A recording may hold more than -p or -t names. */
static bool is_outside_target(const struct trace_options *options, const struct call_hit *hit)
{
	const struct target *target = &options->record.target;

	return !trace_options__are_live(options) && target__is_attached(target) &&
	       !int_vec__contains(&target->pids, hit->pid) &&
	       !int_vec__contains(&target->tids, hit->tid);
}

static bool is_ignored(struct follower *follower, const struct evsel *evsel,
		       const struct call_hit *hit)
{
	/* Idle tasks hit tracepoints, and so does a thread that has lost its id by being reaped. */
	bool needs_no_id = hit->kind == HIT_TRACEPOINT && evsel->format && hit->tid <= 0 &&
			   (hit->tid || !event_fields__outer_tid(evsel, hit));

	/* They all have the id 0, so their calls cannot be told apart. */
	if (unlikely(hit->tid <= 0) && !needs_no_id) {
		if (!follower->has_warned_of_outsiders)
			log_warning("threads outside this PID namespace are left out");
		follower->has_warned_of_outsiders = true;
		return true;
	}
	return (follower->own_pid && hit->pid == follower->own_pid) ||
	       int_vec__contains(&follower->options->ignored_pids, hit->tid) ||
	       is_outside_target(follower->options, hit);
}

static void show_tracepoint(struct follower *follower, const struct session_event *event,
			    const struct call_hit *hit)
{
	const struct tracee *tracee = tracees__find(&follower->tracees, hit->tid);

	if (follower->awaits_exec || !trace_options__watch_cpu(follower->options, hit->cpu))
		return;
	follower__start_clock(follower, hit->time);
	follower__announce(follower);
	/* A thread goes on hitting them after its EXIT record, and the machine remembers it. */
	lines__add_tracepoint(&follower->lines, event, hit,
			      tracee   ? tracee->comm :
			      hit->tid ? event->thread->name :
					 "swapper");
	lines__add_stack(&follower->lines, event, true);
}

static void take_call_hit(struct follower *follower, const struct session_event *event,
			  struct call_hit *hit)
{
	struct tracee *tracee = tracees__find(&follower->tracees, hit->tid);

	if (!tracee)
		tracee = add_task(follower, hit->pid, hit->tid, NULL);
	follower__take_call_hit(follower, tracee, hit, event);
}

/* A thread that is not the leader survives its exec alone, under the leader's id. */
static struct tracee *find_survivor(struct follower *follower, s32 pid)
{
	vec_for_each(tracee, &follower->tracees.all) {
		if ((*tracee)->pid == pid) {
			tracees__make_leader(&follower->tracees, *tracee);
			return *tracee;
		}
	}
	return NULL;
}

static void take_comm(struct follower *follower, const struct comm_record *comm)
{
	struct tracee *tracee = tracees__find(&follower->tracees, comm->tid);

	if (!tracee && comm->is_exec)
		tracee = find_survivor(follower, comm->pid);
	if (!tracee)
		tracee = add_task(follower, comm->pid, comm->tid, NULL);
	tracee__rename(tracee, comm->name);
	call_summary__rename(&follower->summary, tracee);
	if (!comm->is_exec)
		return;
	if (!follower->awaits_exec) {
		descriptors__forget(&tracee->process->descriptors);
		tracee->process->descriptors.is_shared = false;
	} else if (tracee->state) {
		follower__show_entry(follower, tracee, -1);
	}
	follower->awaits_exec = false;
}

static void take_task(struct follower *follower, u32 type, const struct task_record *record)
{
	struct tracee *tracee = tracees__find(&follower->tracees, record->tid), *parent;

	/* At a fork, it is one whose exit was lost. */
	if (tracee) {
		follower__end_thread(follower, tracee, record->time);
		tracees__remove(&follower->tracees, tracee);
	}
	if (type == PERF_RECORD_EXIT || (trace_options__are_live(follower->options) &&
					 !trace_options__inherit(follower->options)))
		return;
	parent = tracees__find(&follower->tracees, record->parent_tid);
	tracee = add_task(follower, record->pid, record->tid, parent);
	if (!parent || parent->process == tracee->process)
		return;
	tracee->process->is_32_bit = parent->process->is_32_bit;
	descriptors__copy(&tracee->process->descriptors, &parent->process->descriptors,
			  record->time);
}

static void open_gap(struct follower *follower, u64 end)
{
	follower->gap_end = MAX(follower->gap_end, end);
	follower->epoch++;
	follower__announce(follower);
	vec_for_each(tracee, &follower->tracees.all)
		descriptors__forget(&(*tracee)->process->descriptors);
}

static void take_loss(struct follower *follower, const struct loss *loss, u64 time)
{
	if (loss->until)
		open_gap(follower, loss->until);
	else if (!trace_options__are_live(follower->options) && !follower->known_gaps.len)
		open_gap(follower, time);
	*(loss->is_ours ? &follower->nr_dropped : &follower->nr_lost) += loss->count;
	if (loss->count && !follower->options->summary_only)
		lines__add_loss(&follower->lines, loss->count);
}

static void advance_to(struct follower *follower, u64 time)
{
	const gap_list *gaps = &follower->known_gaps;

	follower->latest_time = MAX(follower->latest_time, time);
	for (; follower->next_gap < gaps->len && gaps->items[follower->next_gap].since < time;
	     follower->next_gap++)
		open_gap(follower, gaps->items[follower->next_gap].until);
	if (follower->gap_end && time > follower->gap_end) {
		follower->gap_end = 0;
		follower->epoch++;
	}
}

static void take_sample(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	struct follower *follower = container_of(tool, struct follower, tool);
	struct call_hit hit;

	if (event->sample.time < follower->start || event->sample.time > follower->end)
		return;
	advance_to(follower, event->sample.time);
	if (unlikely(!call_events__decode(follower->events, event, &hit))) {
		follower->nr_damaged++;
		open_gap(follower, hit.time);
		return;
	}
	if (hit.kind == HIT_NONE || is_ignored(follower, event->evsel, &hit))
		return;
	follower->nr_samples++;
	if (hit.kind == HIT_TRACEPOINT)
		show_tracepoint(follower, event, &hit);
	else
		take_call_hit(follower, event, &hit);
	session->stop |= follower__is_done(follower);
}

/* Every program has a vDSO, and only a 32-bit one has it so low. */
static void take_mapping(struct follower *follower, const struct mmap_record *mmap)
{
	struct tracee *tracee = tracees__find(&follower->tracees, mmap->tid);

	if (tracee && str_equal(mmap->path, "[vdso]"))
		tracee->process->is_32_bit = mmap->start <= UINT32_MAX;
}

/* Each piece of a recording begins with what /proc showed, and the one before it may be missing. */
static bool begins_piece(const struct follower *follower, const struct session_event *event)
{
	u32 type = event->record->type;

	return (type == PERF_RECORD_FORK || type == PERF_RECORD_COMM) && !event->sample.time &&
	       follower->nr_samples && !follower->gap_end;
}

static void take_record(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	struct follower *follower = container_of(tool, struct follower, tool);
	const struct record_header *record = event->record;
	struct comm_record comm;
	struct mmap_record mmap;
	struct task_record task;
	struct loss loss;

	advance_to(follower, event->sample.time);
	if (begins_piece(follower, event))
		open_gap(follower, follower->latest_time);
	switch (record->type) {
	case PERF_RECORD_COMM:
		/* One without a time is from /proc, which a live trace has read already. */
		if ((event->sample.time || !trace_options__are_live(follower->options)) &&
		    record__decode_comm(record, &comm))
			take_comm(follower, &comm);
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		if (record__decode_mmap(record, &mmap))
			take_mapping(follower, &mmap);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		if (record__decode_task(record, &task))
			take_task(follower, record->type, &task);
		break;
	case PERF_RECORD_LOST:
		/* Only the live stream's own records have a span. */
		loss = (struct loss){ .count = record__lost_count(record) };
		if (trace_options__are_live(follower->options))
			loss__decode(record, &loss);
		take_loss(follower, &loss, event->sample.time);
		break;
	default:
		break;
	}
	session->stop |= follower__is_done(follower);
}

void follower__init(struct follower *follower, const struct trace_options *options,
		    struct call_events *events, struct output *output)
{
	const struct target *target = &options->record.target;
	bool is_live = trace_options__are_live(options);

	*follower = (struct follower){
		.tool = { .sample = take_sample,
			  .record = take_record,
			  .frames.with_symbols = events->has_stacks,
			  .stacks.marks_kernel_limit = true,
			  .hide_progress = true,
			  .no_stack_warnings = !events->has_stacks },
		.end = UINT64_MAX,
		.tracees.are_running = is_live,
		.summary.is_total = options->total_summary,
		.options = options,
		.events = events,
		.lines = { .options = options,
			   .events = events,
			   .tracees = &follower->tracees,
			   .output = output,
			   .show_threads =
				   !is_live || target->threads.len > 1 ||
				   target__is_cpu_wide(target) ||
				   (target__is_workload(target) && !options->record.no_inherit) },
		.own_pid = is_live ? getpid() : 0,
		.awaits_exec = is_live && target__is_workload(target),
	};
}

void follower__free(struct follower *follower)
{
	tracees__free(&follower->tracees);
	vec_free(&follower->known_gaps);
	call_summary__free(&follower->summary);
}
