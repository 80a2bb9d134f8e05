/* The list of runtimes. Each has a folder here, and nothing outside names one. */
#pragma once

#include "format/data/reader.h"
#include "model/machine/machine.h"
#include "model/stacks/runtime.h"

/*
 * Sets *@runtime if one's own profiler wrote the recording, and gives the recording its events. It
 * is to be freed even if this fails. The reader and the machine must outlive it.
 */
struct error *runtime__open(struct runtime **runtime, struct reader *reader,
			    struct machine *machine, struct runtime_naming naming) __must_check;
