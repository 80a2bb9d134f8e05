/* What script's text and JSON writers share. */
#pragma once

#include "analysis/annotate/source-files.h"
#include "model/session/session.h"
#include "output/text/script-fields.h"
#include "output/text/script-frames.h"

/* The other records that are printed among the samples. */
struct shown_records {
	bool task, mmap, context_switch, namespaces, cgroup, lost, round, bpf, text_poke;
	bool deferred_chain; /* so it is not joined to its samples */
};

struct script_options {
	struct field_request fields;
	struct shown_records show;
	str_vec stop_symbols;
	bool json;
	bool dump, dump_unsorted;
	bool hide_stacks;
	bool nanoseconds, relative_time, delta_time;
	bool show_kernel_path;
	bool hide_source_folders; /* which the session keeps only so that the files can be read */
};

static inline bool script_options__show_records(const struct script_options *options)
{
	return options->dump ||
	       memcmp(&options->show, &(struct shown_records){ 0 }, sizeof(options->show)) != 0;
}

/* How one event's samples are printed, worked out at its first record. */
struct event_plan {
	bool is_ready;
	bool has_stack;
	u64 fields;
	struct frame_style *in_stack, *alone, *branch, *instruction;
	struct frame_style *data; /* NULL unless addresses are worth naming */
	struct strbuf label;	  /* its padded name */
};

/* One worker's. */
struct script_printer {
	struct session *session;
	const struct script_options *options;
	const char *architecture;
	struct wall_clock wall_clock;
	struct strbuf *text;
	VEC(struct event_plan) plans; /* by the event's index */
	struct frame_styles frames;
	u64 time_origin; /* for --reltime and --deltatime; 0 until there is one */
	size_t data_source_width;
	struct source_files sources;
	struct hashmap latest_source_line; /* by tid: its index in @source_lines */
	VEC(const char *) source_lines;
};

/* The text of a line of source; NULL, after one warning for its file, if that cannot be read. */
const char *script__source_text(struct script_printer *printer, const struct source_place *place);
/* Leaf first, and cut at --stop-bt. Returns NULL if the sample is to be shown without a stack. */
const frame_id *script__stack(struct script_printer *printer, const struct event_plan *plan,
			      const struct session_event *event, size_t *depth);
/* The time to show, which counts as the latest for --deltatime. Records out of order go back. */
u64 script__time(struct script_printer *printer, u64 time, bool *is_negative);
const struct event_plan *script__plan(struct script_printer *printer, struct evsel *evsel);
void script_printer__forget_plans(struct script_printer *printer);
void script_printer__free(struct script_printer *printer);
