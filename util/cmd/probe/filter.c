#include "cmd/probe/filter.h"

#include <fnmatch.h>

#include "base/text.h"

#define DEEPEST_NESTING 64

struct filter_parser {
	const char *rest;
	const char *name, *alias;
	int depth;
	bool failed;
};

static bool take(struct filter_parser *state, char symbol)
{
	state->rest = text_skip_space(state->rest);
	if (*state->rest != symbol)
		return false;
	state->rest++;
	return true;
}

static bool evaluate_glob(struct filter_parser *state)
{
	const char *end = state->rest;
	autofree char *glob = NULL;

	while (*end && !strchr("&|!() \t\r\n", *end)) {
		const char *bracket = *end == '[' ? strchr(end, ']') : NULL;

		end = bracket ? bracket + 1 : end + 1 + (*end == '\\' && end[1]);
	}
	state->failed |= end == state->rest;
	glob = xstrndup(state->rest, (size_t)(end - state->rest));
	state->rest = end;
	return fnmatch(glob, state->name, 0) == 0 ||
	       (state->alias && fnmatch(glob, state->alias, 0) == 0);
}

static bool evaluate_alternatives(struct filter_parser *state);

static bool evaluate_operand(struct filter_parser *state)
{
	bool negated = false, value;

	while (take(state, '!'))
		negated = !negated;
	if (state->depth == DEEPEST_NESTING || !take(state, '('))
		return evaluate_glob(state) != negated;
	state->depth++;
	value = evaluate_alternatives(state);
	state->depth--;
	state->failed |= !take(state, ')');
	return value != negated;
}

static bool evaluate_alternatives(struct filter_parser *state)
{
	bool any = false;

	do {
		bool all = true;

		do
			all &= evaluate_operand(state);
		while (take(state, '&'));
		any |= all;
	} while (take(state, '|'));
	return any;
}

struct error *name_filter__check(const char *filter)
{
	struct filter_parser state = { .rest = filter, .name = "" };

	evaluate_alternatives(&state);
	if (!state.failed && !*state.rest)
		return NULL;
	return error__remedy(error__new("the filter '%s' is malformed", filter),
			     "join globs with '&', '|', '!' and parentheses");
}

bool name_filter__passes(const char *filter, const char *name, const char *alias)
{
	return evaluate_alternatives(
		&(struct filter_parser){ .rest = filter, .name = name, .alias = alias });
}
