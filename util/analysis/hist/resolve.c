/* From raw ids to what is shown of them: contexts to scopes, frames to sites and steps, stacks to
 * paths. */
#include "analysis/hist/internal.h"
#include "base/text.h"
#include "binary/symbol/overloads.h"

static u32 make_cell(struct hists *hists, u32 key_index, u64 word)
{
	struct cell_draft *draft = &hists->attribution->draft;
	struct cell *cell;
	u32 id;

	strbuf__clear(&draft->text);
	strbuf__clear(&draft->order);
	strbuf__add_char(&draft->order, (char)key_index);
	*draft = (struct cell_draft){ .text = draft->text, .order = draft->order };
	hists->layout.keys.items[key_index]->describe(hists, word, draft);

	id = intern__add(&hists->cell_keys, draft->order.data, draft->order.len);
	if (id < hists->cells.len && !draft->replaces_text)
		return id;
	vec_extend_to(&hists->cells, id + 1, 0);
	cell = &hists->cells.items[id];
	cell->text = arena__copy(&hists->storage, draft->text.data, draft->text.len);
	cell->length = (u32)draft->text.len;
	cell->width = MAX(cell->width, MAX(cell->length, draft->width));
	cell->number = draft->number;
	cell->order = intern__bytes(&hists->cell_keys, id);
	cell->order_size = (u32)draft->order.len;
	return id;
}

int cell__compare(const struct cell *a, const struct cell *b)
{
	int order = a == b ? 0 : memcmp(a->order, b->order, MIN(a->order_size, b->order_size));

	return order ? order : COMPARE(a->order_size, b->order_size);
}

static bool zoom_takes_thread(const struct hist_zoom *zoom, s32 tid, const char *comm)
{
	return (!zoom->by_thread || zoom->tid == tid) &&
	       (!zoom->comm || str_equal(zoom->comm, comm));
}

static bool zoom_takes_frame(const struct hist_zoom *zoom, struct machine *machine, frame_id id)
{
	const struct frame *frame = machine__frame_at(machine, id);
	const struct dso *dso = frame__dso(frame);
	const struct symbol *symbol;

	if (zoom->dso && !str_equal(zoom->dso, dso ? dso->long_name : "[unknown]"))
		return false;
	if (zoom->kernel_only && frame->cpumode != PERF_RECORD_MISC_KERNEL &&
	    frame->cpumode != PERF_RECORD_MISC_GUEST_KERNEL)
		return false;
	if (!zoom->symbol_part)
		return true;
	symbol = machine__symbol(machine, id);
	return symbol && strstr(symbol->name, zoom->symbol_part);
}

static struct scope make_scope(struct hists *hists, const u64 *words)
{
	const char *comm =
		threads__comm_name(&hists->machine->threads, (comm_id)words[CONTEXT_COMM]);
	const u64 *captured = words + CONTEXT_FIRST_KEY;
	struct scope scope = { .member = (u32)words[CONTEXT_EVENT], .cells = NO_ID };
	u32 tuple[MOST_SORT_KEYS + 1];
	size_t count = 0;

	while (scope.member >= hists->tables.items[scope.table].nr_events)
		scope.member -= hists->tables.items[scope.table++].nr_events;
	if (!words[CONTEXT_SHOWN] || !filter__takes_comm(&hists->session->options->filter, comm) ||
	    !zoom_takes_thread(&hists->options->zoom, (s32)words[CONTEXT_TID], comm))
		return scope;
	tuple[count++] = scope.table;
	for (u32 i = 0; i < hists->layout.keys.len; i++) {
		if (hists->layout.keys.items[i]->capture)
			tuple[count++] = make_cell(hists, i, *captured++);
	}
	scope.cells = intern__add(&hists->attribution->tuples, tuple, count * sizeof(u32));
	return scope;
}

struct scope hists__scope(struct hists *hists, u32 context)
{
	struct attribution *attribution = hists->attribution;

	while (attribution->scopes.len <= context)
		vec_push(&attribution->scopes,
			 make_scope(hists,
				    intern__bytes(&hists->contexts, (u32)attribution->scopes.len)));
	return attribution->scopes.items[context];
}

static u32 make_site(struct hists *hists, u64 word)
{
	u32 tuple[MOST_SORT_KEYS] = { 0 };
	size_t count = 0;

	if (!filter__takes_frame(&hists->session->options->filter, hists->machine,
				 (frame_id)word) ||
	    !zoom_takes_frame(&hists->options->zoom, hists->machine, (frame_id)word))
		return HIDDEN_SITE;
	for (u32 i = 0; i < hists->layout.keys.len; i++) {
		if (!hists->layout.keys.items[i]->capture)
			tuple[count++] = make_cell(hists, i, word);
	}
	return intern__add(&hists->attribution->tuples, tuple, count * sizeof(u32));
}

/* Most sort keys are the same throughout a function, and a function has many addresses. */
static u32 find_site(struct hists *hists, u64 word)
{
	struct attribution *attribution = hists->attribution;
	uintptr_t symbol = attribution->sites_follow_symbols ?
				   (uintptr_t)machine__symbol(hists->machine, (frame_id)word) :
				   0;
	u32 site = symbol ? hashmap__get(&attribution->site_by_symbol, symbol, 0) : NO_ID;

	if (site == NO_ID) {
		site = make_site(hists, word);
		if (symbol)
			hashmap__put(&attribution->site_by_symbol, symbol, 0, site);
	}
	return site;
}

bool hists__sites_follow_symbols(const struct hists *hists)
{
	bool has_symbol = false, has_finer_key = false;

	vec_for_each(key, &hists->layout.keys) {
		bool is_symbol = (*key)->describe == cell__describe_symbol;

		has_symbol |= !(*key)->capture && is_symbol;
		has_finer_key |=
			!(*key)->capture && !is_symbol && (*key)->describe != cell__describe_dso;
	}
	/* The list of symbols to show can hold addresses. */
	return has_symbol && !has_finer_key && !hists->session->options->filter.symbols.len;
}

struct attribution *attribution__new(const struct hists *hists)
{
	struct attribution *attribution = xcalloc(1, sizeof(*attribution));

	attribution->sites_follow_symbols = hists__sites_follow_symbols(hists);
	return attribution;
}

u32 hists__sampled_site(struct hists *hists, frame_id frame)
{
	u32_vec *sites = &hists->attribution->sampled_site;

	vec_extend_to(sites, frame + 1, 0xff);
	if (sites->items[frame] == NO_ID)
		sites->items[frame] = find_site(hists, frame);
	return sites->items[frame];
}

/* A semicolon, as in Rust's "[u8; 4]", would start another frame. */
static void add_folded_name(struct strbuf *label, const char *name)
{
	for (const char *next = name; *next; next++) {
		if (*next == ';')
			strbuf__addf(label, "\\x%02x", *next);
		else
			strbuf__add_char(label, *next);
	}
}

static void add_node_label(struct hists *hists, frame_id id, struct strbuf *label)
{
	const struct symbol *symbol = machine__symbol(hists->machine, id);
	bool shows_place = hists->options->graph.key != GRAPH_BY_FUNCTION;
	const char *line = shows_place ? machine__source_line(hists->machine, id) : NULL;
	const struct frame *frame = machine__frame_at(hists->machine, id);

	if (!symbol) {
		strbuf__addf(label, "%#llx", frame->ip);
		return;
	}
	/* Readers of folded stacks know a function by its name alone. */
	if (hists->options->graph.style == GRAPH_FOLDED)
		add_folded_name(label, symbol__distinct_name(symbol));
	else
		strbuf__add(label, symbol->name, symbol->name_length);
	if (line)
		strbuf__addf(label, " %s", line);
	else if (shows_place && !frame->cut)
		strbuf__addf(label, " +%llu", frame__address(frame) - symbol->start);
	if (symbol->inlined)
		strbuf__add_str(label, " (inlined)");
}

/* Frames with one label in one DSO are one node, unless they are different functions or addresses.
 */
static u32 make_node(struct hists *hists, frame_id id)
{
	const struct symbol *symbol = machine__symbol(hists->machine, id);
	const struct frame *frame = machine__frame_at(hists->machine, id);
	enum graph_key key = hists->options->graph.key;
	struct graph_node node = { .dso_rank = frame->map ? frame->map->dso->id + 1 : 0,
				   .address = frame__address(frame) };
	struct strbuf *identity = &hists->attribution->draft.text;
	u32 index;

	if (symbol && key != GRAPH_BY_ADDRESS)
		node.address = symbol->inlined ? 0 : symbol->start;
	strbuf__clear(identity);
	add_node_label(hists, id, identity);
	node.length = (u32)identity->len;
	strbuf__add_char(identity, '\0');
	strbuf__add_u32(identity, node.dso_rank);
	strbuf__add_u64(identity, node.address);
	if (symbol && symbol->inlined)
		strbuf__add_str(identity, symbol__lasting_name(symbol));
	index = intern__add(&hists->attribution->node_identities, identity->data, identity->len);
	if (index == hists->nodes.len) {
		node.label = intern__bytes(&hists->attribution->node_identities, index);
		vec_push(&hists->nodes, node);
	}
	return index;
}

static u32 find_step(struct hists *hists, const struct step *step)
{
	u32 index = hashmap__get(&hists->attribution->step_by_parts, step->site, step->node);

	if (index == NO_ID) {
		index = (u32)hists->steps.len;
		vec_push(&hists->steps, *step);
		hashmap__put(&hists->attribution->step_by_parts, step->site, step->node, index);
	}
	return index;
}

static u32 make_step(struct hists *hists, frame_id frame)
{
	struct step step = { .frame = frame, .site = HIDDEN_SITE };

	if (hists->session->options->filter.hide_unresolved &&
	    !machine__symbol(hists->machine, frame))
		return SKIPPED_STEP;
	if (hists->with_children)
		step.site = find_site(hists, frame | FRAME_OF_CALLER);
	if (hists->with_graphs)
		step.node = make_node(hists, frame);
	return find_step(hists, &step);
}

static u32 step_for(struct hists *hists, frame_id frame)
{
	struct attribution *attribution = hists->attribution;
	uintptr_t symbol = attribution->sites_follow_symbols &&
					   hists->options->graph.key == GRAPH_BY_FUNCTION ?
				   (uintptr_t)machine__symbol(hists->machine, frame) :
				   0;
	u32 step = symbol ? hashmap__get(&attribution->step_by_symbol, symbol, 0) : NO_ID;

	if (step == NO_ID) {
		step = make_step(hists, frame);
		if (symbol)
			hashmap__put(&attribution->step_by_symbol, symbol, 0, step);
	}
	return step;
}

/* Folded stacks feed flame graphs, where a stack that the kernel cut must not pass for a root. */
static void mark_depth_limit(struct hists *hists, stack_id stack, u32_vec *path)
{
	struct step cut = { .site = HIDDEN_SITE };
	size_t position = hists__is_caller_first(hists) ? 0 : path->len;

	if (hists->options->graph.style != GRAPH_FOLDED ||
	    !stack_health__hit_kernel_limit(&hists->session->stack_health, hists->machine, stack))
		return;
	cut.frame = machine__cut_frame(hists->machine, STACK_TOO_DEEP);
	cut.node = make_node(hists, cut.frame);
	vec_push(path, 0);
	memmove(path->items + position + 1, path->items + position,
		(path->len - 1 - position) * sizeof(u32));
	path->items[position] = find_step(hists, &cut);
}

static u32 make_path(struct hists *hists, stack_id stack)
{
	struct attribution *attribution = hists->attribution;
	bool caller_first = hists__is_caller_first(hists);
	u32_vec *path = &attribution->scratch;
	size_t depth;
	const frame_id *frames = machine__stack_frames(hists->machine, stack, &depth);

	vec_extend_to(&attribution->caller_step, hists->machine->frames.len, 0xff);
	path->len = 0;
	vec_reserve(path, depth);
	for (size_t i = 0; i < depth; i++) {
		frame_id frame = frames[caller_first ? depth - 1 - i : i];
		u32 *step = &attribution->caller_step.items[frame];

		if (unlikely(*step == NO_ID))
			*step = step_for(hists, frame);
		if (likely(*step != SKIPPED_STEP))
			path->items[path->len++] = *step;
	}
	mark_depth_limit(hists, stack, path);
	return (hists->with_graphs ? intern__add : intern__add_unlisted)(&hists->paths, path->items,
									 path->len * sizeof(u32));
}

u32 hists__path(struct hists *hists, stack_id stack)
{
	u32_vec *paths = &hists->attribution->path_of_stack;

	vec_extend_to(paths, stack + 1, 0xff);
	if (paths->items[stack] == NO_ID)
		paths->items[stack] = make_path(hists, stack);
	return paths->items[stack];
}

void attribution__free(struct attribution *attribution)
{
	if (!attribution)
		return;
	strbuf__free(&attribution->draft.text);
	strbuf__free(&attribution->draft.order);
	intern__free(&attribution->tuples);
	vec_free(&attribution->scopes);
	vec_free(&attribution->sampled_site);
	hashmap__free(&attribution->site_by_symbol);
	hashmap__free(&attribution->step_by_symbol);
	vec_free(&attribution->caller_step);
	vec_free(&attribution->path_of_stack);
	intern__free(&attribution->node_identities);
	hashmap__free(&attribution->step_by_parts);
	vec_free(&attribution->scratch);
	vec_free(&attribution->rows);
	hashmap__free(&attribution->row_by_cells);
	vec_free(&attribution->latest_row_of_site);
	vec_free(&attribution->group_of_node);
	vec_free(&attribution->chains);
	free(attribution);
}
