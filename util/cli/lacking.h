/* What upstream has and we lack. The refusals and the manual's table both come from here. */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"
#include "base/vec.h"
#include "cli/config.h"

enum lack_kind {
	LACKS_COMMAND,
	LACKS_SUBCOMMAND,
	LACKS_OPTION,
	LACKS_SORT_KEY,
	LACKS_FIELD,
	LACKS_VALUE,
	LACKS_SETTING,
};

struct lack {
	const char *command; /* "sched latency"; empty for perf itself */
	enum lack_kind kind;
	/* With spaces between. An option is "LETTER,NAME" or "NAME", and a value "OPTION=VALUE". */
	const char *names;
	const char *instead; /* our nearest way to do the job, or NULL */
};

/* Ends with a row whose names are NULL. */
extern const struct lack all_lacks[];

/* Appends the names of one kind that the command lacks, to be freed. */
void lacking__list(const char *command, enum lack_kind kind, str_vec *names);
/* The error for a name that is lacking, or NULL for any other. */
struct error *lacking__refuse(const char *command, enum lack_kind kind, const char *name)
	__must_check;
/* One file of settings serves upstream too, so those that we lack do not stop the command. */
void lacking__warn_of_settings(const char *command, const struct config *config);
/* The table of Documentation/compatibility.md. */
void lacking__format_table(struct strbuf *out);
