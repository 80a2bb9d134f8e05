/* The definitions that typed probes stand for. Making a plan changes nothing in the kernel. */
#pragma once

#include "cmd/probe/registry.h"
#include "cmd/probe/site-search.h"

struct planned_probe {
	struct probe_line line;	  /* its event has no suffix until it is added */
	const char *first_choice; /* the event's name before that */
	const struct probe_image *image;
	u32 origin;	       /* which of the typed probes it comes from */
	const char *signature; /* the names and types of its arguments */
	const char *typed;     /* the place */
	const char *summary;   /* as in "on f in /bin/a with x" */
	u64 file_offset;       /* of a uprobe */
	u64 semaphore_offset;  /* in its file; or 0 */
	bool is_optional;      /* as its site is */
	bool needs_trial;      /* the kernel may turn out unable to step over its instruction */
};

struct probe_plan {
	VEC(struct planned_probe) probes;
	u32 nr_origins;
	struct arena storage;
};

/* The image must outlive the plan. */
struct error *probe_plan__add(struct probe_plan *plan, struct probe_image *image,
			      const struct probe_spec *spec, const struct site_options *options)
	__must_check;
void probe_plan__free(struct probe_plan *plan);

/* Where a uprobe is, to the kernel, if its file goes by @path. To be freed. */
char *planned_probe__place(const struct planned_probe *probe, const char *path);

/* The kernel splits a definition at spaces, and cuts it at '#'. */
bool kernel_can_parse_path(const char *path);
