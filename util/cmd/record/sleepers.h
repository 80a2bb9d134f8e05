/* What /proc shows of waiting threads, where the events have shown too little. */
#pragma once

#include "cmd/record/python-capture.h"

/*
 * For a thread whose switch out we may have missed. If it is asleep, appends a user-mode sample of
 * @switches, in which all registers but the stack and instruction pointers are 0; else a mark.
 */
void sleepers__add(const struct evsel *switches, struct python_capture *python, int pid, int tid,
		   struct strbuf *records);
/* For one whose switch out came without a stack. */
void sleepers__add_stack(const struct evsel *switches, struct python_capture *python, int pid,
			 int tid, struct strbuf *records);
/*
 * For a thread whose wake-ups we may miss: appends marks of its state and of its delays in getting
 * a CPU. They bear the time @at, unless that is 0.
 */
void sleepers__poll(const struct evsel *switches, int pid, int tid, u64 at, struct strbuf *marks);
