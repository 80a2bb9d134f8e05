/* Setting up a profile, and tallying its samples. */
#include "analysis/hist/internal.h"
#include "base/heap.h"
#include "format/event/kinds.h"

#define DEFAULT_PARENT_PATTERN "^sys_|^do_page_fault"

static bool has_stacks(const struct evsel *evsel)
{
	return evsel__samples(evsel, PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER);
}

static struct error *compile_parent_pattern(struct hists *hists)
{
	const char *pattern = hists->options->parent_pattern ? hists->options->parent_pattern :
							       DEFAULT_PARENT_PATTERN;
	autofree regex_t *regex = xmalloc(sizeof(*regex));
	int code = regcomp(regex, pattern, REG_EXTENDED | REG_NOSUB);
	char reason[128];

	if (code) {
		regerror(code, regex, reason, sizeof(reason));
		return error__new("--parent: '%s' is not a regular expression: %s", pattern,
				  reason);
	}
	hists->parent_regex = steal(regex);
	return NULL;
}

static bool contexts_follow_comms(const struct hists *hists)
{
	vec_for_each(key, &hists->layout.keys) {
		if ((*key)->capture && *key != sort_key__find("comm"))
			return false;
	}
	return !hists->filters_samples && !hists->options->for_views;
}

struct error *hists__init(struct hists *hists, struct session *session,
			  const struct hist_options *options)
{
	struct column_request request = options->columns;
	bool any_stacks = false;

	*hists = (struct hists){ .options = options,
				 .session = session,
				 .machine = &session->machine,
				 .latest_context = NO_ID };
	evlist__for_each(evsel, session->evlist)
		any_stacks |= has_stacks(evsel) && request.mode != HIST_BRANCH;
	hists->with_graphs = any_stacks && options->graph.style != GRAPH_NONE;
	hists->with_children = request.children =
		request.children && any_stacks && request.mode == HIST_NORMAL && !request.hierarchy;
	hists->filters_samples = options->only_with_parent || session->options->filter.pids.len ||
				 session->options->filter.tids.len;
	request.add_parent = options->parent_pattern != NULL;
	TRY(column_layout__parse(&hists->layout, &request));
	if (!request.hierarchy)
		column_layout__hide_filtered(&hists->layout, &session->options->filter);
	/* The other options show, or keep, a function's first or every address. */
	hists->tallies_by_function = hists__sites_follow_symbols(hists) && !options->for_views &&
				     !options->keep_addresses && !options->show_addresses &&
				     !options->symbols_by_name && !hists->with_graphs &&
				     !hists->with_children;
	hists->contexts_follow_comms = contexts_follow_comms(hists);
	hists->paths.trusts_hash = true;
	return column_layout__has_key(&hists->layout, "parent") ? compile_parent_pattern(hists) :
								  NULL;
}

static frame_id find_parent(struct hists *hists, stack_id stack)
{
	bool from_root = hists__is_caller_first(hists);
	size_t depth;
	const frame_id *frames = machine__stack_frames(hists->machine, stack, &depth);

	for (size_t i = 0; i < depth; i++) {
		frame_id frame = frames[from_root ? depth - 1 - i : i];
		const struct symbol *symbol = machine__symbol(hists->machine, frame);

		if (symbol && regexec(hists->parent_regex, symbol->name, 0, NULL, 0) == 0)
			return frame;
	}
	return NO_ID;
}

frame_id hists__parent_frame(struct hists *hists, const struct session_event *event)
{
	stack_id stack = session__stack(hists->session, event);

	if (stack == NO_ID)
		return NO_ID;
	/* Stored plus two, so that 0 means that the stack is new. */
	vec_extend_to(&hists->parent_of_stack, stack + 1, 0);
	if (!hists->parent_of_stack.items[stack])
		hists->parent_of_stack.items[stack] = find_parent(hists, stack) + 2;
	return hists->parent_of_stack.items[stack] - 2;
}

static bool is_shown(struct hists *hists, const struct session_event *event)
{
	if (hists->parent_regex && hists->options->only_with_parent &&
	    hists__parent_frame(hists, event) == NO_ID)
		return false;
	return filter__takes_task(&hists->session->options->filter, event->sample.pid,
				  event->sample.tid);
}

static inline bool set_word(u64 *word, u64 value)
{
	bool changed = *word != value;

	*word = value;
	return changed;
}

/* Threads on several CPUs take turns, and each mostly has the context that it had before. */
static u32 switch_context(struct hists *hists, comm_id comm, size_t count)
{
	const u64 *words = hists->latest_words, *known;
	u32 *context;
	u64 difference;

	vec_extend_to(&hists->context_of_comm, comm + 1, 0xff);
	context = &hists->context_of_comm.items[comm];
	difference = *context == NO_ID;
	known = difference ? words : intern__bytes(&hists->contexts, *context);
	for (size_t i = 0; i < count; i++)
		difference |= known[i] ^ words[i];
	if (difference)
		*context = intern__add(&hists->contexts, words, count * sizeof(u64));
	return *context;
}

/* Samples come in runs from one thread, so the context is mostly the previous one. */
static u32 capture_context(struct hists *hists, const struct hist_item *item)
{
	const struct session_event *event = item->event;
	u64 *words = hists->latest_words;
	size_t count = CONTEXT_FIRST_KEY;
	bool changed = hists->latest_context == NO_ID;

	changed |= set_word(&words[CONTEXT_EVENT], event->evsel->index);
	changed |= set_word(&words[CONTEXT_COMM], event->thread->comm);
	changed |= set_word(&words[CONTEXT_SHOWN],
			    likely(!hists->filters_samples) || is_shown(hists, event));
	changed |= set_word(&words[CONTEXT_TID],
			    hists->options->for_views ? (u32)event->sample.tid : 0);
	vec_for_each(key, &hists->layout.keys) {
		if ((*key)->capture)
			changed |= set_word(&words[count++], (*key)->capture(hists, item));
	}
	if (changed)
		hists->latest_context = switch_context(hists, event->thread->comm, count);
	return hists->latest_context;
}

static inline u32 find_context(struct hists *hists, const struct hist_item *item)
{
	comm_id comm = item->event->thread->comm;
	u32 context = hists->contexts_follow_comms && comm < hists->context_of_comm.len ?
			      hists->context_of_comm.items[comm] :
			      NO_ID;
	const u64 *words = context == NO_ID ? NULL : intern__bytes(&hists->contexts, context);

	return words && words[CONTEXT_EVENT] == item->event->evsel->index ?
		       context :
		       capture_context(hists, item);
}

static void add_branches(struct hists *hists, const struct session_event *event)
{
	const struct sample *sample = &event->sample;

	for (size_t i = 0; i < sample->details->nr_branches; i++) {
		struct hist_item item = { event, &sample->details->branches[i] };
		frame_id target = hists__frame_anywhere(hists, event, item.branch->to);

		if (hists->session->options->filter.hide_unresolved &&
		    !machine__symbol(hists->machine,
				     hists__frame_anywhere(hists, event, item.branch->from)))
			continue;
		hists__tally(hists, &(struct tally){ find_context(hists, &item), target, NO_ID,
						     sample->tid, 1, 1 });
	}
}

void hists__add_repeated(struct hists *hists, const struct session_event *event, u64 samples)
{
	const struct sample *sample = &event->sample;
	enum hist_mode mode = hists->options->columns.mode;
	struct tally tally = {
		.chain = NO_ID, .tid = sample->tid, .period = sample->period, .samples = samples
	};
	struct frame_key leaf;

	if (unlikely(mode == HIST_BRANCH)) {
		add_branches(hists, event);
		return;
	}
	if (unlikely(mode == HIST_MEMORY))
		tally.period = MAX(sample->details->weight, 1);
	tally.context = find_context(hists, &(struct hist_item){ event, NULL });
	leaf = machine__frame_key(hists->machine, event->thread, sample->cpumode, sample->ip);
	if (hists->tallies_by_function && hists__list_sample(hists, &tally, &leaf))
		return;
	if (hists->with_children || hists->with_graphs)
		tally.chain = session__stack(hists->session, event);
	hists__tally_later(hists, &tally, &leaf);
}

void hists__add(struct hists *hists, const struct session_event *event)
{
	hists__add_repeated(hists, event, 1);
}

static void add_tables(struct hists *hists)
{
	const struct hist_options *options = hists->options;
	const struct evlist *evlist = hists->session->evlist;

	for (u32 index = 0; index < evlist__count(evlist);
	     index += vec_last(&hists->tables).nr_events) {
		struct evsel *leader = evlist__at(evlist, index);
		struct hist_table table = { .leader = leader,
					    .nr_events = 1,
					    .has_stacks = has_stacks(leader) };

		if (options->by_group)
			table.nr_events =
				options->one_group ? evlist__count(evlist) : leader->nr_members;
		table.totals =
			arena__zalloc(&hists->storage, table.nr_events * sizeof(*table.totals));
		vec_push(&hists->tables, table);
	}
}

void hists__finish(struct hists *hists)
{
	hists__tally_pending(hists);
	hists__tally_listed(hists, true);
	add_tables(hists);
	hists__build_rows(hists);
	vec_for_each(table, &hists->tables) {
		if (hists->options->sort_event)
			hists__order_by_chosen_event(hists, table);
		else
			hists__order_rows(hists, table);
	}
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
	for (u32 i = 0; i < table->nr_events; i++)
		strbuf__addf(
			text, "%s%s", i ? ", " : "",
			evsel__title(evlist__at(hists->session->evlist, table->leader->index + i)));
	if (is_named_group)
		strbuf__add_str(text, " }");
}

struct collector {
	struct tool tool;
	struct hists *hists;
};

static void collect_sample(struct tool *tool, struct session *session,
			   const struct session_event *event)
{
	hists__add(container_of(tool, struct collector, tool)->hists, event);
}

bool hists__wants_symbols(const struct hists *hists)
{
	bool wants =
		hists->with_graphs || filter__looks_at_symbols(&hists->session->options->filter);

	vec_for_each(key, &hists->layout.keys)
		wants |= (*key)->needs_symbols;
	return wants;
}

struct error *hists__collect(struct hists *hists)
{
	struct collector collector = {
		{ .sample = collect_sample, .wants_symbols = hists__wants_symbols(hists) }, hists
	};
	struct prefaulter *prefaulter = session__prefault(hists->session);
	struct error *error = session__run(hists->session, &collector.tool);

	if (!error)
		hists__finish(hists);
	prefaulter__end(prefaulter);
	return error;
}

void hists__free(struct hists *hists)
{
	vec_for_each(table, &hists->tables)
		vec_free(&table->rows);
	vec_free(&hists->tables);
	column_layout__free(&hists->layout);
	intern__free(&hists->contexts);
	vec_free(&hists->context_of_comm);
	address_lists__free(&hists->listed);
	vec_free(&hists->tallies);
	vec_free(&hists->by_address);
	hashmap__free(&hists->tally_index);
	if (hists->parent_regex)
		regfree(hists->parent_regex);
	free(steal(hists->parent_regex));
	vec_free(&hists->parent_of_stack);
	intern__free(&hists->captured);
	vec_free(&hists->cells);
	intern__free(&hists->cell_keys);
	intern__free(&hists->paths);
	vec_free(&hists->steps);
	vec_free(&hists->nodes);
	attribution__free(steal(hists->attribution));
	arena__free(&hists->storage);
}
