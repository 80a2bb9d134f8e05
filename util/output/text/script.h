/* perf script: a recording's samples in time order, as text or JSON. */
#pragma once

#include "base/output.h"
#include "model/session/session.h"
#include "output/text/script-fields.h"

/* The other records that are printed among the samples. */
struct shown_records {
	bool task, mmap, context_switch, namespaces, cgroup, lost, round, bpf, text_poke;
};

struct script_options {
	struct field_request fields;
	struct shown_records show;
	str_vec stop_symbols;
	bool json;
	bool dump, dump_unsorted;
	bool hide_stacks;
	bool nanoseconds, relative_time, delta_time;
	bool show_kernel_path;
};

/* Runs an open session. It does not flush @out. */
struct error *script__run(struct session *session, const struct script_options *options,
			  struct output *out) __must_check;
