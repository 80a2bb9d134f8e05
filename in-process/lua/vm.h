/*
 * Reads a stopped LuaJIT (with GC64) from outside, as a debugger would. LuaJIT installs no
 * headers for these structures, so calibrate.c proves every offset before it is used. Any address
 * may be stale or half-written, and is checked. Safe in a signal handler.
 */
#pragma once

#include "in-process/lua/peek.h"
#include "luajit-vm.h" /* in the host's folder of arch/ */

enum {
	OBJECT_TYPE = 9,

	THREAD_GLOBAL = 16,
	THREAD_BASE = 32,
	THREAD_STACK_LIMIT = 48,
	THREAD_STACK = 56,
	THREAD_C_FRAME = 80,

	FUNCTION_ID = 10,
	FUNCTION_BYTECODE = 32,
	FUNCTION_C_ADDRESS = 40,

	PROTO_NR_INSTRUCTIONS = 12,
	PROTO_CHUNK_NAME = 64,
	PROTO_FIRST_LINE = 72,
	PROTO_NR_LINES = 76,
	PROTO_LINE_TABLE = 80,
	PROTO_SIZE = 104, /* the bytecode follows */

	STRING_ID_AND_HASH = 12,
	STRING_LENGTH = 20,
	STRING_SIZE = 24, /* the text follows */

	TRACE_START_PROTO = 64,
	TRACE_START_INSTRUCTION = 72,
	TRACE_NUMBER = 104,
};

/* The state word is one of these, or the number of the running trace. */
enum {
	WORD_INTERPRETER = -1,
	WORD_C = -2,
	WORD_GC = -3,
	WORD_EXIT = -4,
	WORD_RECORD = -5,
	WORD_OPT = -6,
	WORD_ASM = -7,
};

#define LUA_FUNCTION_ID 0
#define C_FUNCTION_ID 1
#define NR_FUNCTION_IDS 256
#define LONGEST_BUILTIN_NAME 40

/* What differs between builds, and is searched for. */
struct vm_layout {
	/* Offsets in the global state. The last two are 0 if there is no compiler. */
	u32 state_word, running_thread, trace_base, traces;
	u64 code_start, code_end; /* the VM's assembly */
	u64 c_call_return;	  /* where in it a C function returns to */
	u32 c_frame_size;	  /* with the return address */
	char builtin_names[NR_FUNCTION_IDS][LONGEST_BUILTIN_NAME];
};

struct vm {
	struct peek *peek;
	const struct vm_layout *layout;
	u64 global;
};

struct vm_function {
	u8 id;
	u64 address; /* of the prototype for a Lua function, and else of the C code */
};

struct vm_proto {
	u64 chunk_name; /* the address of the text */
	u32 chunk_name_length;
	s32 line;     /* negative for a built-in that is written in Lua */
	u32 nr_lines; /* after that one */
	bool is_stripped;
	u64 identity; /* differs for another function that comes to lie at the same address */
};

struct vm_trace {
	u64 proto; /* 0 if unknown */
	u32 line;
};

/* A walk down one thread's frames. */
struct lua_stack {
	u64 bottom, limit;
	u64 base;	    /* of the next frame; 0 once a frame made no sense */
	u64 return_address; /* which must lie in that frame's function; or 0 */
};

/* No walk goes further. */
#define MOST_HOST_FRAMES 512
#define MOST_LUA_FRAMES 512

/* How far the walk has come in one Lua thread. */
struct thread_walk {
	u64 thread;
	u64 c_frame; /* its next entry to the VM, or 0 */
	struct lua_stack stack;
};

static inline s32 vm__state_word(const struct vm *vm)
{
	return (s32)peek__u32(vm->peek, vm->global + vm->layout->state_word);
}

static inline bool vm__has_code_at(const struct vm *vm, u64 address)
{
	return address >= vm->layout->code_start && address < vm->layout->code_end;
}

/* Reads a link to a C frame, whose low bits are flags. */
static inline u64 vm__c_frame(const struct vm *vm, u64 link)
{
	return peek__u64(vm->peek, link) & ~3ULL;
}

static inline bool vm__c_frame_runs_lua(const struct vm *vm, u64 frame)
{
	return (s32)peek__u32(vm->peek, frame + C_FRAME_NR_RESULTS) >= 0;
}

bool vm__owns_thread(const struct vm *vm, u64 thread);
/* The frame in which the running trace started, or 0. */
u64 vm__trace_base(const struct vm *vm);
bool vm__read_proto(const struct vm *vm, u64 address, struct vm_proto *proto);
/* Whether it is a Lua function, with the instruction before @next in its bytecode. */
bool vm__is_executing(const struct vm *vm, const struct vm_function *function, u64 next);
struct vm_trace vm__read_trace(const struct vm *vm, u32 number);

/* Starts at the base that the thread last stored, which the interpreter keeps up only for C. */
struct lua_stack lua_stack__open(const struct vm *vm, u64 thread);
/* The base of the frame whose call returns to @return_address, given the callee's. */
u64 lua_stack__caller_base(const struct vm *vm, u64 base, u64 return_address);
/* Returns false at the bottom, and for a frame that makes no sense. */
bool lua_stack__next(struct lua_stack *stack, const struct vm *vm, struct vm_function *function,
		     bool *is_called_from_c);

static inline bool lua_stack__is_done(const struct lua_stack *stack)
{
	return stack->base == stack->bottom;
}
