/* The benchmarks of --suite, from a file in perfconfig's syntax. */
#pragma once

#include "cli/config.h"
#include "cmd/compare/experiment.h"

#define MOST_BENCHMARKS 1000

/* All zeroes is empty. */
struct suite {
	VEC(struct benchmark) benchmarks;
	struct config config; /* which holds their text */
};

/* @path is for messages. With @has_trees, one command can serve both sides. Free it either way. */
struct error *suite__parse(struct suite *suite, const char *text, const char *path, bool has_trees)
	__must_check;
void suite__free(struct suite *suite);
