/*
 * The native symbols and objects of a stream as they are at the current entry, and their way into
 * the machine. A name reaches the machine when an address first needs it.
 */
#pragma once

#include "model/machine/machine.h"

/* Native code lies below this address, and Lua code is given addresses from it on. */
#define FIRST_LUA_ADDRESS (1ULL << 60)
#define VM_SYMBOL "[luajit-vm]"

struct native_symbol {
	u64 start;
	u32 name;
	u64 sequence; /* of two at one address, the later counts */
};

/* What an address is to the VM. */
enum native_role {
	ROLE_NONE,
	ROLE_VM,	  /* its assembly code, which runs Lua frames */
	ROLE_CALLS_LUA,	  /* lua_pcall and the like */
	ROLE_ENTERS_IDLE, /* it enters the VM only to catch errors, and runs no Lua frame there */
};

struct native_place {
	u64 address; /* for the machine; 0 if it cannot be one of code */
	u64 start;   /* of its symbol */
	u32 name;    /* or NO_ID */
	enum native_role role;
	bool is_filler; /* its name is that of a whole object */

	/* Private. */
	u64 version;
	const struct dso *dso;
};

struct native_object {
	u64 start, end;
	u64 bias; /* an address less this is the link-time one */
	struct build_id build_id;
	const char *path;
};

struct native_code {
	struct machine *machine;
	struct process *process;
	u64 vm_start, vm_end; /* if the stream says */
	bool has_fillers;     /* the stream ends each symbol, with a name in brackets */

	/* Private. */
	VEC(struct native_symbol) symbols;
	size_t nr_sorted;
	u64 version; /* grows with each symbol and object */
	struct intern_table names;
	VEC(struct native_place) places;
	struct hashmap place_by_address;
};

void native_code__init(struct native_code *code, struct machine *machine, struct process *process);
void native_code__free(struct native_code *code);

void native_code__add_symbol(struct native_code *code, u64 start, const struct strbuf *name);
/* Takes the place of the objects and symbols in its range. */
void native_code__add_object(struct native_code *code, const struct native_object *object);
struct native_place native_code__find(struct native_code *code, u64 address);
