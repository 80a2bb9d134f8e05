#include "cmd/trace/lines.h"

#include "cmd/trace/arguments.h"

#define UNKNOWN UINT64_MAX
#define TIME_WIDTH 10
#define DURATION_WIDTH 6
#define CALL_WIDTH 69
#define UNFINISHED_WIDTH 66

static void add_milliseconds(struct strbuf *out, u64 nanoseconds, size_t width)
{
	u64 microseconds = (nanoseconds + NSEC_PER_USEC / 2) / NSEC_PER_USEC;

	strbuf__add_decimal(out, microseconds / 1000, width - strlen(".000"), ' ');
	strbuf__add_char(out, '.');
	strbuf__add_decimal(out, microseconds % 1000, 3, '0');
}

/* Returns where the call's own text starts. */
static size_t begin(struct lines *lines, const struct tracee *tracee, u64 start, u64 duration)
{
	struct strbuf *out = &lines->output->text;

	if (start == UNKNOWN)
		strbuf__add_right(out, "?", 1, TIME_WIDTH);
	else
		add_milliseconds(out, start - MIN(lines->origin, start), TIME_WIDTH);
	if (duration == UNKNOWN) {
		strbuf__add_str(out, " (         ): ");
	} else {
		strbuf__add_str(out, " (");
		add_milliseconds(out, duration, DURATION_WIDTH);
		strbuf__add_str(out, " ms): ");
	}
	if (lines->show_threads && lines->options->show_comm) {
		strbuf__add_str(out, tracee->comm);
		strbuf__add_char(out, '/');
	}
	if (lines->show_threads) {
		strbuf__add_signed(out, tracee->tid, 0);
		strbuf__add_char(out, ' ');
	}
	return out->len;
}

static void end(struct lines *lines)
{
	strbuf__add_char(&lines->output->text, '\n');
	lines->count++;
	output__relieve(lines->output);
}

static void add_call(struct lines *lines, const struct call *call)
{
	struct strbuf *out = &lines->output->text;

	strbuf__add_str(out, call->syscall->name);
	strbuf__add_char(out, '(');
	call__add_arguments(call, lines->tracees, out);
	strbuf__add_char(out, ')');
}

/* Up to the result. With @continued, only that call is named. */
static void add_ending(struct lines *lines, const struct tracee *tracee,
		       const struct syscall *continued, u64 start, u64 duration)
{
	struct strbuf *out = &lines->output->text;
	size_t column = begin(lines, tracee, start, duration);

	if (continued) {
		strbuf__add_str(out, " ... [continued]: ");
		strbuf__add_str(out, continued->name);
		strbuf__add_str(out, "())");
	} else {
		add_call(lines, &tracee->call);
	}
	strbuf__pad(out, column, CALL_WIDTH);
	strbuf__add_str(out, " = ");
}

static const struct syscall *announced(const struct tracee *tracee)
{
	return tracee->state == CALL_ANNOUNCED ? tracee->call.syscall : NULL;
}

void lines__add_unfinished(struct lines *lines, const struct tracee *tracee)
{
	size_t column;

	if (lines__are_full(lines))
		return;
	column = begin(lines, tracee, tracee->call.start, UNKNOWN);
	add_call(lines, &tracee->call);
	strbuf__pad(&lines->output->text, column, UNFINISHED_WIDTH);
	strbuf__add_str(&lines->output->text, " ...");
	end(lines);
}

void lines__add_return(struct lines *lines, const struct tracee *tracee, u64 end_time, s64 result)
{
	const struct call *call = &tracee->call;

	if (lines__are_full(lines))
		return;
	add_ending(lines, tracee, announced(tracee), call->start, end_time - call->start);
	syscall__add_result(call->syscall, call, result, lines->tracees, &lines->output->text);
	end(lines);
}

void lines__add_no_return(struct lines *lines, const struct tracee *tracee)
{
	if (lines__are_full(lines))
		return;
	add_ending(lines, tracee, announced(tracee), tracee->call.start, UNKNOWN);
	strbuf__add_char(&lines->output->text, '?');
	end(lines);
}

void lines__add_lone_return(struct lines *lines, const struct tracee *tracee,
			    const struct syscall *syscall, s64 result)
{
	if (lines__are_full(lines))
		return;
	add_ending(lines, tracee, syscall, UNKNOWN, UNKNOWN);
	syscall__add_result(syscall, NULL, result, lines->tracees, &lines->output->text);
	end(lines);
}

void lines__add_loss(struct lines *lines, u64 events)
{
	if (!lines__are_full(lines))
		strbuf__addf(&lines->output->text, "LOST %llu events!\n", events);
}
