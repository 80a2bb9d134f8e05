/*
 * The host's stack leads the walk. The unwinder runs until it meets the VM's code or a trace, for
 * which the tables are wrong or absent. The VM's own chain of C frames then says where that entry's
 * frame lies and which Lua thread it runs; its Lua frames are added, and the unwinder goes on.
 */
#include "in-process/lua/sample.h"

#include "in-process/lua/top-frame.h"

#define STACK_COPY_STEP 4096
/* Anything further from the stack pointer is on another stack. */
#define FARTHEST_FRAME (8U << 20)

struct stack_walk {
	struct code_lookup lookup;
	struct sampler *sampler;
	const struct vm *vm;
	struct vm_sample *sample;
	struct unwind_state state;
	struct stack_copy stack_copy;
	s32 state_word;
	u64 trace_base;

	bool is_in_trace;   /* code in no object is then a trace's, until the first VM frame */
	bool is_leaving_vm; /* the unwinder starts from a VM frame */
	bool met_vm;	    /* and ended at one */
	bool found_top;
	size_t nr_threads, nr_lua_frames;
};

static void add_frame(struct stack_walk *walk, enum frame_kind kind, u64 value)
{
	struct vm_sample *sample = walk->sample;
	bool follows_gap =
		sample->nr_frames && sample->frames[sample->nr_frames - 1].kind == FRAME_GAP;

	if (sample->nr_frames < ARRAY_SIZE(sample->frames) && !(kind == FRAME_GAP && follows_gap))
		sample->frames[sample->nr_frames++] = (struct vm_frame){ kind, false, value };
}

static void add_host_frame(struct stack_walk *walk, u64 address, bool is_shown)
{
	struct vm_sample *sample = walk->sample;

	if (sample->nr_host == (walk->sampler->takes_whole_stacks ? MOST_HOST_FRAMES : 1))
		return;
	sample->host[sample->nr_host++] = address;
	if (is_shown)
		add_frame(walk, FRAME_NATIVE, address);
}

static bool find_code(struct code_lookup *lookup, u64 address, const struct unwind_rule **rule)
{
	static const struct unwind_rule stop = { .is_outermost = true };
	struct stack_walk *walk = container_of(lookup, struct stack_walk, lookup);
	const struct object *object = objects__find(walk->sampler->objects, address);

	walk->met_vm = !walk->is_leaving_vm &&
		       (object ? vm__has_code_at(walk->vm, address) : walk->is_in_trace);
	walk->is_leaving_vm = false;
	*rule = walk->met_vm ? &stop :
		object	     ? objects__find_rule(walk->sampler->objects, object, address) :
			       NULL;
	return object || walk->met_vm;
}

/* The part of the copy from @lowest up, once it reaches at least to @end, if the stack does. */
static struct stack_copy copy_stack(struct stack_walk *walk, u64 lowest, u64 end)
{
	struct stack_copy *copy = &walk->stack_copy;
	u8 *bytes = walk->sampler->stack_copy;
	u64 skipped, size;

	if (lowest - copy->address >= copy->size)
		*copy = (struct stack_copy){ lowest, bytes, 0 };
	skipped = lowest - copy->address;
	if (end - copy->address > copy->size) {
		size = MAX(end - copy->address, 2 * copy->size) + STACK_COPY_STEP;
		size = MIN(size, LARGEST_STACK_COPY);
		copy->size += peek__copy(walk->vm->peek, copy->address + copy->size,
					 bytes + copy->size, size - copy->size);
	}
	return (struct stack_copy){ lowest, bytes + skipped, copy->size - skipped };
}

/*
 * The unwinder reads a copy, which grows as needed. So it cannot fault, whatever stack the host has
 * put the thread on. Returns the number of addresses.
 */
static size_t unwind_natively(struct stack_walk *walk, u64 lowest, bool from_vm,
			      enum stack_end *end)
{
	struct unwind_state start = walk->state;
	size_t count;

	start.stack = copy_stack(walk, lowest, lowest + 1);
	do {
		walk->state = start;
		walk->is_leaving_vm = from_vm;
		count = MOST_HOST_FRAMES - walk->sample->nr_host + from_vm;
		*end = unwind_stack(&walk->state, &walk->lookup, walk->sampler->addresses, &count);
		if (*end == STACK_COPY_ENDED)
			start.stack = copy_stack(walk, lowest, walk->state.wanted + sizeof(u64));
	} while (start.stack.size > walk->state.stack.size);
	if (*end == STACK_COPY_ENDED)
		*end = STACK_NO_UNWIND_DATA;
	/* A step that failed may have left nonsense there. */
	if (*end != STACK_WHOLE) {
		walk->state.registers[SP] = lowest;
		walk->met_vm = false;
	}
	return count;
}

static struct thread_walk *find_thread(struct stack_walk *walk, u64 thread)
{
	struct thread_walk *threads = walk->sampler->threads;

	for (size_t i = 0; i < walk->nr_threads; i++) {
		if (threads[i].thread == thread)
			return &threads[i];
	}
	if (!vm__owns_thread(walk->vm, thread))
		return NULL;
	/* Coroutines can nest more deeply than this, but each is done with after one frame. */
	if (walk->nr_threads && !threads[walk->nr_threads - 1].c_frame)
		walk->nr_threads--;
	if (walk->nr_threads == MOST_THREADS)
		return NULL;
	threads[walk->nr_threads] =
		(struct thread_walk){ thread, vm__c_frame(walk->vm, thread + THREAD_C_FRAME),
				      lua_stack__open(walk->vm, thread) };
	return &threads[walk->nr_threads++];
}

/* The thread whose next C frame is the nearest one on this stack, or NULL. */
static struct thread_walk *next_pending(struct stack_walk *walk)
{
	struct thread_walk *threads = walk->sampler->threads, *nearest = NULL;

	for (size_t i = 0; i < walk->nr_threads; i++) {
		if (threads[i].c_frame - walk->state.registers[SP] < FARTHEST_FRAME &&
		    (!nearest || threads[i].c_frame < nearest->c_frame))
			nearest = &threads[i];
	}
	return nearest;
}

/*
 * Whose C frame the VM's code is using. NULL for a frame at the stack pointer that is in no chain:
 * it is being entered or left, or is another VM's.
 */
static struct thread_walk *find_owner(struct stack_walk *walk)
{
	u64 top = walk->state.registers[SP];
	u64 return_address = peek__u64(walk->vm->peek, top + walk->vm->layout->c_frame_size - 8);
	struct thread_walk *owner;

	if (walk->is_in_trace)
		return next_pending(walk);
	owner = find_thread(walk, peek__u64(walk->vm->peek, top + C_FRAME_THREAD));
	if (owner && owner->c_frame == top)
		return owner;
	owner = next_pending(walk);
	if (owner && owner->c_frame - top <= SUBROUTINE_DEPTH)
		return owner;
	/* The handler of a trace's exit has registers there. */
	return objects__find(walk->sampler->objects, return_address) ? NULL : owner;
}

static bool last_frame_is_in(struct stack_walk *walk, u64 function)
{
	struct objects *objects = walk->sampler->objects;
	const struct vm_sample *sample = walk->sample;
	const struct vm_frame *last =
		&sample->frames[sample->nr_frames ? sample->nr_frames - 1 : 0];
	const struct object *object = sample->nr_frames && last->kind == FRAME_NATIVE ?
					      objects__find(objects, last->value) :
					      NULL;

	return object && objects__find_rule(objects, object, last->value) &&
	       object->bias + objects->row.function_start == function;
}

static void add_function(struct stack_walk *walk, const struct vm_function *function)
{
	bool is_repeat = function->id == C_FUNCTION_ID && last_frame_is_in(walk, function->address);

	if (function->id == LUA_FUNCTION_ID)
		add_frame(walk, FRAME_LUA, function->address);
	else if (function->id == C_FUNCTION_ID)
		add_frame(walk, FRAME_C, function->address);
	else
		add_frame(walk, FRAME_BUILTIN, function->id);
	walk->sample->frames[walk->sample->nr_frames - 1].repeats_callee = is_repeat;
	walk->nr_lua_frames++;
}

/* Adds the frames down to the one that was called from C. */
static void add_lua_frames(struct stack_walk *walk, struct thread_walk *thread)
{
	struct vm_function function;
	bool is_from_c = false;

	while (!is_from_c) {
		if (walk->nr_lua_frames == MOST_LUA_FRAMES) {
			add_frame(walk, FRAME_GAP, STACK_TOO_DEEP);
			return;
		}
		if (!lua_stack__next(&thread->stack, walk->vm, &function, &is_from_c)) {
			add_frame(walk, FRAME_GAP, STACK_NO_UNWIND_DATA);
			return;
		}
		add_function(walk, &function);
		if (!walk->sampler->takes_whole_stacks)
			return;
	}
	if (!vm__c_frame(walk->vm, thread->c_frame + C_FRAME_PREVIOUS) &&
	    !lua_stack__is_done(&thread->stack))
		add_frame(walk, FRAME_GAP, STACK_NO_UNWIND_DATA);
}

/*
 * A trace belongs to the frame that it runs in. The function that it starts in may be inlined there
 * or have returned, and the trace goes on with the caller's work.
 */
static void add_trace(struct stack_walk *walk, bool has_frame)
{
	const struct vm_sample *sample = walk->sample;

	add_frame(walk, FRAME_TRACE, sample->trace_number);
	if (sample->trace.proto && !has_frame)
		add_frame(walk, FRAME_LUA, sample->trace.proto);
}

static void add_top_frames(struct stack_walk *walk, struct thread_walk *thread, u64 address,
			   bool is_leaf)
{
	struct vm_activation activation = { &walk->state, address, is_leaf, walk->state_word,
					    walk->trace_base };
	struct vm_sample *sample = walk->sample;
	struct vm_function top;
	bool is_certain = find_top_frame(walk->vm, &activation, thread, &top);
	bool is_empty = (!is_certain || top.id != LUA_FUNCTION_ID) &&
			walk->sampler->takes_whole_stacks && activation_is_empty(walk->vm, thread);

	walk->found_top = true;
	if (sample->state == VM_INTERP && is_certain)
		sample->state = top.id == LUA_FUNCTION_ID ? VM_LFUNC :
				top.id == C_FUNCTION_ID	  ? VM_CFUNC :
							    VM_FFUNC;
	if (sample->state == VM_TRACE)
		add_trace(walk, is_certain);
	else if (is_leaf && (!is_certain || is_empty))
		add_frame(walk, FRAME_NATIVE, sample->host[0]);
	if (!is_empty)
		add_lua_frames(walk, thread);
}

/* Accounts for one entry to the VM, and returns where its whole C frame is, or would be. */
static u64 add_vm_frame(struct stack_walk *walk, u64 address, struct thread_walk *thread)
{
	bool is_leaf = !walk->sample->nr_host;
	u64 frame = thread ? thread->c_frame : walk->state.registers[SP];
	bool runs_lua = thread && vm__c_frame_runs_lua(walk->vm, frame);

	/* A trace counts as part of the VM that runs it. */
	add_host_frame(walk,
		       vm__has_code_at(walk->vm, address) ? address : walk->vm->layout->code_start,
		       !thread || (is_leaf && !runs_lua));
	if (runs_lua && walk->found_top)
		add_lua_frames(walk, thread);
	else if (runs_lua)
		add_top_frames(walk, thread, address, is_leaf);
	if (thread)
		thread->c_frame = vm__c_frame(walk->vm, frame + C_FRAME_PREVIOUS);
	return frame;
}

static u64 add_met_vm_frame(struct stack_walk *walk, u64 address)
{
	char code[2 * FRAME_CODE_REACH];
	int partial = -1;

	if (!walk->sample->nr_host && vm__has_code_at(walk->vm, address) &&
	    peek__bytes(walk->vm->peek, address - FRAME_CODE_REACH, code, sizeof(code)))
		partial = partial_frame_size(code + FRAME_CODE_REACH);
	if (partial < 0)
		return add_vm_frame(walk, address, find_owner(walk));
	return add_vm_frame(walk, address, NULL) + (u64)partial + 8 -
	       walk->vm->layout->c_frame_size;
}

/* Where the unwinder is stuck, the walk resumes at the next C frame. Returns that, or 0. */
static u64 skip_to_vm_frame(struct stack_walk *walk, enum stack_end end)
{
	struct thread_walk *thread = end == STACK_WHOLE ? NULL : next_pending(walk);

	if (end != STACK_WHOLE && walk->sampler->takes_whole_stacks)
		add_frame(walk, FRAME_GAP, end);
	walk->state.known = 0;
	return thread ? add_vm_frame(walk, walk->vm->layout->c_call_return - 1, thread) : 0;
}

static void walk_host_stack(struct stack_walk *walk)
{
	const u64 *addresses = walk->sampler->addresses;
	u64 lowest = walk->state.registers[SP];

	for (bool from_vm = false; walk->sample->nr_host < MOST_HOST_FRAMES; from_vm = true) {
		enum stack_end end;
		size_t count = unwind_natively(walk, lowest, from_vm, &end);
		u64 frame;

		for (size_t i = from_vm; i < count - walk->met_vm; i++)
			add_host_frame(walk, addresses[i], true);
		frame = walk->met_vm ? add_met_vm_frame(walk, addresses[count - 1]) :
				       skip_to_vm_frame(walk, end);
		if (!frame || (walk->found_top && !walk->sampler->takes_whole_stacks))
			return;
		/* Registers that a partial frame has not saved lie below the copy, so are kept. */
		lowest = MAX(frame, walk->state.registers[SP]);
		walk->is_in_trace = false;
		walk->state.registers[SP] = frame;
		walk->state.registers[IP] = walk->vm->layout->c_call_return - 1;
		walk->state.known = (walk->state.known & SAVED_BY_VM) | 1 << SP | 1 << IP;
	}
	add_frame(walk, FRAME_GAP, STACK_TOO_DEEP);
}

static void load_registers(struct unwind_state *state, const ucontext_t *context)
{
	state->isa = VM_ISA;
	for (size_t i = 0; i < state->isa->nr_registers; i++)
		state->registers[i] = interrupted_register(context, i);
	state->known = REGISTER_BIT(state->isa->nr_registers) - 1;
}

/* The top frame may later refine INTERP. */
static enum vm_state state_of(s32 word)
{
	if (word > 0)
		return VM_TRACE;
	return word <= WORD_GC && word >= WORD_ASM ? VM_GC + (WORD_GC - word) : VM_INTERP;
}

void sampler__take(struct sampler *sampler, const ucontext_t *context, struct vm_sample *sample)
{
	const struct vm *vm = &sampler->vm;
	struct stack_walk walk = {
		.lookup.find = find_code, .sampler = sampler, .vm = vm, .sample = sample
	};

	peek__forget(vm->peek);
	objects__expire(sampler->objects);
	walk.state_word = vm__state_word(vm);
	walk.trace_base = vm__trace_base(vm);
	walk.is_in_trace = walk.state_word > 0 || walk.trace_base;
	sample->nr_host = sample->nr_frames = 0;
	sample->state = state_of(walk.state_word);
	if (sample->state == VM_TRACE) {
		sample->trace_number = (u32)walk.state_word;
		sample->trace = vm__read_trace(vm, sample->trace_number);
	}
	load_registers(&walk.state, context);
	find_thread(&walk, peek__u64(vm->peek, vm->global + vm->layout->running_thread));
	walk_host_stack(&walk);
}
