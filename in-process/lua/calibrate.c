#include "in-process/lua/calibrate.h"

#include <lauxlib.h>
#include <lualib.h>
#include <sys/mman.h>

#define CHUNK_NAME "=calibration"
/* The global state, and the compiler's after it, lie within this. */
#define SEARCHED_BYTES 4096

extern const char calibration_script[] __attribute__((visibility("hidden")));
__asm__(".pushsection .rodata\n"
	"calibration_script:\n"
	".incbin \"in-process/lua/calibrate.lua\"\n"
	".byte 0\n"
	".popsection");

struct calibration {
	struct vm vm;
	struct vm_layout *layout;
	struct objects *objects;
	lua_State *main_thread;
	const char *failure;

	lua_Alloc allocate;
	void *allocator;
	u64 hot_proto;
	u32 seen_words; /* a bit for each negative state word */
	u32 seen_trace;
};

static bool expect(struct calibration *calibration, bool holds, const char *what)
{
	if (!holds && !calibration->failure)
		calibration->failure = what;
	return !calibration->failure;
}

static struct calibration *begin_callback(lua_State *L)
{
	struct calibration *calibration = lua_touserdata(L, lua_upvalueindex(1));

	peek__forget(calibration->vm.peek);
	return calibration;
}

/* The offset of the first word of the global state that holds the thread, or 0. */
static u32 search_global_state(const struct vm *vm, const lua_State *thread)
{
	for (u32 offset = 0; offset < SEARCHED_BYTES; offset += sizeof(u64)) {
		if (peek__u64(vm->peek, vm->global + offset) == (uintptr_t)thread)
			return offset;
	}
	return 0;
}

static bool find_global_state(struct vm *vm, lua_State *L)
{
	void *allocator;
	lua_Alloc allocate = lua_getallocf(L, &allocator);

	peek__forget(vm->peek);
	vm->global = peek__u64(vm->peek, (uintptr_t)L + THREAD_GLOBAL);
	return peek__u64(vm->peek, vm->global) == (uintptr_t)allocate &&
	       peek__u64(vm->peek, vm->global + sizeof(u64)) == (uintptr_t)allocator &&
	       vm__owns_thread(vm, (uintptr_t)L);
}

static int inspect_coroutine(lua_State *L)
{
	struct calibration *calibration = begin_callback(L);
	struct vm_layout *layout = calibration->layout;
	const struct vm *vm = &calibration->vm;

	layout->state_word = search_global_state(vm, calibration->main_thread) - sizeof(u64);
	layout->running_thread = search_global_state(vm, L);
	expect(calibration, vm__state_word(vm) == WORD_C, "the state word");
	expect(calibration, layout->running_thread, "the running coroutine");
	return 0;
}

static void inspect_c_frame(struct calibration *calibration, lua_State *L, u64 stack_pointer,
			    u64 return_address)
{
	struct objects *objects = calibration->objects;
	struct vm_layout *layout = calibration->layout;
	const struct vm *vm = &calibration->vm;
	const struct object *object = objects__find(objects, return_address);
	const struct unwind_rule *rule =
		object ? objects__find_rule(objects, object, return_address) : NULL;
	u64 outer = vm__c_frame(vm, stack_pointer + C_FRAME_PREVIOUS);

	if (!expect(calibration, rule, "the VM's unwind table") || !rule)
		return;
	layout->code_start = object->bias + objects->row.function_start;
	layout->code_end = object->bias + objects->row.function_end;
	layout->c_call_return = return_address;
	layout->c_frame_size = (u32)rule->cfa_offset;
	expect(calibration,
	       vm__c_frame(vm, (uintptr_t)L + THREAD_C_FRAME) == stack_pointer &&
		       peek__u64(vm->peek, stack_pointer + C_FRAME_THREAD) == (uintptr_t)L &&
		       vm__c_frame_runs_lua(vm, stack_pointer) && outer > stack_pointer &&
		       peek__u64(vm->peek, outer + C_FRAME_THREAD) == (uintptr_t)L,
	       "the VM's C frames");
}

static bool is_from_script(const struct vm *vm, const struct vm_function *function, s32 line)
{
	struct vm_proto proto;
	char name[sizeof(CHUNK_NAME)];

	return function->id == LUA_FUNCTION_ID && vm__read_proto(vm, function->address, &proto) &&
	       proto.line == line && proto.chunk_name_length == strlen(CHUNK_NAME) &&
	       peek__bytes(vm->peek, proto.chunk_name, name, sizeof(name)) &&
	       memcmp(name, CHUNK_NAME, sizeof(name)) == 0;
}

/* Called by a vararg function, whose line is the argument, which the main chunk called. */
static int inspect(lua_State *L)
{
	struct calibration *calibration = begin_callback(L);
	const struct vm *vm = &calibration->vm;
	struct lua_stack stack = lua_stack__open(vm, (uintptr_t)L);
	struct vm_function functions[4];
	bool is_from_c[ARRAY_SIZE(functions)];
	size_t count = 0;

	inspect_c_frame(calibration, L, (uintptr_t)__builtin_dwarf_cfa(),
			(uintptr_t)__builtin_return_address(0));
	while (count < ARRAY_SIZE(functions) &&
	       lua_stack__next(&stack, vm, &functions[count], &is_from_c[count]))
		count++;
	expect(calibration,
	       count == ARRAY_SIZE(functions) && lua_stack__is_done(&stack) &&
		       functions[0].id == C_FUNCTION_ID &&
		       functions[0].address == (uintptr_t)inspect &&
		       is_from_script(vm, &functions[1], (s32)lua_tointeger(L, 1)) &&
		       is_from_script(vm, &functions[2], 0) && !is_from_c[1] && is_from_c[2],
	       "the Lua stack");
	return 0;
}

static int name_builtin(lua_State *L)
{
	struct calibration *calibration = begin_callback(L);
	u8 id = peek__u8(calibration->vm.peek, (uintptr_t)lua_topointer(L, 1) + FUNCTION_ID);
	char *name = calibration->layout->builtin_names[id];

	if (expect(calibration, id == lua_tointeger(L, 2), "the ids of built-ins") && !*name)
		snprintf(name, LONGEST_BUILTIN_NAME, "%s", luaL_checkstring(L, 3));
	return 0;
}

static void inspect_running_trace(struct calibration *calibration)
{
	const struct vm *vm = &calibration->vm;
	struct lua_stack stack = lua_stack__open(vm, (uintptr_t)calibration->main_thread);
	struct vm_function function;
	bool is_from_c;

	calibration->layout->trace_base = calibration->layout->running_thread + sizeof(u64);
	stack.base = vm__trace_base(vm);
	expect(calibration,
	       lua_stack__next(&stack, vm, &function, &is_from_c) &&
		       function.address == calibration->hot_proto,
	       "a trace's frame");
}

static void *watch_allocation(void *context, void *block, size_t old_size, size_t size)
{
	struct calibration *calibration = context;
	/* Calibration has read this word already, so it is safe to read directly. */
	s32 word =
		(s32)load_u32(pointer_to(calibration->vm.global + calibration->layout->state_word));

	if (word > 0 && !calibration->seen_trace) {
		calibration->seen_trace = (u32)word;
		peek__forget(calibration->vm.peek);
		inspect_running_trace(calibration);
	} else if (word < 0 && expect(calibration, word >= WORD_ASM, "the VM's states")) {
		calibration->seen_words |= 1U << -word;
	}
	return calibration->allocate(calibration->allocator, block, old_size, size);
}

static bool find_traces(struct calibration *calibration, u32 line)
{
	struct vm_layout *layout = calibration->layout;

	peek__forget(calibration->vm.peek);
	for (layout->traces = layout->trace_base; layout->traces < SEARCHED_BYTES;
	     layout->traces += sizeof(u64)) {
		struct vm_trace trace = vm__read_trace(&calibration->vm, calibration->seen_trace);

		if (trace.proto == calibration->hot_proto && trace.line == line)
			return true;
	}
	return false;
}

/* On the stack are a function, and the line of its hot loop. */
static void inspect_compiler(struct calibration *calibration, lua_State *L)
{
	const u32 expected_words = 1U << -WORD_INTERPRETER | 1U << -WORD_GC | 1U << -WORD_ASM;
	u64 function = (uintptr_t)lua_topointer(L, -2);
	u32 line = (u32)lua_tointeger(L, -1);

	peek__forget(calibration->vm.peek);
	calibration->hot_proto =
		peek__u64(calibration->vm.peek, function + FUNCTION_BYTECODE) - PROTO_SIZE;
	calibration->allocate = lua_getallocf(L, &calibration->allocator);
	lua_pop(L, 1);
	lua_setallocf(L, watch_allocation, calibration);
	expect(calibration, lua_pcall(L, 0, 0, 0) == 0, "a hot loop");
	lua_setallocf(L, calibration->allocate, calibration->allocator);
	/* Without room for machine code nothing is compiled, and traces then go unnamed. */
	if (!calibration->seen_trace)
		return;
	expect(calibration, (calibration->seen_words & expected_words) == expected_words,
	       "the VM's states");
	expect(calibration, find_traces(calibration, line), "the table of traces");
}

/* LuaJIT ends the process where it may not. */
static bool may_make_code(void)
{
	void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	bool may = page != MAP_FAILED && mprotect(page, 1, PROT_READ | PROT_EXEC) == 0;

	if (page != MAP_FAILED)
		munmap(page, 1);
	return may;
}

static int run_script(lua_State *L)
{
	const lua_CFunction callbacks[] = { inspect, inspect_coroutine, name_builtin };
	struct calibration *calibration = lua_touserdata(L, 1);

	luaL_openlibs(L);
	if (luaL_loadbuffer(L, calibration_script, strlen(calibration_script), CHUNK_NAME))
		return lua_error(L);
	for (size_t i = 0; i < ARRAY_SIZE(callbacks); i++) {
		lua_pushlightuserdata(L, calibration);
		lua_pushcclosure(L, callbacks[i], 1);
	}
	lua_pushboolean(L, may_make_code());
	lua_call(L, ARRAY_SIZE(callbacks) + 1, 2);
	if (!calibration->failure && lua_isfunction(L, -2))
		inspect_compiler(calibration, L);
	return 0;
}

const char *calibrate(struct vm_layout *layout, struct objects *objects)
{
	lua_State *L = luaL_newstate();
	struct calibration calibration = { .vm = { objects->peek, layout },
					   .layout = layout,
					   .objects = objects,
					   .main_thread = L };

	memset(layout, 0, sizeof(*layout));
	if (!L)
		return "a new VM";
	if (expect(&calibration, find_global_state(&calibration.vm, L), "the global state"))
		expect(&calibration, lua_cpcall(L, run_script, &calibration) == 0,
		       "the standard libraries");
	lua_close(L);
	return calibration.failure;
}

const char *attach_to_vm(struct vm *vm, lua_State *L)
{
	if (!find_global_state(vm, L))
		return "the global state";
	return vm__state_word(vm) == WORD_C ? NULL : "the state word";
}
