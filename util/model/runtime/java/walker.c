#include "model/runtime/java/walker.h"

#include "arch/hotspot.h"
#include "base/text.h"
#include "model/runtime/java/streams.h"

#define WORD 8ULL
#define MOST_PUSHED (5 * WORD)
#define DEEPEST_INLINING 64
/* A stub's frame, or what the interpreter holds of a call that is under way, is smaller. */
#define LARGEST_LOOSE_FRAME 2048

/* One frame on its way. */
struct step {
	struct java_walker *walker;
	struct unwind_state *state;
	const struct hotspot_isa *isa;
	struct crossing *crossing;
	const struct blob *blob;
	u64 pc, sp, fp;
};

struct caller {
	u64 pc, sp, fp;
};

static void add_frame(struct step *step, u64 frame)
{
	if (step->crossing->count < step->crossing->room)
		step->crossing->frames[step->crossing->count++] = frame;
}

static void add_stub_frame(struct step *step, const char *name)
{
	add_frame(step, frame_names__add(step->walker->names, name, ""));
}

static const struct method *method_at(struct step *step, u64 address)
{
	return method_table__find(&step->walker->methods, &step->walker->vm, step->walker->names,
				  address);
}

static const struct blob *blob_at(struct step *step, u64 address)
{
	return code_cache__find(&step->walker->cache, &step->walker->vm, address);
}

/* 0 beyond the copy, which is then known to have been too short. */
static u64 word_at(struct step *step, u64 address)
{
	u64 word = 0;

	unwind_state__read(step->state, address, &word);
	return word;
}

/* For a place that is only tried. */
static u64 peek(const struct step *step, u64 address)
{
	const struct stack_copy *stack = &step->state->stack;
	u64 offset = address - stack->address;

	return offset < stack->size && stack->size - offset >= WORD ?
		       load_u64(stack->bytes + offset) :
		       0;
}

static u64 register_value(const struct step *step, u8 number)
{
	u64 value = 0;

	unwind_state__register(step->state, number, &value);
	return value;
}

static bool go_to(struct step *step, struct caller caller)
{
	struct unwind_state *state = step->state;
	const struct isa *isa = state->isa;

	if (!caller.pc || caller.sp < step->sp)
		return false;
	state->registers[isa->program_counter] = caller.pc;
	state->registers[isa->stack_pointer] = caller.sp;
	state->registers[isa->frame_pointer] = caller.fp;
	state->known = REGISTER_BIT(isa->program_counter) | REGISTER_BIT(isa->stack_pointer) |
		       REGISTER_BIT(isa->frame_pointer);
	return true;
}

static bool is_return_to_compiled(struct step *step, u64 address)
{
	const struct blob *blob = blob_at(step, address);

	return blob && blob->kind == BLOB_COMPILED &&
	       address - blob->code <= blob->instructions.len &&
	       step->isa->follows_call((const u8 *)blob->instructions.data, address - blob->code);
}

static bool is_return_to_java(struct step *step, u64 address)
{
	const struct blob *blob = blob_at(step, address);

	return address == step->walker->call_stub_return ||
	       (blob && blob->kind == BLOB_INTERPRETER) || is_return_to_compiled(step, address);
}

static bool try_caller(struct step *step, struct caller caller)
{
	return is_return_to_java(step, caller.pc) && go_to(step, caller);
}

/* The caller's frame pointer lies just below the return address, unless it is still in its
 * register. */
static struct caller caller_above(struct step *step, u64 frame_size, bool has_saved_fp)
{
	u64 top = step->sp + frame_size;

	return (struct caller){ word_at(step, top - WORD), top,
				has_saved_fp ? word_at(step, top - 2 * WORD) : step->fp };
}

static struct caller caller_by_frame_pointer(struct step *step)
{
	return (struct caller){ word_at(step, step->fp + WORD), step->fp + 2 * WORD,
				word_at(step, step->fp) };
}

static u64 slot(const struct step *step, int index)
{
	return peek(step, step->fp + (u64)(s64)index * WORD);
}

/* NULL unless the frame pointer leads to a whole frame of the interpreter. */
static const struct method *interpreted_method(struct step *step)
{
	const struct method *method = method_at(step, slot(step, step->isa->method_slot));

	return method && (!method->code_size ||
			  slot(step, step->isa->bytecode_slot) - method->bytecodes <
				  method->code_size) ?
		       method :
		       NULL;
}

/* Whether no compiled frame can lie between the stack pointer and the frame pointer. */
static bool is_frame_pointer_near(struct step *step)
{
	if (step->fp - step->sp > LARGEST_LOOSE_FRAME)
		return false;
	for (u64 at = step->sp; at < step->fp; at += WORD) {
		if (is_return_to_compiled(step, peek(step, at)))
			return false;
	}
	return true;
}

/* Between a call and the interpreter's frame, registers hold what the stack otherwise does. */
static bool leave_transition(struct step *step)
{
	u64 sp = register_value(step, step->isa->sender_register);
	u64 returns[] = { peek(step, step->sp), register_value(step, step->isa->return_register) };

	for (size_t i = 0; i < ARRAY_SIZE(returns); i++) {
		if (sp - step->sp <= LARGEST_LOOSE_FRAME &&
		    try_caller(step, (struct caller){ returns[i], sp, step->fp }))
			return true;
	}
	return false;
}

static bool leave_interpreted(struct step *step, const struct method *method, u64 bytecode)
{
	struct caller caller = caller_by_frame_pointer(step);

	add_frame(step, method__frame(method, &step->walker->vm, bytecode - method->bytecodes));
	caller.sp = slot(step, step->isa->sender_slot);
	return go_to(step, caller);
}

static bool cross_interpreter(struct step *step)
{
	const struct hotspot_isa *isa = step->isa;
	const struct method *method = interpreted_method(step);
	u64 bytecode = register_value(step, isa->bytecode_register);
	bool is_on_top = method && !slot(step, isa->call_slot);
	struct caller caller;

	if (step->crossing->is_caller && !method) {
		word_at(step, step->fp);
		return false;
	}
	/* The frame's copy is from its last call. */
	if (step->crossing->is_caller ||
	    (method && bytecode - method->bytecodes >= method->code_size))
		bytecode = slot(step, isa->bytecode_slot);
	if (step->crossing->is_caller || is_on_top)
		return leave_interpreted(step, method, bytecode);
	/* It is in a call, whose own frame is not built yet, or gone. */
	if (method && is_frame_pointer_near(step) &&
	    !is_return_to_compiled(step, register_value(step, isa->return_register)))
		return leave_interpreted(step, interpreted_method(step), bytecode);
	add_stub_frame(step, step->blob->name);
	if (step->fp - step->sp > (u64)-isa->bytecode_slot * WORD)
		return leave_transition(step);
	caller = caller_by_frame_pointer(step);
	caller.sp = step->fp > step->sp ? slot(step, isa->sender_slot) :
					  register_value(step, isa->sender_register);
	return try_caller(step, caller);
}

/* Registers that were pushed lie between the stack pointer and a frame of @size bytes. */
static bool leave_past_pushes(struct step *step, u64 size, bool has_saved_fp)
{
	for (u64 pushed = WORD; pushed <= MOST_PUSHED; pushed += WORD) {
		if (is_return_to_compiled(step, peek(step, step->sp + pushed + size - WORD)))
			return go_to(step, caller_above(step, pushed + size, has_saved_fp));
	}
	return false;
}

/* One stub leaves a word between its frame pointer and its return address. */
static bool leave_by_frame_pointer(struct step *step)
{
	struct caller caller;

	/* The frame pointer may be that of a distant caller. */
	if (step->fp - step->sp > LARGEST_LOOSE_FRAME || interpreted_method(step))
		return false;
	caller = caller_by_frame_pointer(step);
	if (caller.pc == ~0ULL)
		caller = (struct caller){ word_at(step, caller.sp), caller.sp + WORD, caller.fp };
	return try_caller(step, caller);
}

/* For code that may or may not have a frame: each way must lead back to Java code. */
static bool leave_loosely(struct step *step)
{
	if (step->crossing->is_caller)
		return leave_by_frame_pointer(step);
	if (strstr(step->blob->name, "adapters") && leave_transition(step))
		return true;
	return try_caller(step, caller_above(step, WORD, false)) ||
	       (peek(step, step->sp) == step->fp &&
		try_caller(step, caller_above(step, 2 * WORD, true))) ||
	       leave_by_frame_pointer(step) || leave_past_pushes(step, WORD, false);
}

static bool cross_stub(struct step *step)
{
	u32 size = step->blob->frame_size;

	if (step->pc == step->walker->call_stub_return) {
		add_stub_frame(step, "call_stub");
		return go_to(step, caller_by_frame_pointer(step));
	}
	add_stub_frame(step, step->blob->name);
	/* The VM's own code calls this one, which has no frame. */
	if (str_starts_with(step->blob->name, "flush_icache"))
		return go_to(step, caller_above(step, WORD, false));
	if (size >= 2 * WORD && step->crossing->is_caller)
		return go_to(step, caller_above(step, size, true));
	return (size >= 2 * WORD && try_caller(step, caller_above(step, size, true))) ||
	       leave_loosely(step);
}

static u32 point_field(const struct step *step, size_t point, enum vm_field field)
{
	const struct vm *vm = &step->walker->vm;

	return (u32)vm__get_copied(vm, &step->blob->points, point * vm__place(vm, POINT_SIZE),
				   field);
}

/* The first at or after the offset. The table starts at -1. */
static size_t find_point(const struct step *step, u64 offset)
{
	size_t low = 0, high = step->blob->points.len / vm__place(&step->walker->vm, POINT_SIZE);

	while (low < high) {
		size_t middle = (low + high) / 2;

		if ((s32)point_field(step, middle, POINT_OFFSET) < (s64)offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Innermost first. Returns their number; 0 if the point has none, or they are damaged. */
static size_t read_scopes(const struct step *step, size_t point, struct scope *scopes)
{
	size_t count = 0;

	for (u32 offset = point_field(step, point, POINT_SCOPE); offset;
	     offset = scopes[count++].caller) {
		if (count == DEEPEST_INLINING ||
		    !scope__decode(&scopes[count], &step->blob->scopes, offset,
				   step->walker->vm.layout.version) ||
		    scopes[count].method_index > step->blob->metadata.len / WORD)
			return 0;
		/* The method's entry is -1. */
		scopes[count].bytecode = MAX(scopes[count].bytecode, 0);
	}
	return count;
}

/* Code between two points is in the calls that they share. Returns how many to leave out. */
static size_t keep_shared_scopes(const struct step *step, size_t point, struct scope *scopes,
				 size_t count)
{
	struct scope before[DEEPEST_INLINING];
	size_t left = point ? read_scopes(step, point - 1, before) : 0;

	while (count > 1 && left > 1 && before[left - 1].bytecode == scopes[count - 1].bytecode &&
	       before[left - 2].method_index == scopes[count - 2].method_index) {
		count--;
		left--;
	}
	if (!left || before[left - 1].bytecode != scopes[count - 1].bytecode)
		scopes[count - 1].bytecode = -1;
	return count - 1;
}

/*
 * A point describes the code that ends at it, so a return address has its own. None describes the
 * code that makes the frame or leaves it, which counts for the method's first or last line.
 */
static bool add_compiled_frames(struct step *step, bool is_leaving)
{
	const struct blob *blob = step->blob;
	u64 offset = step->pc - blob->code;
	size_t point = find_point(step, offset + !step->crossing->is_caller), first = 0;
	struct scope scopes[DEEPEST_INLINING];
	bool is_entering = offset < blob->frame_complete;
	size_t count = is_entering || is_leaving ? 0 : read_scopes(step, point, scopes);
	bool is_exact =
		step->crossing->is_caller && point_field(step, point, POINT_OFFSET) == offset;
	const struct method *method;

	if (count && !is_exact && !blob->describes_all_code)
		first = keep_shared_scopes(step, point, scopes, count);
	for (size_t i = first; i < count; i++) {
		method = method_at(
			step, load_u64(blob->metadata.data + (scopes[i].method_index - 1) * WORD));
		if (!method)
			return false;
		add_frame(step,
			  method__frame(method, &step->walker->vm, (u64)(s64)scopes[i].bytecode));
	}
	method = count ? NULL : method_at(step, blob->method);
	if (method)
		add_frame(step, method__frame(method, &step->walker->vm,
					      is_entering ? 0 :
					      is_leaving  ? method->code_size - 1 :
							    ~0ULL));
	return count || method;
}

static bool cross_compiled(struct step *step)
{
	const struct blob *blob = step->blob;
	struct hotspot_frame frame = { blob->frame_size, .has_saved_frame_pointer = true };

	if (blob->frame_size >= 2 * WORD && !step->crossing->is_caller)
		frame = step->isa->frame_so_far(
			&(struct code_bytes){ (const u8 *)blob->instructions.data,
					      blob->instructions.len, blob->code },
			step->pc, blob->frame_complete, blob->frame_size);
	if (!add_compiled_frames(step, frame.is_leaving))
		return false;
	if (blob->frame_size < 2 * WORD)
		return leave_loosely(step);
	if (step->crossing->is_caller)
		return go_to(step, caller_above(step, frame.size, true));
	return try_caller(step, caller_above(step, frame.size, frame.has_saved_frame_pointer)) ||
	       leave_past_pushes(step, frame.size, frame.has_saved_frame_pointer);
}

bool java_walker__cross(struct foreign_code *code, struct unwind_state *state,
			struct crossing *crossing)
{
	static bool (*const cross[])(struct step * step) = { [BLOB_STUB] = cross_stub,
							     [BLOB_INTERPRETER] = cross_interpreter,
							     [BLOB_COMPILED] = cross_compiled };
	struct step step = { container_of(code, struct java_walker, code), state,
			     state->isa->hotspot, .crossing = crossing };

	step.pc = state->registers[state->isa->program_counter];
	if (!step.isa || !code_cache__holds(&step.walker->cache, step.pc))
		return false;
	step.sp = state->registers[state->isa->stack_pointer];
	step.fp = register_value(&step, state->isa->frame_pointer);
	step.blob = blob_at(&step, step.pc - crossing->is_caller);
	crossing->is_stuck = !step.blob || !cross[step.blob->kind](&step);
	return true;
}
