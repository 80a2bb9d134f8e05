/*
 * The Lua functions, traces and built-ins of a stream as they are at the current entry. Each name
 * gets an address of its own for good, so that it outlives the VM's reuse of addresses and numbers.
 */
#pragma once

#include "model/machine/machine.h"
#include "model/stacks/runtime.h"

enum lua_code_kind {
	LUA_FUNCTIONS,
	LUA_TRACES,
	LUA_BUILTINS,
	NR_LUA_CODE_KINDS
};

struct lua_origin {
	u32 chunk, name; /* ids of texts; the name may be NO_ID */
	u32 number;	 /* stands for the line in stripped bytecode; or else 0 */
};

struct lua_prototype {
	struct lua_origin origin;
	u64 line;
	u64 address; /* for call chains; 0 until it is needed */
};

struct lua_trace {
	u64 prototype, line; /* where it starts */
};

struct lua_code {
	struct runtime_naming naming;
	bool names_builtins; /* the stream does, so no usual name applies */
	bool met_undefined;  /* set when a prototype is used that was never defined */
	u32 nr_stripped;

	/* Private. */
	const struct map *maps[NR_LUA_CODE_KINDS];
	struct intern_table labels[NR_LUA_CODE_KINDS];
	struct intern_table texts;
	VEC(struct lua_prototype) prototypes;
	VEC(struct lua_trace) traces;
	struct hashmap prototype_by_address, trace_by_number, builtin_by_id, stripped_by_address;
};

void lua_code__init(struct lua_code *code, struct machine *machine);
void lua_code__free(struct lua_code *code);
/* As a runtime's claim_frame(), for the addresses that the functions below return. */
void lua_code__claim_frame(const struct lua_code *code, struct frame *frame);

void lua_code__define_prototype(struct lua_code *code, u64 prototype, const struct strbuf *chunk,
				u64 line);
/* These return false if the prototype is not defined. */
bool lua_code__name_prototype(struct lua_code *code, u64 prototype, const char *name);
bool lua_code__mark_stripped(struct lua_code *code, u64 prototype);

void lua_code__define_trace(struct lua_code *code, u64 number, u64 prototype, u64 line);
void lua_code__define_builtin(struct lua_code *code, u64 id, const char *name);

/* These return an address for a call chain. A NULL @line stands for that of the definition. */
u64 lua_code__function(struct lua_code *code, u64 prototype, const u64 *line);
/* @running is the prototype in whose frame it runs, or 0 if that is not known. */
u64 lua_code__trace(struct lua_code *code, u64 number, u64 running);
u64 lua_code__builtin(struct lua_code *code, u64 id);
/* The prototype that the trace starts in; 0 if that is not known. */
u64 lua_code__trace_start(const struct lua_code *code, u64 number);
