/* A function as it is shown: instructions, the source that they came from, and their samples. */
#pragma once

#include "analysis/annotate/functions.h"
#include "binary/disassembly/disassembly.h"

enum line_kind {
	LINE_FUNCTION, /* names the function, perhaps an inlined one, of what follows */
	LINE_SOURCE,
	LINE_INSTRUCTION
};

/* All text is safe to print. */
struct annotated_line {
	enum line_kind kind;
	const char *text;
	u32 number;	 /* in the source file */
	u32 instruction; /* its own, or the next */
	bool is_context; /* source that only leads up to the instruction's line */
};

/* Where an instruction is, in the listing and in the source. */
struct instruction_origin {
	u32 line;
	u32 srcline;	      /* NO_ID without debug information */
	const char *function; /* the text of the LINE_FUNCTION above it, or NULL */
};

/* A line of source, with all of its instructions wherever they lie. */
struct sampled_srcline {
	const char *name;	    /* "file.c:12" */
	const char *text;	    /* "" if the file cannot be read */
	struct table_total *counts; /* one for each event */
};

struct annotation {
	const struct annotate_options *options;
	const struct hist_table *table;
	u32 nr_events;
	struct disassembly code;
	VEC(struct annotated_line) lines;
	VEC(struct instruction_origin) origins; /* by instruction */
	VEC(struct sampled_srcline) srclines;
	struct table_total *counts; /* by instruction, and then by event */
	struct table_total *sums;   /* by event */
	str_vec notes;		    /* what is missing or doubtful */
	struct arena storage;
};

void annotation__free(struct annotation *annotation);

static inline const struct table_total *annotation__counts(const struct annotation *annotation,
							   u32 instruction)
{
	return &annotation->counts[(size_t)instruction * annotation->nr_events];
}

double annotation__percent(const struct annotation *annotation, const struct table_total *counts,
			   u32 event);
/* The largest share of any event. */
double annotation__heat(const struct annotation *annotation, const struct table_total *counts);
/* Appends the sampled instructions, or the sampled srclines, hottest first. */
void annotation__rank_instructions(const struct annotation *annotation, u32_vec *ranked);
void annotation__rank_srclines(const struct annotation *annotation, u32_vec *ranked);

/* How far to trust the instruction that the table's samples name; NULL if they are precise. */
const char *annotation__skid_note(const struct hists *hists, const struct hist_table *table);
