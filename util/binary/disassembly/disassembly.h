/* A function's instructions, read from objdump's listing. All text here is safe to print. */
#pragma once

#include "binary/disassembly/options.h"
#include "binary/symbol/dso.h"

enum flow {
	FLOW_ON,
	FLOW_JUMP,
	FLOW_CALL,
	FLOW_RETURN
};

struct instruction {
	u64 address; /* as the listing has it */
	const char *bytes, *text;
	enum flow flow;
	bool has_target; /* it is a direct jump or call */
	u64 target;
};

struct disassembly {
	const struct symbol *symbol;
	u64 start;
	const char *section, *label;
	VEC(struct instruction) instructions; /* by address; never empty */
	struct arena storage;
};

/* After a failure there is nothing to free. */
struct error *disassembly__read(struct disassembly *code, const struct symbol *symbol,
				const struct annotate_options *options) __must_check;
void disassembly__free(struct disassembly *code);

/* The index of the instruction that holds the address, or NO_ID outside the function. */
u32 disassembly__find(const struct disassembly *code, u64 address);
/* The function at an address of the listing, or NULL. */
struct symbol *disassembly__symbol_at(const struct disassembly *code, u64 address);

/* Appends a line of text made safe to print, with its tabs as spaces. */
void text_add_without_tabs(struct strbuf *out, const char *text);
/* The same as a copy in the arena. */
const char *keep_without_tabs(struct arena *storage, const char *text);
