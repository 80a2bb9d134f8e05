/* The settings between an event's slashes, as in cpu/event=0x3c,edge,name='a b'/. */
#pragma once

#include "base/error.h"
#include "format/event/evsel.h"

struct term {
	char *name;
	char *value;	/* NULL for a bare name */
	const char *at; /* where it stands in the text that was scanned */
};

typedef VEC(struct term) term_list;

#define TERM_LIST(name) __cleanup(term_list__free) term_list name = { 0 }

/* Reads terms up to a slash or the end. Leaves @text there, or at the mistake. */
struct error *term_list__scan(term_list *terms, const char **text) __must_check;
const struct term *term_list__find(const term_list *terms, const char *name);
void term_list__free(term_list *terms);

/* A bare name stands for 1. */
struct error *term__number(const struct term *term, u64 largest, u64 *value) __must_check;

/* The terms that any event takes, whatever its PMU. */
#define COMMON_TERMS                                                                      \
	"config config1 config2 name period freq branch_type time call-graph stack-size " \
	"max-stack inherit no-inherit overwrite no-overwrite cpu"
bool term__is_common(const struct term *term);
/* All but cpu=, which needs to know the PMUs. */
struct error *term__apply_common(const struct term *term, struct evsel *evsel) __must_check;
