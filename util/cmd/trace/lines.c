#include "cmd/trace/lines.h"

#include "cmd/trace/event-fields.h"

#define UNKNOWN UINT64_MAX
#define TIME_WIDTH 10
#define DURATION_WIDTH 6
#define CALL_WIDTH 69
#define UNFINISHED_WIDTH 66
#define STACK_INDENT 39

struct line_owner {
	const char *comm;
	s32 tid, cpu;
};

static struct line_owner owner_of(const struct tracee *tracee)
{
	return (struct line_owner){ tracee->comm, tracee->tid, tracee->cpu };
}

static struct argument_style style_of(const struct lines *lines)
{
	return (struct argument_style){ lines->tracees, lines->options->show_argument_names };
}

static void add_milliseconds(struct strbuf *out, u64 nanoseconds, size_t width)
{
	u64 microseconds = (nanoseconds + NSEC_PER_USEC / 2) / NSEC_PER_USEC;

	strbuf__add_decimal(out, microseconds / 1000, width - strlen(".000"), ' ');
	strbuf__add_char(out, '.');
	strbuf__add_decimal(out, microseconds % 1000, 3, '0');
}

/* Returns where the call's own text starts. */
static size_t begin(struct lines *lines, struct line_owner owner, u64 start, u64 duration)
{
	struct strbuf *out = &lines->output->text;

	if (start == UNKNOWN)
		strbuf__add_right(out, "?", 1, TIME_WIDTH);
	else
		add_milliseconds(out, start - MIN(lines->origin, start), TIME_WIDTH);
	if (lines->options->show_cpu)
		strbuf__addf(out, " [%03d]", owner.cpu);
	if (!lines->options->show_duration || !lines->events->has_calls) {
		strbuf__add_char(out, ' ');
	} else if (duration == UNKNOWN) {
		strbuf__add_str(out, " (         ): ");
	} else {
		strbuf__add_str(out, " (");
		add_milliseconds(out, duration, DURATION_WIDTH);
		strbuf__add_str(out, " ms): ");
	}
	if (lines->show_threads && lines->options->show_comm) {
		strbuf__add_str(out, owner.comm);
		strbuf__add_char(out, '/');
	}
	if (lines->show_threads) {
		strbuf__add_signed(out, owner.tid, 0);
		strbuf__add_char(out, ' ');
	}
	return out->len;
}

static bool has_room(struct lines *lines)
{
	lines->has_dropped_line = lines__are_full(lines);
	return !lines->has_dropped_line;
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
	call__add_arguments(call, style_of(lines), out);
	strbuf__add_char(out, ')');
}

/* Up to the result. With @continued, only that call is named. */
static void add_ending(struct lines *lines, const struct tracee *tracee,
		       const struct syscall *continued, u64 start, u64 duration)
{
	struct strbuf *out = &lines->output->text;
	size_t column = begin(lines, owner_of(tracee), start, duration);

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

	if (!has_room(lines))
		return;
	column = begin(lines, owner_of(tracee), tracee->call.start, UNKNOWN);
	add_call(lines, &tracee->call);
	strbuf__pad(&lines->output->text, column, UNFINISHED_WIDTH);
	strbuf__add_str(&lines->output->text, " ...");
	end(lines);
}

void lines__add_return(struct lines *lines, const struct tracee *tracee, u64 end_time, s64 result)
{
	const struct call *call = &tracee->call;

	if (!has_room(lines))
		return;
	add_ending(lines, tracee, announced(tracee), call->start, end_time - call->start);
	syscall__add_result(call->syscall, call, result, lines->tracees, &lines->output->text);
	end(lines);
}

void lines__add_no_return(struct lines *lines, const struct tracee *tracee)
{
	if (!has_room(lines))
		return;
	add_ending(lines, tracee, announced(tracee), tracee->call.start, UNKNOWN);
	strbuf__add_char(&lines->output->text, '?');
	end(lines);
}

void lines__add_lone_return(struct lines *lines, const struct tracee *tracee,
			    const struct syscall *syscall, s64 result)
{
	if (!has_room(lines))
		return;
	add_ending(lines, tracee, syscall, UNKNOWN, UNKNOWN);
	syscall__add_result(syscall, NULL, result, lines->tracees, &lines->output->text);
	end(lines);
}

void lines__add_tracepoint(struct lines *lines, const struct session_event *event,
			   const struct call_hit *hit, const char *comm)
{
	struct strbuf *out = &lines->output->text;

	if (!has_room(lines))
		return;
	begin(lines, (struct line_owner){ comm, hit->tid, hit->cpu }, hit->time, UNKNOWN);
	strbuf__add_str(out, evsel__name(event->evsel));
	strbuf__add_char(out, '(');
	if (event->evsel->format)
		event_fields__add(lines->events, event->evsel, hit, style_of(lines), out);
	strbuf__add_char(out, ')');
	end(lines);
}

static void add_frame(const struct frame *frame, struct strbuf *out)
{
	const struct dso *dso = frame__dso(frame);

	strbuf__fill(out, ' ', STACK_INDENT);
	if (frame->symbol)
		strbuf__add_str(out, frame->symbol->name);
	else
		strbuf__addf(out, "[%#llx]", frame__address(frame));
	if (frame->symbol && frame->symbol->inlined)
		strbuf__add_str(out, " (inlined)");
	else if (frame->kind != FRAME_MARKER)
		strbuf__addf(out, " (%s)",
			     !dso		 ? "[unknown]" :
			     dso__is_kernel(dso) ? dso->short_name :
						   dso->long_name);
	strbuf__add_char(out, '\n');
}

void lines__add_stack(struct lines *lines, const struct session_event *event, bool with_kernel)
{
	const u32_vec *stack = lines->events->has_stacks && !lines->has_dropped_line ?
				       session_event__stack(event) :
				       NULL;
	u32 left = lines->options->most_frames;

	for (size_t i = 0; stack && i < stack->len && left; i++) {
		const struct frame *frame = session_event__frame(event, stack->items[i]);

		if (!with_kernel && frame->cpumode == PERF_RECORD_MISC_KERNEL)
			continue;
		add_frame(frame, &lines->output->text);
		left--;
	}
}

void lines__add_loss(struct lines *lines, u64 events)
{
	if (!lines__are_full(lines))
		strbuf__addf(&lines->output->text, "LOST %llu events!\n", events);
}
