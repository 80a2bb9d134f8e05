/* The profile as page/unpack.js reads it: names in JSON, a NUL, and columns of numbers. */
#pragma once

#include "output/flamegraph/paths.h"
#include "output/flamegraph/sources.h"

struct flame_page {
	const struct flame_graph *graph; /* reduced */
	const struct flame_path *paths;
	const struct flame_sources *sources;
};

void flame_page__encode(const struct flame_page *page, struct strbuf *out);
