/* The formats of a recording's tracepoints, in trace-cmd's layout. libtraceevent is not
 * thread-safe. */
#pragma once

#include "base/error.h"
#include "format/event/evlist.h"

struct tep_handle;

/* Appends the running kernel's formats of the tracepoints in @evlist. */
struct error *tracing_data__collect(const struct evlist *evlist, struct strbuf *payload)
	__must_check;
/* Appends formats without fields, named unknown:id_N. Upstream refuses tracepoints with none. */
void tracing_data__make_up(const struct evlist *evlist, struct strbuf *payload);

/* Sets @parsed even when it fails, to the formats that came before the damage. */
struct error *tracing_data__parse(struct tep_handle **parsed, const void *payload, size_t size)
	__must_check;
/* Sets each tracepoint's format, and its name if it has none. */
void tracing_data__attach(struct tep_handle *tep, struct evlist *evlist);
