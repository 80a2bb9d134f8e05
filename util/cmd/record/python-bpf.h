/* Python's frames through BPF: a program on the sampling events, with rings of its own. */
#pragma once

#include "capture/ring.h"
#include "model/runtime/python/walk.h"
#include "model/runtime/python/walker-bpf.h"

struct python_bpf;

/* Loads the program. It fails without the privileges. */
struct error *python_bpf__load(struct python_bpf **bpf) __must_check;
/* Before a thread inherits them: puts the program on the events whose stacks the recorder unwinds.
 */
struct error *python_bpf__attach(struct python_bpf *bpf, const struct counters *counters)
	__must_check;
struct error *python_bpf__attach_to_wakers(struct python_bpf *bpf, const struct counters *wakers)
	__must_check;
/* They take time and locked memory, so the first watch opens them unless this has. */
struct error *python_bpf__open_rings(struct python_bpf *bpf) __must_check;
/* From now on the samples of that run of a program get frames. */
struct error *python_bpf__watch(struct python_bpf *bpf, struct program_key key,
				const struct python_process *process) __must_check;
void python_bpf__unwatch(struct python_bpf *bpf, struct program_key key);
/* Appends a note for each walk. Call it after draining the samples. */
void python_bpf__drain(struct python_bpf *bpf, struct strbuf *notes);
/* The walks that found no room. */
u64 python_bpf__lost(const struct python_bpf *bpf);
void python_bpf__free(struct python_bpf *bpf);
