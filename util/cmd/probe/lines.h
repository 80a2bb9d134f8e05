/* Source lines and the instructions that they start at. */
#pragma once

#include "cmd/probe/scopes.h"
#include "cmd/probe/site.h"

struct line_query {
	const char *file;
	u32 line;
	const struct name_pattern *function; /* the one that it must belong to, or NULL */
};

/* What was found instead of the line. */
struct nearby_lines {
	bool has_file;
	u32 before, after; /* 0 for none */
};

/* Adds a site for each copy that the compiler made of the line's first statement. */
void line_sites__find(Dwarf *dwarf, const struct line_query *query, site_list *sites,
		      struct nearby_lines *nearby);

/* The error for a function whose first line is unknown. */
struct error *function_lacks_line(void) ERROR_RESULT;

/* The lines of one source file that have code. */
struct code_lines {
	char *path; /* NULL until one is found */
	int_vec numbers;
	u64 last_address; /* private */
};

void code_lines__add_file(struct code_lines *lines, Dwarf *dwarf, const char *typed_file);
void code_lines__add_function(struct code_lines *lines, Dwarf *dwarf, struct probe_site *entry);
void code_lines__free(struct code_lines *lines);

/* The line of the function that starts at an address, or 0. */
u32 line_starting_at(struct code_unit *unit, Dwarf_Die *function, u64 address);
/* Where a function that starts at @entry has stored its parameters. */
u64 end_of_prologue(struct code_unit *unit, Dwarf_Die *function, u64 entry);
