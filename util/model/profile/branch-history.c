#include "model/profile/branch-history.h"

#define LONGEST_CALL 8 /* in bytes */
/* Of branch__type(). */
#define TYPE_UNKNOWN 0
#define TYPE_CONDITIONAL 1

void branch_note__add(struct branch_note *sum, const struct branch_note *note, u64 times)
{
	sum->cycles += note->cycles * times;
	sum->loop_cycles += note->loop_cycles * times;
	sum->nr_timed += note->nr_timed * times;
	sum->nr_loops += note->nr_loops * times;
	sum->nr_iterations += note->nr_iterations * times;
	sum->nr_taken += note->nr_taken * times;
	sum->nr_judged += note->nr_judged * times;
	sum->nr_predicted += note->nr_predicted * times;
	sum->nr_aborted += note->nr_aborted * times;
	sum->types |= note->types;
	sum->traits |= note->traits;
}

static void note_target(struct branch_note *note, const struct branch_entry *branch)
{
	u64 differing = branch->from ^ branch->to;

	note->nr_taken++;
	note->nr_judged += !!(branch->flags & (BRANCH_PREDICTED | BRANCH_MISPREDICTED));
	note->nr_predicted += !!(branch->flags & BRANCH_PREDICTED);
	note->nr_aborted += !!(branch->flags & BRANCH_ABORTED);
	if (branch__type(branch) == TYPE_UNKNOWN)
		return;
	if (branch__type(branch) == TYPE_CONDITIONAL)
		note->traits |= branch->to > branch->from ? BRANCH_FORWARD : BRANCH_BACKWARD;
	else
		note->types |= 1U << branch__type(branch);
	if (differing >> 12)
		note->traits |= differing >> 21 ? BRANCH_CROSSES_2M : BRANCH_CROSSES_4K;
}

static bool is_same_way(const struct branch_entry *a, const struct branch_entry *b, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (a[i].from != b[i].from || a[i].to != b[i].to)
			return false;
	}
	return true;
}

/* The shortest run of branches at the start that is repeated at once; or one branch, once. */
static size_t find_loop(const struct branch_entry *branches, size_t count, size_t *iterations)
{
	for (size_t length = 1; 2 * length <= count; length++) {
		*iterations = 1;
		while ((*iterations + 1) * length <= count &&
		       is_same_way(branches, branches + *iterations * length, length))
			++*iterations;
		if (*iterations > 1)
			return length;
	}
	*iterations = 1;
	return 1;
}

static void add_loop(struct branch_history *history, const struct session_event *event,
		     const struct branch_entry *branches, size_t length, size_t iterations)
{
	size_t start = history->frames.len;
	struct branch_note *notes;
	u64 cycles = 0;

	for (size_t i = 0; i < length; i++) {
		vec_push(&history->frames, session_event__frame_anywhere(event, branches[i].to));
		vec_push(&history->frames, session_event__frame_anywhere(event, branches[i].from));
	}
	vec_extend_to(&history->notes, history->frames.len, 0);
	notes = history->notes.items + start;
	for (size_t i = 0; i < length * iterations; i++) {
		struct branch_note *target = &notes[i % length * 2], *source = target + 1;

		note_target(target, &branches[i]);
		source->cycles += branch__cycles(&branches[i]);
		source->nr_timed += branch__cycles(&branches[i]) != 0;
		cycles += branch__cycles(&branches[i]);
	}
	if (iterations > 1) {
		notes[1].nr_loops = 1;
		notes[1].nr_iterations = iterations;
		notes[1].loop_cycles = cycles;
	}
}

static const struct frame *frame_at(const struct session_event *event, const u32_vec *stack,
				    size_t index)
{
	return session_event__frame(event, stack->items[index]);
}

/* The index after the frames of one address, which has several where calls were inlined. */
static size_t pass_address(const struct session_event *event, const u32_vec *stack, size_t index)
{
	while (++index < stack->len &&
	       frame_at(event, stack, index)->inline_level >
		       MAX(frame_at(event, stack, index - 1)->inline_level, 1))
		;
	return index;
}

/* Where only the program's branches are recorded, the kernel's frames are later than all. */
static size_t add_kernel_frames(struct branch_history *history, const struct session_event *event,
				const u32_vec *stack)
{
	frame_id target =
		session_event__frame_anywhere(event, event->sample.details->branches[0].to);
	size_t count = 0;

	if (session_event__frame(event, target)->cpumode != PERF_RECORD_MISC_USER)
		return 0;
	while (count < stack->len &&
	       frame_at(event, stack, count)->cpumode == PERF_RECORD_MISC_KERNEL)
		vec_push(&history->frames, stack->items[count++]);
	return count;
}

void branch_history__make(struct branch_history *history, const struct session_event *event,
			  const u32_vec *stack)
{
	static const u32_vec no_stack;
	const struct branch_entry *branches = event->sample.details->branches;
	size_t count = event->sample.details->nr_branches, caller = 0;

	stack = stack ?: &no_stack;
	history->frames.len = history->notes.len = 0;
	/* Slots that the processor has not filled are zero. */
	while (count && !branches[count - 1].from && !branches[count - 1].to)
		count--;
	if (count)
		caller = pass_address(event, stack, add_kernel_frames(history, event, stack));
	for (size_t i = 0, length, iterations; i < count; i += length * iterations) {
		length = find_loop(branches + i, count - i, &iterations);
		add_loop(history, event, branches + i, length, iterations);
	}
	for (size_t i = 0; i < count && caller < stack->len; i++) {
		if (frame_at(event, stack, caller)->ip - branches[i].from <= LONGEST_CALL)
			caller = pass_address(event, stack, caller);
	}
	if (caller < stack->len)
		vec_append(&history->frames, stack->items + caller, stack->len - caller);
	history->frames.len = MIN(history->frames.len, event->worker->stack_rules.max_depth);
}

void branch_history__free(struct branch_history *history)
{
	vec_free(&history->frames);
	vec_free(&history->notes);
}
