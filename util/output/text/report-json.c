#include "output/text/report-json.h"

#include "base/json.h"
#include "base/text.h"
#include "output/text/graph-text.h"

#define FORMAT_VERSION 1

static void add_key(struct json *json, const struct hists *hists, const struct hist_row *row,
		    u32 index)
{
	const struct sort_key *key = hists->layout.keys.items[index];
	const struct cell *cell = hist_row__cell(hists, row, index);
	autofree char *text = xstrndup(cell->text, cell->length);
	STRBUF(name);

	if (key->is_cost) {
		json__u64(json, key->name, hist_row__number(hists, row, index));
	} else if (key->has_level) {
		json__string(json, key->name, text + LEVEL_WIDTH);
		strbuf__addf(&name, "%s_level", key->name);
		json__string(json, name.data, (char[]){ text[1], '\0' });
	} else if (!key->is_filler) {
		json__string(json, key->name, text_trim(text));
	}
}

static void add_counts(struct json *json, const struct hists *hists,
		       const struct row_counts *counts, const struct table_total *total)
{
	json__open(json, NULL, '{');
	json__u64(json, "samples", counts->values[METRIC_SAMPLES]);
	json__u64(json, "period", counts->values[METRIC_SELF]);
	json__double(json, "overhead", percent_of(counts->values[METRIC_SELF], total->period));
	if (hists->with_children)
		json__u64(json, "period_children", counts->values[METRIC_CHILDREN]);
	vec_for_each(column, &hists->layout.shown) {
		const struct metric *metric = column->metric;

		if (metric && metric->is_percent && metric != &metrics[METRIC_SELF])
			json__double(json, metric->name,
				     table_total__share(total, metric,
							counts->values[metric->stored_as]));
	}
	json__close(json, '}');
}

static void add_branches(struct json *json, const char *name, const struct graph_printer *graphs,
			 const struct call_branch *parent)
{
	u32 limit = graphs->options->print_limit;

	json__open(json, name, '[');
	for (u32 i = 0; i < parent->nr_children && (!limit || i < limit); i++) {
		const struct call_branch *branch = call_tree__child(graphs->tree, parent, i);

		json__open(json, NULL, '{');
		json__open(json, "frames", '[');
		for (u32 step = 0; step < branch->nr_steps; step++)
			json__string(json, NULL,
				     call_branch__node(graphs->hists, branch, step)->label);
		json__close(json, ']');
		json__u64(json, "samples", branch->total_samples);
		json__u64(json, "period", branch->total);
		add_branches(json, "branches", graphs, branch);
		json__close(json, '}');
	}
	json__close(json, ']');
}

static void add_row(struct json *json, struct graph_printer *graphs, const struct hist_table *table,
		    const struct hist_row *row)
{
	struct hists *hists = graphs->hists;

	json__open(json, NULL, '{');
	for (u32 i = 0; i < hists->layout.keys.len; i++) {
		if (hist_table__has_key(table, hists->layout.keys.items[i]))
			add_key(json, hists, row, i);
	}
	json__open(json, "counts", '[');
	for (u32 i = 0; i < table->nr_events; i++)
		add_counts(json, hists, &row->counts[i], &table->totals[i]);
	json__close(json, ']');
	graphs->tree = call_trees__take(&graphs->trees, row);
	if (graphs->tree)
		add_branches(json, "call_graph", graphs, graphs->tree->branches.items);
	json__close(json, '}');
}

static void add_table(struct json *json, struct output *out, struct hists *hists,
		      const struct hist_table *table, const struct report_style *style)
{
	struct graph_printer graphs;

	json__open(json, NULL, '{');
	json__open(json, "events", '[');
	for (u32 i = 0; i < table->nr_events; i++) {
		json__open(json, NULL, '{');
		json__string(
			json, "name",
			evsel__name(evlist__at(hists->session->evlist, table->leader->index + i)));
		json__u64(json, "samples", table->totals[i].samples);
		json__u64(json, "period", table->totals[i].period);
		json__close(json, '}');
	}
	json__close(json, ']');
	json__open(json, "rows", '[');
	graph_printer__init(&graphs, out, hists, table);
	graph_printer__expect_rows(&graphs, table, style->percent_limit);
	vec_for_each(row, &table->rows) {
		if (hist_row__reaches(hists, table, *row, style->percent_limit) &&
		    output__relieve(out))
			add_row(json, &graphs, table, *row);
	}
	graph_printer__free(&graphs);
	json__close(json, ']');
	json__close(json, '}');
}

static void add_heap(struct json *json, const struct heap_totals *totals)
{
	json__open(json, "heap", '{');
	for (enum heap_event event = HEAP_ALLOCATED; event < HEAP_FREED; event++) {
		if (totals->has_lost_frees && heap_event__is_state(event))
			json__raw(json, heap_event__name(event), "null", strlen("null"));
		else
			json__u64(json, heap_event__name(event), totals->of[event]);
	}
	json__close(json, '}');
}

void report_json__print(struct output *out, struct hists *hists, const struct report_style *style,
			const struct notes *notes)
{
	const struct session_totals *totals = &hists->session->totals;
	struct json json = { .out = &out->text };

	json__open(&json, NULL, '{');
	json__u64(&json, "version", FORMAT_VERSION);
	json__u64(&json, "lost_samples", MAX(totals->lost_samples, totals->lost_in_rings));
	json__open(&json, "notes", '[');
	vec_for_each(note, &notes->list)
		json__string(&json, NULL, note->text);
	json__close(&json, ']');
	if (heap_ledger__is_open(&hists->session->dispatcher.heap))
		add_heap(&json, &hists->session->dispatcher.heap.totals);
	if (hists->with_graphs)
		json__string(&json, "call_graph_order",
			     hists__is_caller_first(hists) ? "caller" : "callee");
	json__open(&json, "tables", '[');
	vec_for_each(table, &hists->tables) {
		if (style->show_empty || hist_table__sum(table).samples)
			add_table(&json, out, hists, table, style);
	}
	json__close(&json, ']');
	json__close(&json, '}');
	json__end_line(&json);
}
