/* Which variables a site can see, and where each lies there. */
#pragma once

#include "cmd/probe/site.h"

typedef VEC(Dwarf_Die) variable_list;

struct variable_location {
	enum {
		IN_OPERAND,	/* the value is @base: a register or a constant */
		BEHIND_OPERAND, /* it lies @offset bytes after where @base points */
		AT_ADDRESS,	/* it lies at the link-time address @offset */
	} kind;
	struct strbuf base; /* in the kernel's syntax; owned */
	s64 offset;
};

enum variable_scope {
	PARAMETERS,
	LOCALS,	 /* and parameters */
	GLOBALS, /* and all those */
};

/* Innermost first, without those that are hidden by another of the same name. */
void site__list_variables(struct probe_image *image, const struct probe_site *site,
			  enum variable_scope scope, variable_list *variables);
/* Unoptimized code first copies its parameters to the stack; moves a function's site past that. */
void site__skip_prologue(struct probe_image *image, struct probe_site *site);
struct error *site__locate(struct probe_image *image, const struct probe_site *site,
			   Dwarf_Die *variable, struct variable_location *location) __must_check;
