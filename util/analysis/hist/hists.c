#include "analysis/hist/hists.h"

#include "analysis/hist/addresses.h"
#include "analysis/hist/patterns.h"
#include "analysis/hist/row-order.h"
#include "analysis/hist/rows.h"
#include "format/event/kinds.h"
#include "model/profile/builder.h"

#define DEFAULT_PARENT_PATTERN "^sys_|^do_page_fault"

static bool has_stacks(const struct hist_options *options, const struct evsel *evsel)
{
	return evsel__samples(evsel, PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER) ||
	       (options->graph.with_branches && evsel__samples(evsel, PERF_SAMPLE_BRANCH_STACK));
}

static struct error *compile_parent_pattern(struct hists *hists)
{
	const char *pattern = hists->options->parent_pattern ? hists->options->parent_pattern :
							       DEFAULT_PARENT_PATTERN;

	return error__context(option_regex(&hists->parent_regex, pattern), "--parent");
}

static bool sites_follow_symbols(const struct hists *hists)
{
	bool has_symbol = false, needs_address = false;

	vec_for_each(key, &hists->layout.keys) {
		has_symbol |= sort_key__is_of_frames(*key) && (*key)->needs_symbols;
		needs_address |= (*key)->needs_address;
	}
	/* The list of symbols to show can hold addresses. */
	return has_symbol && !needs_address && !hists->session->options->filter.symbols.len;
}

/* Switches of --off-cpu are not stored. */
static bool has_switches(const struct evlist *evlist)
{
	evlist__for_each(evsel, evlist) {
		if (evsel->attr.context_switch && !evsel->is_off_cpu && evsel->layout.trailer.time)
			return true;
	}
	return false;
}

/* Whatever asks for parallelism brings the Latency column with it. */
static struct error *lay_out_columns(struct hists *hists, struct column_request *request)
{
	const struct session *session = hists->session;

	TRY(column_layout__parse(&hists->layout, request));
	if (!hists->layout.has_latency && !session->options->filter.parallelisms.len &&
	    !column_layout__has_key(&hists->layout, "parallelism") && !request->by_latency)
		return NULL;
	if (!has_switches(session->evlist))
		return error__remedy(
			error__new("%s does not say how many threads ran at once, which latency "
				   "and parallelism need",
				   session->reader.name),
			"record with --latency");
	column_layout__free(&hists->layout);
	hists->layout = (struct column_layout){ 0 };
	request->show_latency = true;
	return column_layout__parse(&hists->layout, request);
}

struct error *hists__init(struct hists *hists, struct session *session,
			  const struct hist_options *options)
{
	struct column_request request = options->columns;
	bool any_stacks = false;

	*hists = (struct hists){ .options = options, .session = session };
	evlist__for_each(evsel, session->evlist)
		any_stacks |= has_stacks(options, evsel) && request.mode != HIST_BRANCH;
	hists->with_graphs = any_stacks && options->graph.style != GRAPH_NONE;
	/* What lies on the way to a sample has not called it. */
	request.children &= !options->graph.with_branches;
	hists->with_children = request.children =
		request.children && any_stacks && request.mode == HIST_NORMAL && !request.hierarchy;
	request.add_parent = options->parent_pattern != NULL;
	TRY(lay_out_columns(hists, &request));
	if (!request.hierarchy)
		column_layout__hide_filtered(&hists->layout, &session->options->filter);
	hists->sites_follow_symbols = sites_follow_symbols(hists);
	return column_layout__has_key(&hists->layout, "parent") ? compile_parent_pattern(hists) :
								  NULL;
}

void hists__plan(const struct hists *hists, struct profile_plan *plan)
{
	const struct hist_options *options = hists->options;
	const struct sample_filter *filter = &hists->session->options->filter;
	bool graphs_show_lines = hists->with_graphs && options->graph.key != GRAPH_BY_FUNCTION;
	bool needs_address = options->for_browser || options->keep_addresses ||
			     options->cells.show_addresses || graphs_show_lines ||
			     options->graph.with_branches;
	struct wall_clock clock;

	plan->frames.with_symbols |=
		hists->with_graphs || filter__looks_at_symbols(filter) || options->absorbers;
	plan->frames.with_lines = graphs_show_lines;
	vec_for_each(key, &hists->layout.keys) {
		if ((*key)->label.capture)
			profile_plan__add_label(plan, (*key)->label);
		plan->frames.with_symbols |= (*key)->needs_symbols;
		plan->frames.with_lines |= (*key)->needs_lines;
		needs_address |= (*key)->needs_address;
	}
	plan->frames.by_function = plan->frames.with_symbols && !needs_address;
	if (hists->layout.has_latency)
		profile_plan__add_label(plan, (struct label){ label__parallelism, LABEL_NUMBER });
	if (options->for_browser)
		profile_plan__add_label(plan, (struct label){ label__thread, LABEL_COMM });
	profile_plan__allow_filter(plan, filter);
	/* Where addresses are one row, the first is shown. */
	plan->in_any_order = !options->cells.pairs_builds;
	plan->time_step = options->time_quantum ?: DEFAULT_TIME_QUANTUM;
	/* Over days and reboots, seconds since a boot tell nobody when it was. */
	if (hists->session->sequence.pieces.len &&
	    features__wall_clock(hists->session->features, &clock))
		plan->time_origin = clock.recorded - clock.since_epoch;
	plan->with_stacks |= hists->with_children || hists->with_graphs || hists->parent_regex ||
			     options->absorbers;
	plan->absorbers = options->absorbers;
	plan->with_branch_history = options->graph.with_branches && hists->with_graphs;
	if (options->graph.with_branch_notes)
		profile_plan__add_label(plan, (struct label){ label__branch_notes, LABEL_BYTES });
	evlist__for_each(evsel, hists->session->evlist)
		plan->with_stacks |= (options->keep_addresses || options->for_browser) &&
				     hists__counts_calls(hists, evsel);
	plan->stacks.skips_unnamed = filter->hide_unresolved;
	/* Folded stacks feed flame graphs, where a stack that was cut must not pass for a root. */
	plan->stacks.marks_kernel_limit = options->graph.style == GRAPH_FOLDED;
	plan->counts_branches = options->columns.mode == HIST_BRANCH;
	plan->weighs_latency = options->columns.mode == HIST_MEMORY;
}

const struct sort_key *hists__missing_key(const struct hists *hists,
					  const struct profile_plan *plan)
{
	vec_for_each(key, &hists->layout.keys) {
		label_capture *capture = (*key)->label.capture;

		if (capture ? profile_plan__find_label(plan, capture) == NO_ID :
			      (*key)->is_parent && !plan->with_stacks)
			return *key;
	}
	if (hists->layout.has_latency &&
	    profile_plan__find_label(plan, label__parallelism) == NO_ID)
		return sort_key__find("parallelism");
	return NULL;
}

u32 hists__count_events(const struct evlist *evlist)
{
	u32 last = evlist__count(evlist) - 1;

	while (last && evsel__is_dummy(evlist__at(evlist, last)))
		last--;
	return last && evlist__at(evlist, last)->heap_event == HEAP_FREED ? last :
									    evlist__count(evlist);
}

/* Allocations take no part of the elapsed time. The first event always gets a table. */
static bool gets_table(const struct hists *hists, const struct evsel *leader)
{
	return !leader->index || !leader->heap_event ||
	       (leader->heap_event != HEAP_FREED && !hists->layout.has_latency);
}

/* Whoever recorded the heap wants to see that first. */
static int compare_tables(const void *left, const void *right)
{
	const struct hist_table *a = left, *b = right;

	return COMPARE(!a->leader->heap_event, !b->leader->heap_event) ?:
		       COMPARE(a->leader->index, b->leader->index);
}

static void add_tables(struct hists *hists)
{
	const struct hist_options *options = hists->options;
	const struct evlist *evlist = hists->session->evlist;
	u32 count = hists__count_events(evlist);

	for (u32 index = 0; index < count;) {
		struct evsel *leader = evlist__at(evlist, index);
		struct hist_table table = { .leader = leader,
					    .nr_events = 1,
					    .has_stacks = has_stacks(options, leader) };

		if (options->by_group)
			table.nr_events = options->one_group ? count : leader->nr_members;
		index += table.nr_events;
		if (!gets_table(hists, leader))
			continue;
		table.totals =
			arena__zalloc(&hists->storage, table.nr_events * sizeof(*table.totals));
		vec_push(&hists->tables, table);
	}
	vec_sort(&hists->tables, compare_tables);
}

void hists__view(struct hists *hists, const struct profile *profile)
{
	hists->profile = profile;
	add_tables(hists);
	hists__build_rows(hists);
	vec_for_each(table, &hists->tables)
		hists__order_rows(hists, table);
}

struct error *hists__collect(struct hists *hists)
{
	struct profile_builder builder;

	hists__plan(hists, &hists->own_plan);
	profile_builder__init(&builder, &hists->own_plan);
	TRY(profile_builder__run(&builder, hists->session, &hists->own_profile));
	hists__view(hists, &hists->own_profile);
	return NULL;
}

struct table_total hist_table__sum(const struct hist_table *table)
{
	struct table_total sum = { 0 };

	for (u32 i = 0; i < table->nr_events; i++) {
		sum.period += table->totals[i].period;
		sum.samples += table->totals[i].samples;
	}
	return sum;
}

void hist_table__add_event_names(struct strbuf *text, const struct hists *hists,
				 const struct hist_table *table)
{
	bool is_named_group = table->nr_events > 1 && !hists->options->one_group;

	if (is_named_group)
		strbuf__addf(text, "%s { ",
			     table->leader->group_name ? table->leader->group_name : "anon group");
	for (u32 i = 0, shown = 0; i < table->nr_events; i++) {
		if (hist_table__shows_member(hists, table, i))
			strbuf__addf(text, "%s%s", shown++ ? ", " : "",
				     evsel__title(evlist__at(hists->session->evlist,
							     table->leader->index + i)));
	}
	if (is_named_group)
		strbuf__add_str(text, " }");
}

void hists__free(struct hists *hists)
{
	vec_for_each(table, &hists->tables)
		vec_free(&table->rows);
	vec_free(&hists->tables);
	column_layout__free(&hists->layout);
	profile__free(&hists->own_profile);
	regex__free(&hists->parent_regex);
	vec_free(&hists->parent_marks);
	strbuf__free(&hists->draft.text);
	strbuf__free(&hists->draft.plain);
	strbuf__free(&hists->draft.order);
	vec_free(&hists->cells);
	intern__free(&hists->cell_keys);
	intern__free(&hists->tuples);
	vec_free(&hists->scopes);
	hashmap__free(&hists->scope_index);
	vec_free(&hists->scope_of_sample);
	vec_free(&hists->sampled_sites);
	vec_free(&hists->first_site_of_cell);
	hashmap__free(&hists->site_by_symbol);
	vec_free(&hists->steps);
	vec_free(&hists->nodes);
	intern__free(&hists->node_identities);
	vec_free(&hists->rows);
	hashmap__free(&hists->row_by_cells);
	vec_free(&hists->latest_rows);
	arena__free(&hists->storage);
}
