/* A function as it is shown: instructions, the source that they came from, and their samples. */
#pragma once

#include "analysis/annotate/functions.h"
#include "analysis/annotate/source-files.h"
#include "binary/disassembly/disassembly.h"
#include "binary/symbol/source.h"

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
	struct table_total *counts; /* one for each event; all srclines' lie in one array */
};

struct annotation {
	const struct annotate_options *options;
	const struct hists *hists;
	const struct hist_table *table;
	u32 nr_events; /* those of the table that are shown */
	struct disassembly code;
	bool is_source_only; /* its instructions are lines, and their addresses the lines' numbers
			      */
	VEC(struct annotated_line) lines;
	VEC(struct instruction_origin) origins; /* by instruction */
	VEC(struct sampled_srcline) srclines;
	struct table_total *counts; /* by instruction, and then by event */
	struct table_total *sums;   /* by event */
	struct table_total *totals; /* by event, of the whole table */
	str_vec notes;		    /* what is missing or doubtful */
	const char *skid_note; /* how far to trust the instruction that a sample names; or NULL */
	struct arena storage;
};

/* Fills the lines, origins and srclines from the code. @index is NULL without debug information. */
void annotation__interleave(struct annotation *annotation, struct source_files *sources,
			    struct source_index *index);
/* Instead, for a runtime's function, fills the code too. After a failure there is nothing to free.
 */
struct error *annotation__list_source(struct annotation *annotation, struct source_files *sources,
				      const struct sampled_function *function) __must_check;
void annotation__free(struct annotation *annotation);

static inline struct table_total *annotation__counts(const struct annotation *annotation,
						     u32 instruction)
{
	return &annotation->counts[(size_t)instruction * annotation->nr_events];
}

double annotation__percent(const struct annotation *annotation, const struct table_total *counts,
			   u32 event);
/* The largest share of any event. */
double annotation__heat(const struct annotation *annotation, const struct table_total *counts);
/* The sampled instructions, or the sampled srclines, hottest first. To be freed. */
u32_vec annotation__rank_instructions(const struct annotation *annotation);
u32_vec annotation__rank_srclines(const struct annotation *annotation);
