/* The table view of a profile: samples merged into rows by sort keys. hists.h makes it. */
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
	struct cell_style cells;
	bool for_browser;	    /* keep what its zooms, its usual sorts and annotation need */
	const char *parent_pattern; /* or NULL */
	regex_t *absorbers;	    /* of --ignore-callees, or NULL; see option_regex() */
	const char *objdump, *disassembler_style; /* for the browser's annotation, or NULL */
	bool only_with_parent;
	bool skips_empty_members;   /* of a group, in annotations */
	bool by_group;		    /* the members of a group share a table */
	bool one_group;		    /* and all events count as one group */
	bool relative;		    /* percentages are of what passes the filter */
	bool keep_addresses;	    /* for hists__list_addresses() */
	enum tristate counts_calls; /* there; if unset, the event decides */
	u64 time_quantum;	    /* 0 for the default */
	u32 sort_event;		    /* the event of a group that orders its rows */
};

#define DEFAULT_TIME_QUANTUM (NSEC_PER_SEC / 10)

/* What a row counted of one event, by the metric's stored_as. */
struct row_counts {
	u64 values[METRIC_SAMPLES + 1];
};

struct hist_row {
	const u32 *cells; /* one for each key of the layout */
	u32 site;
	frame_id frame; /* the first one counted here */
	s32 tid;	/* of the first sample */
	u32 longest_chain;
	u32 stamp; /* of the last sample counted, so that recursion counts once */
	u32 nr_uses;
	u32 *uses; /* the samples whose stacks go through it, after hists__index_chains() */
	struct row_counts counts[]; /* one for each event of the table */
};

struct table_total {
	u64 period, latency;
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

/* A function, or an address without one, in a call graph. */
struct graph_node {
	const char *label;
	u32 length;
	u32 dso_rank;
	u64 address;
};

/* What the view makes of a frame in a stack. A site is the cells of the keys of frames. */
struct step {
	u32 site;
	u32 node;
};

/* For a frame that the filter keeps from being a row. */
#define HIDDEN_SITE (NO_ID - 1)

/* What it makes of a sample's labels. */
struct scope {
	u32 table;	 /* NO_ID if its event has none */
	u32 member;	 /* of the table's group */
	u32 cells;	 /* a tuple that starts with the table; NO_ID if the filter hides it */
	u32 parallelism; /* 0 unless latency is shown */
};

struct latest_row {
	u32 scope_cells, index;
	struct hist_row *row;
};

struct hists {
	const struct hist_options *options;
	struct session *session;
	const struct profile *profile;
	struct column_layout layout;
	bool with_children, with_graphs;
	VEC(struct hist_table) tables;
	struct profile_plan own_plan; /* of a profile that nothing else looks at */
	struct profile own_profile;

	/* Private to this folder. Ids are NO_ID until they are needed. */
	regex_t *parent_regex;
	VEC(u8) parent_marks; /* by frame */
	struct cell_draft draft;
	VEC(struct cell) cells;
	struct intern_table cell_keys;
	struct intern_table tuples; /* of cells */
	VEC(struct scope) scopes;
	struct hashmap scope_index;
	u32_vec scope_of_sample; /* NO_ID where nothing of it is shown */
	u32_vec sampled_sites;	 /* by frame */
	u32_vec first_site_of_cell;
	struct hashmap site_by_symbol;
	bool sites_follow_symbols;
	VEC(struct step) steps; /* by frame */
	VEC(struct graph_node) nodes;
	struct intern_table node_identities;
	VEC(struct hist_row *) rows;
	struct hashmap row_by_cells;
	VEC(struct latest_row) latest_rows; /* by site */
	struct arena storage;
};

static inline const struct frame *hists__frame(const struct hists *hists, frame_id id)
{
	return profile__frame(hists->profile, id);
}

static inline bool hist_table__has_key(const struct hist_table *table, const struct sort_key *key)
{
	return !key || !key->only_for ||
	       key->only_for->index - table->leader->index < table->nr_events;
}

static inline bool hist_table__shows_member(const struct hists *hists,
					    const struct hist_table *table, u32 member)
{
	return !hists->options->skips_empty_members || table->totals[member].samples;
}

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

/* What the row weighs in the table's first event: with its callees, if those are counted. */
static inline u64 hist_row__weight(const struct hists *hists, const struct hist_row *row)
{
	return row->counts[0].values[hists->with_children ? METRIC_CHILDREN : METRIC_SELF];
}

static inline double percent_of(u64 part, u64 whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

static inline double table_total__share(const struct table_total *total,
					const struct metric *metric, u64 value)
{
	return percent_of(value, metric__is_latency(metric) ? total->latency : total->period);
}

/* Whether it has at least this share of the event that orders the table. */
static inline bool hist_row__reaches(const struct hists *hists, const struct hist_table *table,
				     const struct hist_row *row, double percent)
{
	u32 event = hists->options->sort_event < table->nr_events ? hists->options->sort_event : 0;
	u64 weight =
		row->counts[event].values[hists->with_children ? METRIC_CHILDREN : METRIC_SELF];

	return percent_of(weight, table->totals[event].period) >= percent;
}
