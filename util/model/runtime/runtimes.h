/* The list of runtimes. Each has a folder here, and nothing outside names one. */
#pragma once

#include "format/data/reader.h"
#include "model/machine/machine.h"
#include "model/stacks/live-runtime.h"
#include "model/stacks/runtime.h"

struct live_runtime_kind {
	const char *name, *binary;
	/* @is_launched: the processes are the recorder's own command and its descendants. */
	struct live_runtime *(*create)(struct frame_names *names, bool is_launched);
};

/* Each has that range of addresses in a recording. */
enum {
	LIVE_JAVA,
	LIVE_PYTHON,
	NR_LIVE_RUNTIMES
};

extern const struct live_runtime_kind live_runtime_kinds[NR_LIVE_RUNTIMES];

/*
 * Sets *@runtime if one's own profiler wrote the recording, and gives the recording its events. It
 * is to be freed even if this fails. The reader and the machine must outlive it.
 */
struct error *runtime__open(struct runtime **runtime, struct reader *reader,
			    struct machine *machine, struct runtime_naming naming) __must_check;
