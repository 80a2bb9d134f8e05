/* What "perf record" was asked to do, and the attrs that follow from it. */
#pragma once

#include "base/options.h"
#include "event/evlist.h"
#include "event/target.h"

enum call_graph_mode {
	CALL_GRAPH_NONE,
	CALL_GRAPH_FP,
	CALL_GRAPH_DWARF,
	CALL_GRAPH_AUTO
};

struct call_graph_request {
	enum call_graph_mode mode;
	u32 stack_size; /* the bytes copied with each sample, to be unwound */
	u16 max_frames; /* for the kernel's own walk; 0 for its limit */
};

struct record_options {
	const char *output;
	char *const *command;	  /* or NULL */
	const int *command_stdio; /* its three standard descriptors, -1 to share ours; or NULL */
	/* Optional: called with the command forked and held, just before it is let go. */
	struct error *(*before_start)(void *context, int pid);
	void *context;
	struct target target;
	struct evlist evlist;
	u64 frequency, period; /* 0 if not given */
	struct call_graph_request call_graph;
	size_t ring_size; /* in bytes; 0 if not given */
	int compression_level;
	bool no_inherit;
	bool no_buildid_cache;
	bool sample_cpu;
	bool quiet;
	int verbose;
};

/* Adds the default event if there is none, and fills in every attr. */
struct error *record_options__configure_events(struct record_options *options) __must_check;
void record_options__free(struct record_options *options);

/* Option callbacks; the comment gives the target. */
struct error *option_frequency(void *frequency, const char *argument);	   /* u64 */
struct error *option_period(void *period, const char *argument);	   /* u64 */
struct error *option_ring_size(void *size, const char *argument);	   /* size_t */
struct error *option_compression_level(void *level, const char *argument); /* int */
struct error *option_call_graph_mode(void *request,
				     const char *argument); /* struct call_graph_request */
/* For -g, which keeps a mode that was chosen before it. */
struct error *option_call_graph_on(void *request, const char *argument);
