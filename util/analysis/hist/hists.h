/*
 * A profile: samples merged into rows by sort keys.
 *
 * While the recording is read, samples are only tallied by their raw ids. hists__finish() then
 * resolves each distinct frame once, merges the tallies into rows and orders them. One thread owns
 * it.
 */
#pragma once

#include <regex.h>

#include "analysis/hist/columns.h"
#include "analysis/hist/graph-options.h"

/* Narrows a profile beyond the session's filter. All zeroes lets everything through. */
struct hist_zoom {
	bool by_thread;
	s32 tid;
	const char *comm;	 /* or NULL */
	const char *dso;	 /* its long name, or NULL */
	const char *symbol_part; /* text that the name must contain, or NULL */
	bool kernel_only;
};

struct hist_options {
	struct column_request columns;
	struct graph_options graph;
	struct hist_zoom zoom;
	bool for_views; /* tally what hists__derive() needs for zooms and common sorts */
	const char *parent_pattern; /* or NULL */
	bool only_with_parent;
	bool by_group;	/* the members of a group share a table */
	bool one_group; /* and all events count as one group */
	bool relative;	/* percentages are of what passes the filter */
	bool full_paths;
	bool show_addresses;
	bool symbols_by_name; /* functions of one name in one DSO are one row */
	bool keep_addresses;  /* for hists__list_addresses() */
	bool nanoseconds;
	bool raw_trace;
	u64 time_quantum; /* 0 for the default */
	u32 sort_event;	  /* the event of a group that orders its rows */
};

#define DEFAULT_TIME_QUANTUM (NSEC_PER_SEC / 10)

/* A distinct value of a sort key. */
struct cell {
	const char *text;
	u32 length;
	u32 width;
	u64 number;
	const void *order;
	u32 order_size;
};

/* What a row counted of one event, by the metric's stored_as. */
struct row_counts {
	u64 values[METRIC_SAMPLES + 1];
};

struct chain_use;

struct hist_row {
	const u32 *cells; /* one for each key of the layout */
	frame_id frame;	  /* the first one counted here */
	s32 tid;	  /* of the first sample */
	u32 longest_chain;
	u32 stamp; /* of the last stack counted, so that recursion counts once */
	u32 nr_uses;
	struct chain_use *uses; /* of stacks through this row, once hists__index_chains() has run */
	struct row_counts counts[]; /* one for each event of the table */
};

struct table_total {
	u64 period;
	u64 samples;
};

/* The rows of one event, or of one group. */
struct hist_table {
	struct evsel *leader;
	u32 nr_events;
	bool has_stacks;
	struct table_total *totals;  /* one for each event; what percentages are of */
	VEC(struct hist_row *) rows; /* in output order, once finished */
};

/* Samples that agree in all their raw ids; after merging, in all that is shown of them. */
struct tally {
	u32 context;
	frame_id leaf;
	u32 chain; /* a stack id, and after merging a path; or NO_ID */
	s32 tid;
	u64 period;
	u64 samples;
};

typedef VEC(struct tally) tally_list;

#define PENDING_TALLIES 64

struct pending_tally {
	struct tally tally; /* but for its leaf */
	struct frame_key leaf;
};

#define RECENT_LISTS 256

/* Samples that wait to be tallied by function. */
struct address_lists {
	VEC(struct address_list) lists;
	struct hashmap index;	  /* by context and mapping */
	u32 recent[RECENT_LISTS]; /* guesses, in front of that */
	size_t nr_samples;
};

/* A function, or an address without one, in a call graph. */
struct graph_node {
	const char *label;
	u32 length;
	u32 dso_rank;
	u64 address;
};

/* A frame as far as the output tells frames apart. */
struct step {
	u32 site; /* its cells */
	u32 node;
	frame_id frame; /* the first of its kind */
};

struct hists {
	const struct hist_options *options;
	struct session *session;
	struct machine *machine;
	struct column_layout layout;
	bool with_children, with_graphs;
	VEC(struct hist_table) tables;

	/* Private: tallying. */
	struct intern_table contexts; /* arrays of words, as enum context_word lists them */
	u64 latest_words[MOST_SORT_KEYS + 4];
	u32 latest_context;
	u32_vec context_of_comm;    /* the latest */
	bool contexts_follow_comms; /* the event and the comm decide a context */
	struct pending_tally pending[PENDING_TALLIES];
	size_t nr_pending;
	bool tallies_by_function; /* nothing will need a sample's own address */
	struct address_lists listed;
	tally_list tallies;
	struct hashmap tally_index;
	tally_list by_address; /* the tallies as they were before merging */
	bool filters_samples;
	regex_t *parent_regex;
	u32_vec parent_of_stack;
	struct intern_table captured; /* for keys whose value does not fit a word */

	/* Private: rows and call graphs. */
	VEC(struct cell) cells;
	struct intern_table cell_keys;
	struct intern_table paths; /* arrays of steps, in the graph's order */
	VEC(struct step) steps;
	VEC(struct graph_node) nodes;
	struct attribution *attribution;
	struct arena storage;
};

/* @options and the open session must outlive it, and it must not move. Free it even if this fails.
 */
struct error *hists__init(struct hists *hists, struct session *session,
			  const struct hist_options *options) __must_check;
void hists__add(struct hists *hists, const struct session_event *event);
/* For an event that stands for so many samples, and whose period is the sum of theirs. */
void hists__add_repeated(struct hists *hists, const struct session_event *event, u64 samples);
void hists__finish(struct hists *hists);
/* Runs the session through hists__add(), and finishes. */
struct error *hists__collect(struct hists *hists) __must_check;
/* Whether the profile will need names, which a tool can then have loaded in the background. */
bool hists__wants_symbols(const struct hists *hists);
/*
 * Makes a finished profile with other options from the tallies of @tallied, which was set up with
 * for_views, is never finished and can take more samples afterwards. It fails with the code ENODATA
 * for a sort key that is a field of samples, such as cpu, and that @tallied lacks. Free @view even
 * if it fails.
 */
struct error *hists__derive(struct hists *view, struct hists *tallied,
			    const struct hist_options *options) __must_check;
void hists__free(struct hists *hists);

/* Samples at one address. An address can be listed many times. */
struct address_count {
	frame_id frame;
	u32 member; /* of the table's group */
	u64 period, samples;
};

typedef VEC(struct address_count) address_counts;

/* Appends what the table's rows sampled. It needs keep_addresses. */
void hists__list_addresses(struct hists *hists, const struct hist_table *table,
			   address_counts *counts);

/* The first frame of the sample's stack that matches the parent pattern, or NO_ID. */
frame_id hists__parent_frame(struct hists *hists, const struct session_event *event);

/* The frame of a branch's end, or of the data that a sample touched. */
static inline frame_id hists__frame_anywhere(struct hists *hists, const struct session_event *event,
					     u64 address)
{
	return machine__frame_anywhere(hists->machine, event->thread, event->sample.cpumode,
				       address);
}

static inline bool hist_table__has_key(const struct hist_table *table, const struct sort_key *key)
{
	return !key || !key->only_for ||
	       key->only_for->index - table->leader->index < table->nr_events;
}

/* Over all events of the table. */
struct table_total hist_table__sum(const struct hist_table *table);
void hist_table__add_event_names(struct strbuf *text, const struct hists *hists,
				 const struct hist_table *table);

static inline const struct cell *hist_row__cell(const struct hists *hists,
						const struct hist_row *row, u32 key_index)
{
	return &hists->cells.items[row->cells[key_index]];
}

/* For a loop over a table's rows, which in output order lie all over memory. */
static inline void hist_table__prefetch_after(const struct hists *hists,
					      const struct hist_table *table,
					      struct hist_row *const *row)
{
	const size_t step = 6;
	u32 last_key = (u32)hists->layout.keys.len - 1;

	if (row + 3 * step >= table->rows.items + table->rows.len || !hists->layout.keys.len)
		return;
	prefetch(row[3 * step]);
	prefetch(&row[3 * step]->counts[1]);
	prefetch(hist_row__cell(hists, row[2 * step], last_key));
	prefetch(hist_row__cell(hists, row[step], last_key)->text);
}

/* The value of a key that is a cost. */
static inline u64 hist_row__number(const struct hists *hists, const struct hist_row *row,
				   u32 key_index)
{
	u64 number = hist_row__cell(hists, row, key_index)->number;

	return hists->layout.keys.items[key_index]->times_samples ?
		       number * row->counts[0].values[METRIC_SAMPLES] :
		       number;
}

static inline bool hists__is_caller_first(const struct hists *hists)
{
	enum graph_order order = hists->options->graph.order;

	return order == GRAPH_ORDER_UNSET ? hists->with_children : order == GRAPH_CALLER_FIRST;
}

int cell__compare(const struct cell *a, const struct cell *b);

/* What the row weighs in the table's first event: with its callees, if those are counted. */
static inline u64 hist_row__weight(const struct hists *hists, const struct hist_row *row)
{
	return row->counts[0].values[hists->with_children ? METRIC_CHILDREN : METRIC_SELF];
}

static inline double percent_of(u64 part, u64 whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}
