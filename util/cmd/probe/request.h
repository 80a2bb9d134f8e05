/* One run of "perf probe": what it is asked to do, and to which binaries. */
#pragma once

#include "base/output.h"
#include "cmd/probe/changes.h"
#include "cmd/probe/site-search.h"

/* Each is the letter of its option. */
enum probe_action {
	NO_ACTION,
	ACTION_CHANGE = 'a',
	ACTION_DEFINITIONS = 'D',
	ACTION_FUNCTIONS = 'F',
	ACTION_LIST = 'l',
	ACTION_SOURCE = 'L',
	ACTION_VARIABLES = 'V',
};

/* What a -x or -m names. The first, before any of those, is the kernel. */
struct probe_target {
	const char *name;
	bool is_program;
	struct probe_image *image; /* once it is open */
};

struct typed_probe {
	struct probe_spec spec;
	size_t target;
};

struct probe_request {
	enum probe_action action;
	VEC(struct probe_target) targets;
	VEC(struct typed_probe) probes;
	str_vec deletions;
	const char *filter, *range, *source_folder;
	bool lists_cache, with_globals, demangle, demangle_kernel;
	int verbose;
	struct image_options images;
	struct site_options sites;
	struct change_options changes;
	struct probe_plan plan;
	struct output out;
};

/* Listings are appended to the text of @request->out. */
struct error *probe_request__serve(struct probe_request *request) __must_check;
void probe_request__free(struct probe_request *request);
