/* The user's python3, as a child that runs a script. It keeps our standard input and output. */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"

/* What a script can ask about the code at an address. perf_script_recording.py writes these. */
struct code_question {
	u32 kind;
	u32 dso;
	u64 address;
};

enum question_kind {
	ASK_INSTRUCTION,
	ASK_LINE,
	ASK_SOURCE
};

/* Set the first member, and leave the rest zero. */
struct interpreter {
	/* Appends one pickled value. It is called while we wait to send, or for the end. */
	void (*answer)(struct interpreter *interpreter, const struct code_question *question,
		       struct strbuf *out);
	bool has_left; /* so there is no point in sending more */

	/* Private. */
	int pid; /* 0 once it is reaped */
	int wait_status;
	int messages, questions;
};

/* @words are the script and its arguments, and then NULL. */
struct error *interpreter__start(struct interpreter *interpreter, char *const *words) __must_check;
/* Ends the value in @pickled, sends it, and empties that. */
void interpreter__send(struct interpreter *interpreter, struct strbuf *pickled);
/* Tells it that the recording has ended. Returns its exit status, after saying if it was killed. */
int interpreter__finish(struct interpreter *interpreter);
