/* The sort keys that a recording's tracepoints bring: one for each of their fields. */
#pragma once

#include "analysis/hist/sort-key.h"

typedef VEC(struct sort_key *) sort_key_list;

/*
 * Appends to @found the keys for "trace_fields" or "[EVENT.]FIELD[/raw]", if there are any. They
 * are owned by @made, which has one key for a field however often it is named.
 */
struct error *trace_keys__find(sort_key_list *made, const struct evlist *evlist, const char *name,
			       sort_key_list *found) __must_check;
void trace_keys__free(sort_key_list *made);
