/* The formats of "perf export". Documentation/perf-export.md describes what each holds. */
#pragma once

#include "analysis/named/named-profile.h"
#include "output/export/stream.h"

/* Stands for all of a profile's events. */
#define EVERY_EVENT NO_ID

struct export_format {
	const char *name;
	bool with_lines, with_times; /* what its profile must be read with */
	bool counts_objects;	     /* likewise */
	bool has_several_events;     /* it can be given EVERY_EVENT */
	bool marks_waits;	     /* it shows them beside the samples of any event */
	bool needs_one_clock;
	bool is_binary, is_gzipped;
	void (*write)(const struct named_profile *profile, u32 event, struct export_stream *stream);
};

extern const struct export_format format_folded, format_pprof, format_speedscope, format_firefox,
	format_perfetto;

static inline bool event_is_chosen(u32 event, u32 choice)
{
	return choice == EVERY_EVENT || event == choice;
}
