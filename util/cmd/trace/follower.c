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

static bool prints_every_call(const struct trace_options *options)
{
	return !options->summary_only && !options->least_duration && !options->failures_only;
}

static bool prints(const struct trace_options *options, u64 duration, s64 result)
{
	return !options->summary_only && (!options->failures_only || result_errno(result)) &&
	       (!options->least_duration ||
		(duration != NO_DURATION && duration >= options->least_duration));
}

static bool summarizes(const struct trace_options *options)
{
	return options->summary_only || options->with_summary;
}

static bool watches_cpu(const struct trace_options *options, int cpu)
{
	return !options->entry_cpus.len || int_vec__contains(&options->entry_cpus, cpu);
}

/* Whether every record since the tracee entered its call has been seen. */
static bool is_unbroken(const struct follower *follower, const struct tracee *tracee)
{
	return tracee->epoch == follower->epoch && !follower->gap_end;
}

static bool names_descriptors(const struct follower *follower)
{
	return follower->events->names_descriptors && !follower->gap_end && !follower->awaits_exec;
}

static void announce(struct follower *follower)
{
	if (!follower->unannounced)
		return;
	lines__add_unfinished(&follower->lines, follower->unannounced);
	steal(follower->unannounced)->state = CALL_ANNOUNCED;
}

/* Makes way for a line that ends the tracee's call. */
static void announce_others(struct follower *follower, const struct tracee *tracee)
{
	if (follower->unannounced != tracee)
		announce(follower);
}

static void end_call(struct follower *follower, struct tracee *tracee)
{
	if (follower->unannounced == tracee)
		follower->unannounced = NULL;
	tracee->state = CALL_NONE;
}

/* For a call whose end we have missed. */
static void abandon_call(struct follower *follower, struct tracee *tracee)
{
	if (follower->unannounced == tracee)
		announce(follower);
	tracee->state = CALL_NONE;
}

/* For a call that the thread ends in. */
static void cut_call_short(struct follower *follower, struct tracee *tracee, u64 time)
{
	if (!is_unbroken(follower, tracee))
		abandon_call(follower, tracee);
	if (tracee->state >= CALL_ENTERED &&
	    prints(follower->options, time - tracee->call.start, 0)) {
		announce_others(follower, tracee);
		lines__add_no_return(&follower->lines, tracee);
	}
	end_call(follower, tracee);
}

static void warn_of_compat(struct follower *follower, const struct tracee *tracee)
{
	if (follower->has_warned_of_compat || !follower->events->hidden_compat.len)
		return;
	follower->has_warned_of_compat = true;
	log_warning("%s makes 32-bit calls, and of those -e also hides %s, because the kernel "
		    "filters by number; name the calls to show, without '!'",
		    tracee->comm, follower->events->hidden_compat.data);
}

static void enter(struct follower *follower, struct tracee *tracee, const struct call_hit *hit)
{
	const struct trace_options *options = follower->options;
	struct syscall_table *syscalls = follower->events->syscalls;
	struct syscall *syscall = syscall_table__get(syscalls, hit->abi, hit->number);
	struct call *call = &tracee->call;

	abandon_call(follower, tracee);
	if (tracee->early_texts != syscall || !is_unbroken(follower, tracee))
		call->known_texts = 0;
	tracee->early_texts = NULL;
	tracee->epoch = follower->epoch;
	tracee->state = CALL_HIDDEN;
	call->syscall = syscall;
	call->start = hit->time;
	tracee->cpu = hit->cpu;
	for (size_t i = 0; i < MOST_ARGUMENTS; i++)
		call->arguments[i] =
			hit->abi == SYSCALL_COMPAT ? (u32)hit->arguments[i] : hit->arguments[i];
	if (hit->abi == SYSCALL_COMPAT)
		warn_of_compat(follower, tracee);
	if (!options->summary_only)
		syscall_table__signature(syscalls, syscall);
	if (names_descriptors(follower))
		descriptors__enter(&tracee->process->descriptors, tracee->tid, call);
}

static void start_clock(struct follower *follower, u64 time)
{
	if (!follower->lines.origin && !follower->options->full_time)
		follower->lines.origin = time;
}

static void show_entry(struct follower *follower, struct tracee *tracee, int cpu)
{
	const struct trace_options *options = follower->options;

	if (!tracee->call.syscall->is_selected || !watches_cpu(options, cpu))
		return;
	tracee->state = CALL_ENTERED;
	start_clock(follower, tracee->call.start);
	if (summarizes(options))
		call_summary__count_event(&follower->summary, tracee);
	if (prints_every_call(options)) {
		announce(follower);
		follower->unannounced = tracee;
		if (tracee->call.syscall->role == ROLE_EXIT)
			cut_call_short(follower, tracee, tracee->call.start);
	}
}

static void count_return(struct follower *follower, struct tracee *tracee,
			 const struct syscall *syscall, u64 duration, s64 result)
{
	/* A new thread returns from its parent's call. */
	bool is_birth = duration == NO_DURATION && !result &&
			(syscall->role == ROLE_FORK || syscall->role == ROLE_CLONE);

	follower->nr_untimed += duration == NO_DURATION && follower->epoch && !is_birth;
	if (!summarizes(follower->options))
		return;
	call_summary__count_event(&follower->summary, tracee);
	if (!is_birth)
		call_summary__count_call(&follower->summary, tracee, syscall, duration, result);
}

/* These two change the number as they run. */
static bool returns_from(const struct syscall *syscall, s32 number)
{
	return number == syscall->number || syscall->role == ROLE_EXEC ||
	       syscall->role == ROLE_SIGRETURN;
}

static void leave_unknown_call(struct follower *follower, struct tracee *tracee,
			       const struct call_hit *hit, const struct session_event *event)
{
	struct syscall_table *syscalls = follower->events->syscalls;
	struct syscall *syscall = syscall_table__get(syscalls, hit->abi, hit->number);
	s64 result = (s64)hit->arguments[0];

	abandon_call(follower, tracee);
	tracee->cpu = hit->cpu;
	if (!syscall->is_selected || hit->number < 0 || !watches_cpu(follower->options, hit->cpu))
		return;
	count_return(follower, tracee, syscall, NO_DURATION, result);
	if (prints(follower->options, NO_DURATION, result)) {
		announce(follower);
		syscall_table__signature(syscalls, syscall);
		lines__add_lone_return(&follower->lines, tracee, syscall, result);
		lines__add_stack(&follower->lines, event,
				 follower->options->kernel_frames_of_calls);
	}
}

static void leave(struct follower *follower, struct tracee *tracee, const struct call_hit *hit,
		  const struct session_event *event)
{
	const struct call *call = &tracee->call;
	u64 duration = hit->time - call->start;
	s64 result = (s64)hit->arguments[0];

	tracee->early_texts = NULL;
	if (!tracee->state || !is_unbroken(follower, tracee) ||
	    !returns_from(call->syscall, hit->number)) {
		leave_unknown_call(follower, tracee, hit, event);
		return;
	}
	tracee->cpu = hit->cpu;
	if (names_descriptors(follower))
		descriptors__leave(&tracee->process->descriptors, call, result);
	if (tracee->state != CALL_HIDDEN) {
		count_return(follower, tracee, call->syscall, duration, result);
		if (prints(follower->options, duration, result)) {
			announce_others(follower, tracee);
			lines__add_return(&follower->lines, tracee, hit->time, result);
			lines__add_stack(&follower->lines, event,
					 follower->options->kernel_frames_of_calls);
		}
	}
	end_call(follower, tracee);
}

/* Which of a call's two tracepoints fires first depends on who else is tracing. */
static void take_texts(struct follower *follower, struct tracee *tracee, const struct call_hit *hit)
{
	bool is_in_call = tracee->state && is_unbroken(follower, tracee);

	if (hit->kind == HIT_EXEC_PATH) {
		if (!is_in_call || !str_equal(tracee->call.syscall->name, "execve"))
			return;
	} else if (!is_in_call || tracee->call.syscall != hit->use->syscall) {
		abandon_call(follower, tracee);
		tracee->call.known_texts = 0;
		tracee->early_texts = hit->use->syscall;
		tracee->epoch = follower->epoch;
	}
	call_events__copy_texts(follower->events, hit, &tracee->call);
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

	if (follower->awaits_exec || !watches_cpu(follower->options, hit->cpu))
		return;
	start_clock(follower, hit->time);
	announce(follower);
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
	if (!hit->is_abi_known && tracee->process->is_32_bit)
		hit->abi = SYSCALL_COMPAT;
	if (hit->kind == HIT_ENTRY) {
		enter(follower, tracee, hit);
		if (!follower->awaits_exec)
			show_entry(follower, tracee, hit->cpu);
	} else if (hit->kind != HIT_EXIT) {
		take_texts(follower, tracee, hit);
	} else if (follower->awaits_exec) {
		end_call(follower, tracee);
	} else {
		leave(follower, tracee, hit, event);
	}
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
		show_entry(follower, tracee, -1);
	}
	follower->awaits_exec = false;
}

/* Any other exec returns, even if only to be killed. */
static void warn_of_privileged_exec(const struct follower *follower, const struct tracee *tracee)
{
	if (tracee->state && tracee->call.syscall->role == ROLE_EXEC &&
	    is_unbroken(follower, tracee))
		log_warning("the kernel stops tracing process %d, since it executes a program that "
			    "is set-id or unreadable; as root, -a sees it",
			    tracee->pid);
}

static void take_task(struct follower *follower, u32 type, const struct task_record *record)
{
	struct tracee *tracee = tracees__find(&follower->tracees, record->tid), *parent;

	/* At a fork, it is one whose exit was lost. */
	if (tracee) {
		warn_of_privileged_exec(follower, tracee);
		cut_call_short(follower, tracee, record->time);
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
	announce(follower);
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

void follower__announce_before(struct follower *follower, u64 time)
{
	if (follower->unannounced && follower->unannounced->call.start < time)
		announce(follower);
}

void follower__finish(struct follower *follower, u64 time)
{
	announce(follower);
	vec_for_each(entry, &follower->tracees.all) {
		const struct tracee *tracee = *entry;

		if (tracee->state == CALL_ENTERED && is_unbroken(follower, tracee) &&
		    prints(follower->options, time - MIN(time, tracee->call.start), 0))
			lines__add_unfinished(&follower->lines, tracee);
	}
}

void follower__free(struct follower *follower)
{
	tracees__free(&follower->tracees);
	vec_free(&follower->known_gaps);
	call_summary__free(&follower->summary);
}
