/*
 * The recorder's stages of order, unwind and name, between the rings and a live session. So the
 * session gets the call chains and the names of runtimes' frames that a file would give it.
 */
#pragma once

#include "cmd/record/ordering.h"
#include "cmd/record/python-capture.h"
#include "cmd/record/unwind-records.h"

struct unwinding {
	struct live_runtimes runtimes;
	struct record_unwinder unwinder; /* its rewritten events are the session's */

	/* Private. */
	struct ordering ordering;
	struct python_capture *python;
	struct strbuf batch, out;
};

/* The options' events must be open. */
struct unwinding *unwinding__new(const struct record_options *options,
				 struct python_capture *python);
/* Takes whole rounds, and holds some records back unless @is_last. Lasts until the next call. */
const struct strbuf *unwinding__take_rounds(struct unwinding *unwinding,
					    const struct strbuf *rounds, bool is_last);
/* Takes what /proc shows, before the session does. */
void unwinding__take_proc(struct unwinding *unwinding, const struct strbuf *records);
/* Safe on NULL. */
void unwinding__free(struct unwinding *unwinding);
