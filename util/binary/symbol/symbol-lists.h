/* Symbols listed as text. The text is cut into names in place, so it must outlive the table. */
#pragma once

#include "binary/symbol/symtab.h"

struct kallsyms_line {
	u64 address;
	char type;
	const char *name;
	const char *module; /* "[name]", or "" for the kernel's own */
};

bool parse_kallsyms_line(char *text, struct kallsyms_line *line);
/*
 * Reads kallsyms or System.map lines, "ADDRESS TYPE NAME [MODULE]": those of @module, given as
 * "[name]", or with NULL the kernel's own. Returns the number of the first line that is neither
 * that, blank nor a comment, or 0.
 */
size_t kallsyms__parse(char *text, const char *module, symtab *table);
/* Reads a JIT's perf-PID.map lines, "START SIZE NAME". */
void jit_map__parse(char *text, symtab *table);
/* Likewise, and leaves the entries in the order of their lines. */
void jit_map__parse_in_order(char *text, symtab *table);

/* The address of a symbol near the start of /proc/kallsyms, such as _text; 0 if it is hidden. */
u64 running_kernel_address(const char *name);
/* Where the kernel's code starts. */
struct kernel_text {
	const char *symbol;
	u64 address; /* 0 if it is hidden */
};

struct kernel_text running_kernel_text(void);
