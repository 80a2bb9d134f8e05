/*
 * Gets Python's frames at the moment of each sample, on the thread that drains the rings: through
 * BPF, or else through the helper. They leave here as notes for model/runtime/python. All zeroes
 * gets none.
 */
#pragma once

#include "capture/helper-channel.h"
#include "cmd/record/python-binaries.h"
#include "cmd/record/python-bpf.h"
#include "cmd/record/record-options.h"

struct python_capture {
	/* Private. */
	const struct record_options *options;
	struct python_bpf *bpf;
	struct error *obstacle; /* it is told once a Python is met */
	struct python_binaries binaries;
	VEC(struct running_python) running;
	u32 programs_met; /* forks are not counted */
	bool is_expected, has_unwatched, has_warned;
};

/* Before the events are configured. It may set options->ticks_python. */
void python_capture__init(struct python_capture *python, struct record_options *options);
/* Takes why the helper cannot be used after all. NULL is allowed. */
void python_capture__note_obstacle(struct python_capture *python, struct error *obstacle);
/* Once the events are open, and before the command runs. */
void python_capture__attach(struct python_capture *python, const struct counters *counters);
/* Whether the command is a Python of which BPF has yet to be told. */
bool python_capture__awaits_command(const struct python_capture *python);
/* Learns of processes from the records that begin at @start. */
void python_capture__note(struct python_capture *python, const struct strbuf *records,
			  size_t start);
/* Does that, and appends the notes that have come. */
void python_capture__follow(struct python_capture *python, struct strbuf *batch, size_t start);
/* For a sample of a thread that is blocked. Appends its note, if it runs Python. */
void python_capture__read_sleeper(struct python_capture *python, const struct sample *sample,
				  struct strbuf *batch);
/* Says if frames were lost. @channel is NULL without the helper. */
void python_capture__warn(const struct python_capture *python,
			  const struct helper_channel *channel);
void python_capture__free(struct python_capture *python);
