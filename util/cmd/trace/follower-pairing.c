/* Pairs entries with exits, and decides when each gets its line. */
#include "cmd/trace/follower.h"

#include "base/log.h"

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

/* Whether every record since the tracee entered its call has been seen. */
static bool is_unbroken(const struct follower *follower, const struct tracee *tracee)
{
	return tracee->epoch == follower->epoch && !follower->gap_end;
}

static bool names_descriptors(const struct follower *follower)
{
	return follower->events->names_descriptors && !follower->gap_end && !follower->awaits_exec;
}

void follower__announce(struct follower *follower)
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
		follower__announce(follower);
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
		follower__announce(follower);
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

void follower__start_clock(struct follower *follower, u64 time)
{
	if (!follower->lines.origin && !follower->options->full_time)
		follower->lines.origin = time;
}

void follower__show_entry(struct follower *follower, struct tracee *tracee, int cpu)
{
	const struct trace_options *options = follower->options;

	if (!tracee->call.syscall->is_selected || !trace_options__watch_cpu(options, cpu))
		return;
	tracee->state = CALL_ENTERED;
	follower__start_clock(follower, tracee->call.start);
	if (summarizes(options))
		call_summary__count_event(&follower->summary, tracee);
	if (prints_every_call(options)) {
		follower__announce(follower);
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
	if (!syscall->is_selected || hit->number < 0 ||
	    !trace_options__watch_cpu(follower->options, hit->cpu))
		return;
	count_return(follower, tracee, syscall, NO_DURATION, result);
	if (prints(follower->options, NO_DURATION, result)) {
		follower__announce(follower);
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

void follower__take_call_hit(struct follower *follower, struct tracee *tracee, struct call_hit *hit,
			     const struct session_event *event)
{
	if (!hit->is_abi_known && tracee->process->is_32_bit)
		hit->abi = SYSCALL_COMPAT;
	if (hit->kind == HIT_ENTRY) {
		enter(follower, tracee, hit);
		if (!follower->awaits_exec)
			follower__show_entry(follower, tracee, hit->cpu);
	} else if (hit->kind != HIT_EXIT) {
		take_texts(follower, tracee, hit);
	} else if (follower->awaits_exec) {
		end_call(follower, tracee);
	} else {
		leave(follower, tracee, hit, event);
	}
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

void follower__end_thread(struct follower *follower, struct tracee *tracee, u64 time)
{
	warn_of_privileged_exec(follower, tracee);
	cut_call_short(follower, tracee, time);
}

void follower__announce_before(struct follower *follower, u64 time)
{
	if (follower->unannounced && follower->unannounced->call.start < time)
		follower__announce(follower);
}

void follower__finish(struct follower *follower, u64 time)
{
	follower__announce(follower);
	vec_for_each(entry, &follower->tracees.all) {
		const struct tracee *tracee = *entry;

		if (tracee->state == CALL_ENTERED && is_unbroken(follower, tracee) &&
		    prints(follower->options, time - MIN(time, tracee->call.start), 0))
			lines__add_unfinished(&follower->lines, tracee);
	}
}
