/* Whether a function, as the linker names it, is the one that somebody typed. */
#pragma once

#include "base/strbuf.h"

/* Only the functions with the best fit count, so "f(char*)" is a name before it is a glob. */
enum name_fit {
	FIT_NONE,
	FIT_GLOB,
	FIT_UNQUALIFIED, /* but for its class or namespace */
	FIT_EXACT,
};

struct name_pattern {
	const char *text;
	bool is_glob, has_parameters;
	char stem[64]; /* what any mangled name that fits contains */
};

/* @text is borrowed. */
void name_pattern__init(struct name_pattern *pattern, const char *text);
/* A copy that the compiler specialized, such as "f.isra.0", fits as "f" does. */
enum name_fit name_pattern__fit(const struct name_pattern *pattern, const char *name);

/* Without what the compiler appended to name a copy or a piece. */
size_t original_name_length(const char *name);
/* Whether it names a piece such as "f.cold" or "f.part.0", which is entered from within "f". */
bool is_function_fragment(const char *name);
/* Whether @typed is @path, or its last components. */
bool source_path_fits(const char *path, const char *typed);
