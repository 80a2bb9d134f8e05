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

bool selection__excludes(const struct selection *selection, const char *name)
{
	return any_matches(&selection->unwanted, name);
}

bool selection__contains(const struct selection *selection, const char *name)
{
	return (!selection->wanted.len || any_matches(&selection->wanted, name)) &&
	       !selection__excludes(selection, name);
}

void selection__free(struct selection *selection)
{
	str_vec__free(&selection->wanted);
	str_vec__free(&selection->unwanted);
}
