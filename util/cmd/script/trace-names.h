/* The names in a tracepoint's format, as a script sees them. */
#pragma once

#include <traceevent/event-parse.h>

#include "base/vec.h"

/* A field that the format prints with __print_flags() or __print_symbolic(). */
struct named_field {
	const char *name;
	const char *delimiter; /* between flags; NULL if each value has one name */
	const struct tep_print_flag_sym *values;
	const char *name_of_zero; /* or NULL */
};

typedef VEC(struct named_field) named_fields;

#define for_each_trace_field(field, first) \
	for (const struct tep_format_field *field = (first); field; field = field->next)

/* The strings belong to the format. */
named_fields trace_format__named_fields(const struct tep_event *format);
/* "SYSTEM__EVENT", to be freed. */
char *trace_format__handler_name(const struct tep_event *format);
/* A copy with "_" for each character that a name in Python cannot have, and before a first digit.
 */
char *python_identifier(const char *name);
