/* Upstream's optional features, which programs that call perf ask about before they use one. */
#pragma once

#include "base/strbuf.h"

struct build_feature {
	const char *name;
	const char *macro; /* another name for it */
	bool present;
};

/* Ends with a NULL name. */
extern const struct build_feature build_features[];

/* By either name, in any case; or NULL. */
const struct build_feature *build_feature__find(const char *name);
void build_feature__format(const struct build_feature *feature, struct strbuf *out);
