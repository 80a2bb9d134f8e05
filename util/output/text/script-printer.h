/* What script's text and JSON writers share. */
#pragma once

#include "output/text/script-frames.h"
#include "output/text/script.h"

/* How one event's samples are printed, worked out at its first record. */
struct event_plan {
	bool is_ready;
	bool has_stack;
	u32 fields;
	struct frame_style *in_stack, *alone, *branch;
	struct frame_style *data; /* NULL unless addresses are worth naming */
	struct strbuf label;	  /* its padded name */
};

struct script_printer {
	struct tool tool;
	struct session *session;
	const struct script_options *options;
	struct output *out;
	VEC(struct event_plan) plans; /* by the event's index */
	struct frame_styles frames;
	const char *architecture;
	u64 wall_clock_offset; /* added to a sample's time, it gives the time of day */
	u64 time_origin;       /* for --reltime and --deltatime; 0 until there is one */
	size_t data_source_width;
};

/* Leaf first, and cut at --stop-bt. Returns NULL if the sample is to be shown without a stack. */
const frame_id *script__stack(struct script_printer *printer, const struct event_plan *plan,
			      const struct session_event *event, size_t *depth);
/* The time to show, which counts as the latest for --deltatime. Records out of order go back. */
u64 script__time(struct script_printer *printer, u64 time, bool *is_negative);

static inline frame_id script__frame_of(struct script_printer *printer,
					const struct session_event *event, u64 address)
{
	return machine__frame_anywhere(&printer->session->machine, event->thread,
				       event->sample.cpumode, address);
}

void script_text__sample(struct script_printer *printer, const struct event_plan *plan,
			 const struct session_event *event);
/* The fields from comm to time, which other records start with too. */
void script_text__heading(struct script_printer *printer, const struct event_plan *plan,
			  const struct session_event *event);
void script_json__sample(struct script_printer *printer, const struct event_plan *plan,
			 const struct session_event *event);
