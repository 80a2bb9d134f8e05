/* From raw ids to what is shown of them: contexts to scopes, frames to sites and steps, stacks to
 * paths. */
#include "hist/internal.h"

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
	if (!words[CONTEXT_SHOWN] || !filter__takes_comm(&hists->session->options->filter, comm))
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

	if (!filter__takes_frame(&hists->session->options->filter, hists->machine, (frame_id)word))
		return HIDDEN_SITE;
	for (u32 i = 0; i < hists->layout.keys.len; i++) {
		if (!hists->layout.keys.items[i]->capture)
			tuple[count++] = make_cell(hists, i, word);
	}
	return intern__add(&hists->attribution->tuples, tuple, count * sizeof(u32));
}

u32 hists__sampled_site(struct hists *hists, frame_id frame)
{
	u32_vec *sites = &hists->attribution->sampled_site;

	vec_extend_to(sites, frame + 1, 0xff);
	if (sites->items[frame] == NO_ID)
		sites->items[frame] = make_site(hists, frame);
	return sites->items[frame];
}

static u32 make_node(struct hists *hists, frame_id id)
{
	const struct symbol *symbol = machine__symbol(hists->machine, id);
	const struct frame *frame = machine__frame_at(hists->machine, id);
	struct graph_node node = { .dso_rank = frame->map ? frame->map->dso->id + 1 : 0,
				   .address = frame__address(frame) };
	u64 place = symbol ? symbol->start : frame->ip;
	u32 scope = node.dso_rank * 2 + (symbol != NULL);
	u32 index = hashmap__get(&hists->attribution->node_by_place, place, scope);
	char address[24];

	if (index != NO_ID)
		return index;
	if (symbol) {
		node.label = symbol->name;
		node.address = symbol->start;
	} else {
		snprintf(address, sizeof(address), "%#llx", frame->ip);
		node.label = arena__strdup(&hists->storage, address);
	}
	node.length = (u32)strlen(node.label);
	hashmap__put(&hists->attribution->node_by_place, place, scope, (u32)hists->nodes.len);
	vec_push(&hists->nodes, node);
	return (u32)hists->nodes.len - 1;
}

static u32 make_step(struct hists *hists, frame_id frame)
{
	struct step step = { .frame = frame, .site = HIDDEN_SITE };
	u32 index;

	if (hists->session->options->filter.hide_unresolved &&
	    !machine__symbol(hists->machine, frame))
		return SKIPPED_STEP;
	if (hists->with_children)
		step.site = make_site(hists, frame | FRAME_OF_CALLER);
	if (hists->with_graphs)
		step.node = make_node(hists, frame);
	index = hashmap__get(&hists->attribution->step_by_parts, step.site, step.node);
	if (index == NO_ID) {
		index = (u32)hists->steps.len;
		vec_push(&hists->steps, step);
		hashmap__put(&hists->attribution->step_by_parts, step.site, step.node, index);
	}
	return index;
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
			*step = make_step(hists, frame);
		if (likely(*step != SKIPPED_STEP))
			path->items[path->len++] = *step;
	}
	return intern__add(&hists->paths, path->items, path->len * sizeof(u32));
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
	vec_free(&attribution->caller_step);
	vec_free(&attribution->path_of_stack);
	hashmap__free(&attribution->node_by_place);
	hashmap__free(&attribution->step_by_parts);
	vec_free(&attribution->scratch);
	vec_free(&attribution->rows);
	hashmap__free(&attribution->row_by_cells);
	vec_free(&attribution->latest_row_of_site);
	vec_free(&attribution->group_of_node);
	free(attribution);
}
