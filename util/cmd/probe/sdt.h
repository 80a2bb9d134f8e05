/* Probes at a binary's statically defined tracepoints, and their arguments. */
#pragma once

#include "binary/symbol/sdt-notes.h"
#include "cmd/probe/variables.h"

bool sdt_note__is_meant(const struct sdt_note *note, const struct probe_spec *spec);
/* Sets @path, to be freed, to the one cached binary that has such a tracepoint. */
struct error *sdt_find_binary(const struct probe_spec *spec, char **path) __must_check;
struct error *sdt_no_such_note(const sdt_notes *notes, const struct probe_spec *spec,
			       const char *path) ERROR_RESULT;

struct sdt_argument {
	const char *text;
	const char *type; /* the kernel's, such as "s32"; NULL if a probe cannot read it */
	struct operand operand;
};

typedef VEC(struct sdt_argument) sdt_arguments;

/* Appends one for each word of a note's @text. @rules may be NULL. Texts go to @arena. */
void sdt_arguments__parse(sdt_arguments *arguments, const char *text,
			  const struct probe_rules *rules, struct arena *arena);

/* Adds a fetch for @wanted, such as "query=arg1:string"; or for NULL, one for each that can be
 * read. */
struct error *fetch_sdt_arguments(const struct probe_image *image, const struct sdt_note *note,
				  const sdt_notes *all, const struct probe_argument *wanted,
				  fetch_list *fetches, struct arena *arena) __must_check;

/* Of the binary at @path, or for NULL of the cached ones. */
struct error *list_sdt_events(const char *path, const char *filter, struct strbuf *out)
	__must_check;
