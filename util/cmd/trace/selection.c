#include "cmd/trace/selection.h"

#include <fnmatch.h>

static bool any_matches(const str_vec *patterns, const char *name)
{
	vec_for_each(pattern, patterns) {
		if (fnmatch(*pattern, name, 0) == 0)
			return true;
	}
	return false;
}

bool trace_selection__excludes(const struct trace_selection *selection, const char *name)
{
	return any_matches(&selection->unwanted, name);
}

bool trace_selection__contains(const struct trace_selection *selection, const char *name)
{
	return (!selection->wanted.len || any_matches(&selection->wanted, name)) &&
	       !trace_selection__excludes(selection, name);
}

void trace_selection__free(struct trace_selection *selection)
{
	str_vec__free(&selection->wanted);
	str_vec__free(&selection->unwanted);
	vec_for_each(named, &selection->tracepoints) {
		free(named->text);
		free(named->filter);
	}
	vec_free(&selection->tracepoints);
}
