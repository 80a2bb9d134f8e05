/* The markers of a thread in the Firefox Profiler: its waits, its process's life, and losses. */
#pragma once

#include "output/export/firefox-tables.h"
#include "output/export/tracks.h"

/* The member of "meta" that says how to show them. */
void firefox_write_marker_schema(struct json *json);
/* Adds to the tables, so it comes before they are written. @waits may be NULL. */
void firefox_write_markers(struct firefox_tables *tables, struct json *json,
			   struct export_stream *stream, u32 thread, const struct track *waits,
			   bool with_losses);
