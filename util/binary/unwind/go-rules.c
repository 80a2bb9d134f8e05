#include "binary/unwind/go-rules.h"

#include "arch/instruction.h"
#include "base/text.h"

/* The frame pointer is set within so many instructions of the first that makes the frame. */
#define LONGEST_LINKING 4

/*
 * Roots that the table may not flag. The first three leave a goroutine for good, so it may be
 * running elsewhere. The others start a signal handler.
 */
#define ROOTS "runtime.mcall runtime.morestack gogo runtime.sigtramp runtime.cgoSigtramp"
/* These set the stack pointer, but to a frame of the stated size. */
#define KEEPING_THEIR_SIZE "runtime.cgocallback runtime.clone"
/* A signal handler makes it seem that the interrupted instruction has called these. */
#define INJECTED "runtime.asyncPreempt runtime.sigpanic runtime.sigpanic0"
/* With a link register, it first saves that in so many bytes of stack. */
#define INJECTED_FRAME_SIZE 16
/* On a goroutine's stack it stands for the C code that has called back. */
#define PLACEHOLDER "runtime.systemstack_switch"

/* How a function sets its frame pointer. All zeroes if it never does. */
struct linking {
	u64 done_at;
	s32 record; /* where that points, from the canonical frame address */
};

/* What a call itself puts on the stack. */
static s32 pushed_by_call(const struct isa *isa)
{
	return isa__has_link_register(isa) ? 0 : isa->word_size;
}

static bool is_reasonable(s64 size)
{
	return size > -(1 << 30) && size < 1 << 30;
}

/* The table does not say, and assembly need not have one. */
static struct linking read_prologue(const struct go_table *table, const struct code_image *code,
				    const struct go_function *function)
{
	const struct isa *isa = code->isa;
	u64 address = function->start;
	struct go_run run;

	if (!go_function__frame_size(table, function, address, &run))
		return (struct linking){ 0 };
	address = run.end;
	for (int i = 0;
	     i < LONGEST_LINKING && go_function__frame_size(table, function, address, &run); i++) {
		struct decoded_instruction next = code_image__decode(code, address);
		const struct move *move = &next.moves[0];
		s64 record = (s64)move->offset - run.value - pushed_by_call(isa);

		if (next.control != CONTROL_NEXT)
			break;
		address += next.length;
		if (next.nr_moves && move->kind == MOVE_SET && move->reg == isa->frame_pointer &&
		    move->base == isa->stack_pointer && record < 0 && is_reasonable(record))
			return (struct linking){ address, (s32)record };
	}
	return (struct linking){ 0 };
}

static void add_saved(struct unwind_rule *rule, u8 number, s32 offset)
{
	rule->saved[rule->nr_saved++] = (struct saved_register){ number, .offset = offset };
}

static void add_frame_record(struct unwind_rule *rule, const struct isa *isa, s32 record)
{
	add_saved(rule, isa->frame_pointer, record);
	add_saved(rule, isa->return_column, record + isa->word_size);
}

static void describe_frame(struct unwind_rule *rule, const struct isa *isa, s32 size,
			   struct linking linking, bool is_linked)
{
	rule->cfa_register = isa->stack_pointer;
	rule->cfa_offset = size + pushed_by_call(isa);
	if (is_linked) {
		rule->frame_record = linking.record;
		add_frame_record(rule, isa, linking.record);
	} else if (!isa__has_link_register(isa)) {
		add_saved(rule, isa->return_column, -isa->word_size);
	} else if (size && !linking.done_at) {
		add_saved(rule, isa->return_column, -size);
	}
}

/* The frame pointer stays behind on the goroutine's stack. */
static void describe_switch(struct unwind_rule *rule, const struct isa *isa, struct linking linking)
{
	s32 record = linking.record ?: -2 * isa->word_size;

	rule->cfa_register = isa->frame_pointer;
	rule->cfa_offset = -record;
	rule->frame_record = linking.record;
	add_frame_record(rule, isa, record);
}

static void describe_injection(struct unwind_rule *rule, const struct isa *isa)
{
	struct saved_register *link = &rule->saved[rule->nr_saved ? rule->nr_saved - 1 : 0];

	/* At its start the interrupted address is still in the link register. */
	if (!rule->nr_saved)
		return;
	rule->is_signal_frame = true;
	if (!isa__has_link_register(isa))
		return;
	link->number = isa->program_counter;
	add_saved(rule, isa->return_column, 0);
	rule->cfa_offset += INJECTED_FRAME_SIZE;
	rule->frame_record -= rule->frame_record ? INJECTED_FRAME_SIZE : 0;
	for (u8 i = 0; i < rule->nr_saved; i++)
		rule->saved[i].offset -= INJECTED_FRAME_SIZE;
}

struct unwind_rule *go_rule__find(const struct go_table *table, const struct code_image *code,
				  u64 address, struct eh_frame_row *row)
{
	const struct isa *isa = code->isa;
	struct go_function function;
	struct unwind_rule *rule;
	struct linking linking;
	struct go_run run;
	bool is_linked;

	if (!go_table__find(table, address, &function) ||
	    !go_function__frame_size(table, &function, address, &run) || !is_reasonable(run.value))
		return NULL;
	linking = read_prologue(table, code, &function);
	is_linked = linking.done_at && address >= linking.done_at && run.value;
	row->function_start = function.start;
	row->function_end = go_function__end(table, &function);
	row->start = address >= linking.done_at ? MAX(run.start, linking.done_at) : run.start;
	row->end = address < linking.done_at ? MIN(run.end, linking.done_at) : run.end;

	rule = rule_storage__begin(&row->storage);
	if (function.writes_stack_pointer && (is_linked || !linking.done_at) &&
	    !str_is_among(function.name, KEEPING_THEIR_SIZE))
		describe_switch(rule, isa, linking);
	else
		describe_frame(rule, isa, run.value, linking, is_linked);
	rule->is_from_go = true;
	rule->is_outermost = function.is_root || str_is_among(function.name, ROOTS);
	if (str_is_among(function.name, INJECTED))
		describe_injection(rule, isa);
	/* Before Go 1.21 the return address is its very start, like that of a signal handler. */
	if (!linking.done_at && str_equal(function.name, PLACEHOLDER))
		rule->is_signal_frame = true;
	return rule;
}
