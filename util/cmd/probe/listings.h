/* What "perf probe" prints on stdout. Filters have been checked. */
#pragma once

#include "cmd/probe/plan.h"
#include "cmd/probe/site-search.h"

/* The kernel's probes, with their places named again from the binaries. */
struct error *list_probes(struct probe_registry *registry, const char *filter,
			  const struct image_options *options, struct strbuf *out) __must_check;
void list_functions(const struct probe_image *image, const char *filter, bool demangle,
		    struct strbuf *out);
/* The commands that would define the plan's probes. */
struct error *list_definitions(const struct probe_plan *plan, struct strbuf *out) __must_check;
/* The variables that a probe at the place could read. */
struct error *list_variables(struct probe_image *image, const struct probe_spec *spec,
			     const struct site_options *options, const char *filter,
			     bool with_globals, struct strbuf *out) __must_check;
