#include "analysis/hist/patterns.h"

#include "base/memory.h"

struct error *option_regex(void *target, const char *pattern)
{
	autofree regex_t *regex = xmalloc(sizeof(*regex));
	int code = regcomp(regex, pattern, REG_EXTENDED | REG_NOSUB);
	char reason[128];

	if (code) {
		regerror(code, regex, reason, sizeof(reason));
		return error__new("'%s' is not a regular expression: %s", pattern, reason);
	}
	regex__free(target);
	*(regex_t **)target = steal(regex);
	return NULL;
}

void regex__free(regex_t **regex)
{
	if (*regex)
		regfree(*regex);
	free(steal(*regex));
}
