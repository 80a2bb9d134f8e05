/* A probe as it is typed: [[GROUP:]EVENT=]PLACE [[NAME=]ARGUMENT[:TYPE]]... */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

#define LONGEST_EVENT_NAME 63

struct probe_argument {
	const char *typed;
	const char *name; /* or NULL */
	const char *value;
	const char *type;    /* or NULL */
	bool is_variable;    /* so the value is a C expression, and not the kernel's syntax */
	bool in_user_memory; /* it ended in "@user" */
};

struct probe_spec {
	const char *group, *event; /* NULL to derive them */
	const char *place;	   /* as typed */
	const char *function;	   /* a name or a glob; NULL for FILE:LINE and for an address */
	const char *file;	   /* the source, or the binary of an SDT event; or NULL */
	const char *sdt_provider, *sdt_name; /* globs; NULL unless it is an SDT event */
	bool has_line, is_address, is_return;
	u32 line;   /* counted from the function's first, if there is a function */
	u64 offset; /* from the function's start, or the address */
	struct probe_argument *arguments;
	size_t nr_arguments;
};

/* All that @spec points to lies in @arena. */
struct error *probe_spec__parse(struct probe_spec *spec, const char *text, struct arena *arena)
	__must_check;

/* The number of letters, digits and underscores at the start. */
size_t identifier_length(const char *text);
