#include "in-process/lua/vm.h"

#define SLOT 8ULL
#define INSTRUCTION 4ULL
#define POINTER_BITS 47
#define TAG_OF(type) (0x1ffffULL - (type))

enum {
	TYPE_STRING = 4,
	TYPE_THREAD = 6,
	TYPE_PROTO = 7,
	TYPE_FUNCTION = 8,
	TYPE_TRACE = 9,
};

/* The low three bits of the word that links a frame to its caller's. */
enum {
	LINK_C = 1,
	LINK_CONTINUATION = 2,
	LINK_VARARG = 3,
	LINK_PROTECTED_C = 5,
};

/* In place of a continuation's address. */
#define FFI_CALLBACK 1

static bool has_type(const struct vm *vm, u64 object, u8 type)
{
	return object % SLOT == 0 && peek__u8(vm->peek, object + OBJECT_TYPE) == type;
}

bool vm__owns_thread(const struct vm *vm, u64 thread)
{
	return has_type(vm, thread, TYPE_THREAD) &&
	       peek__u64(vm->peek, thread + THREAD_GLOBAL) == vm->global;
}

u64 vm__trace_base(const struct vm *vm)
{
	return vm->layout->trace_base ? peek__u64(vm->peek, vm->global + vm->layout->trace_base) :
					0;
}

bool vm__read_proto(const struct vm *vm, u64 address, struct vm_proto *proto)
{
	u64 name = peek__u64(vm->peek, address + PROTO_CHUNK_NAME);

	if (!has_type(vm, address, TYPE_PROTO) || !has_type(vm, name, TYPE_STRING))
		return false;
	proto->chunk_name = name + STRING_SIZE;
	proto->chunk_name_length = peek__u32(vm->peek, name + STRING_LENGTH);
	proto->line = (s32)peek__u32(vm->peek, address + PROTO_FIRST_LINE);
	proto->nr_lines = peek__u32(vm->peek, address + PROTO_NR_LINES);
	proto->is_stripped = !proto->line && !peek__u64(vm->peek, address + PROTO_LINE_TABLE);
	proto->identity = peek__u64(vm->peek, name + STRING_ID_AND_HASH) +
			  (name + ((u64)proto->line << 40)) * 0x9e3779b97f4a7c15ULL;
	return true;
}

/* Returns false unless the address is that of one of the prototype's instructions. */
static bool find_position(const struct vm *vm, u64 proto, u64 instruction, u64 *position)
{
	*position = (instruction - proto - PROTO_SIZE) / INSTRUCTION;
	return *position < peek__u32(vm->peek, proto + PROTO_NR_INSTRUCTIONS);
}

bool vm__is_executing(const struct vm *vm, const struct vm_function *function, u64 next)
{
	u64 position;

	/* For a moment after a call, the next instruction is the first. */
	return function->id == LUA_FUNCTION_ID &&
	       (find_position(vm, function->address, next - INSTRUCTION, &position) ||
		next == function->address + PROTO_SIZE);
}

/* The table has an offset from the first line for each instruction but the first. */
static u32 line_of(const struct vm *vm, u64 proto, u64 instruction)
{
	s32 first_line = (s32)peek__u32(vm->peek, proto + PROTO_FIRST_LINE);
	u32 nr_lines = peek__u32(vm->peek, proto + PROTO_NR_LINES);
	u64 table = peek__u64(vm->peek, proto + PROTO_LINE_TABLE);
	size_t width = nr_lines <= UINT8_MAX ? 1 : nr_lines <= UINT16_MAX ? 2 : 4;
	u64 position;

	if (!table || !find_position(vm, proto, instruction, &position) || !position)
		return (u32)MAX(first_line, 0);
	return (u32)first_line + (u32)peek__number(vm->peek, table + (position - 1) * width, width);
}

struct vm_trace vm__read_trace(const struct vm *vm, u32 number)
{
	struct peek *peek = vm->peek;
	u64 traces = vm->layout->traces ? peek__u64(peek, vm->global + vm->layout->traces) : 0;
	u64 trace = traces ? peek__u64(peek, traces + number * SLOT) : 0;
	u64 proto = peek__u64(peek, trace + TRACE_START_PROTO);
	struct vm_proto described;

	if (!has_type(vm, trace, TYPE_TRACE) ||
	    peek__number(peek, trace + TRACE_NUMBER, sizeof(u16)) != number ||
	    !vm__read_proto(vm, proto, &described))
		return (struct vm_trace){ 0 };
	return (struct vm_trace){
		proto, line_of(vm, proto, peek__u64(peek, trace + TRACE_START_INSTRUCTION))
	};
}

static bool read_function(const struct vm *vm, u64 slot, struct vm_function *function)
{
	u64 object = slot & ((1ULL << POINTER_BITS) - 1);
	struct vm_proto proto;

	if (slot >> POINTER_BITS != TAG_OF(TYPE_FUNCTION) || !has_type(vm, object, TYPE_FUNCTION))
		return false;
	function->id = peek__u8(vm->peek, object + FUNCTION_ID);
	if (function->id != LUA_FUNCTION_ID) {
		function->address = peek__u64(vm->peek, object + FUNCTION_C_ADDRESS);
		return function->address >> POINTER_BITS == 0;
	}
	function->address = peek__u64(vm->peek, object + FUNCTION_BYTECODE) - PROTO_SIZE;
	return vm__read_proto(vm, function->address, &proto);
}

struct lua_stack lua_stack__open(const struct vm *vm, u64 thread)
{
	/* Calls use a few slots beyond the limit. */
	const u64 spare = 8 * SLOT;

	return (struct lua_stack){
		.bottom = peek__u64(vm->peek, thread + THREAD_STACK) + 2 * SLOT,
		.limit = peek__u64(vm->peek, thread + THREAD_STACK_LIMIT) + spare,
		.base = peek__u64(vm->peek, thread + THREAD_BASE),
	};
}

u64 lua_stack__caller_base(const struct vm *vm, u64 base, u64 return_address)
{
	u8 slot_of_callee = peek__u8(vm->peek, return_address - INSTRUCTION + 1);

	return base - (slot_of_callee + 2) * SLOT;
}

/* Returns whether the frame was called from C. */
static bool follow_link(struct lua_stack *stack, const struct vm *vm)
{
	u64 link = peek__u64(vm->peek, stack->base - SLOT);
	u64 base;

	/* A vararg function has a second frame, above its arguments. */
	if (link % SLOT == LINK_VARARG) {
		stack->base -= link - LINK_VARARG;
		link = peek__u64(vm->peek, stack->base - SLOT);
	}
	base = stack->base;
	stack->return_address = link % INSTRUCTION ? 0 : link;
	stack->base = stack->return_address ? lua_stack__caller_base(vm, base, link) :
					      base - link / SLOT * SLOT;
	if (stack->base < stack->bottom || stack->base >= base || base > stack->limit)
		stack->base = 0;
	return link % SLOT == LINK_C || link % SLOT == LINK_PROTECTED_C ||
	       (link % SLOT == LINK_CONTINUATION &&
		peek__u64(vm->peek, base - 4 * SLOT) == FFI_CALLBACK);
}

bool lua_stack__next(struct lua_stack *stack, const struct vm *vm, struct vm_function *function,
		     bool *is_called_from_c)
{
	while (stack->base > stack->bottom && stack->base <= stack->limit &&
	       stack->base % SLOT == 0) {
		u64 slot = peek__u64(vm->peek, stack->base - 2 * SLOT);
		/* Raising an error may push a frame that holds the thread, and no function. */
		bool is_placeholder = slot >> POINTER_BITS == TAG_OF(TYPE_THREAD);

		if (!is_placeholder && !read_function(vm, slot, function))
			break;
		if (stack->return_address &&
		    (is_placeholder || !vm__is_executing(vm, function, stack->return_address)))
			break;
		*is_called_from_c = follow_link(stack, vm);
		if (!is_placeholder)
			return stack->base != 0;
	}
	if (!lua_stack__is_done(stack))
		stack->base = 0;
	return false;
}
