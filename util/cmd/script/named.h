/*
 * The scripts that go by a name, each with a step that records and one that reports. Two are our
 * own commands, and the others are installed below $PERF_EXEC_PATH.
 */
#pragma once

#include "base/strbuf.h"
#include "base/vec.h"
#include "cli/command.h"

struct named_request {
	const struct command *record, *flamegraph, *export;
	const str_vec *options; /* of script itself, which are for the report */
	char **words;		/* "record NAME ...", "report NAME ..." or "NAME ...", then NULL */
};

/* Whether a command line with this operand first is such a request. */
bool named_script__is_meant(const char *operand);
/* Returns the exit status. No thread may have been started. */
int named_script__run(const struct named_request *request);
void named_scripts__list(struct strbuf *out);
