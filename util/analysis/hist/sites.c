#include "analysis/hist/sites.h"

#include "base/text.h"
#include "binary/symbol/overloads.h"
#include "model/profile/builder.h"

#define LEFT_OUT_LABEL "[frames left out]"

enum parent_mark {
	PARENT_UNTRIED,
	PARENT_MATCHES,
	PARENT_DIFFERS
};

void hists__start_sites(struct hists *hists)
{
	size_t nr_frames = hists->profile->frames.frames.len;

	hists->draft = (struct cell_draft){
		.style = &hists->options->cells,
		.profile = hists->profile,
		.session = hists->session,
		.is_beside_dso = column_layout__has_key(&hists->layout, "dso"),
		.is_beside_ipc = column_layout__has_key(&hists->layout, "ipc_null"),
	};
	if (hists->profile->plan->frames.by_function)
		hashmap__reserve(&hists->cell_keys.index, nr_frames);
	vec_extend_to(&hists->sampled_sites, nr_frames, 0xff);
	if (hists->with_children || hists->with_graphs)
		vec_extend_to(&hists->steps, nr_frames, 0xff);
	vec_push(&hists->nodes, { .label = LEFT_OUT_LABEL, .length = sizeof(LEFT_OUT_LABEL) - 1 });
	intern__add_unlisted(&hists->node_identities, NULL, 0);
	if (hists->parent_regex)
		vec_extend_to(&hists->parent_marks, nr_frames, PARENT_UNTRIED);
}

static struct cell cell_with_text(struct hists *hists, struct cell cell, const struct strbuf *text)
{
	cell.text = arena__copy(&hists->storage, text->data, text->len);
	cell.length = (u32)text->len;
	cell.width = MAX(cell.width, MAX(cell.length, hists->draft.width));
	return cell;
}

static u32 make_cell(struct hists *hists, u32 key_index, u64 word)
{
	struct cell_draft *draft = &hists->draft;
	struct cell *cell, plain;
	u32 id;

	strbuf__clear(&draft->text);
	strbuf__clear(&draft->plain);
	strbuf__clear(&draft->order);
	strbuf__add_char(&draft->order, (char)key_index);
	draft->number = draft->width = 0;
	draft->replaces_text = false;
	draft->key = hists->layout.keys.items[key_index];
	draft->key->describe(draft, word);

	id = intern__add(&hists->cell_keys, draft->order.data, draft->order.len);
	if (id < hists->cells.len &&
	    (!draft->replaces_text || draft->number < hists->cells.items[id].number)) {
		cell = &hists->cells.items[id];
		if (cell->plain && !str_equal(cell->text, draft->text.data))
			*cell = *cell->plain;
		return id;
	}
	vec_extend_to(&hists->cells, id + 1UL, 0);
	cell = &hists->cells.items[id];
	cell->number = draft->number;
	cell->order = intern__bytes(&hists->cell_keys, id);
	cell->order_size = (u32)draft->order.len;
	if (draft->plain.len && !str_equal(draft->plain.data, draft->text.data)) {
		plain = cell_with_text(hists, *cell, &draft->plain);
		cell->plain = arena__copy(&hists->storage, &plain, sizeof(plain));
	}
	*cell = cell_with_text(hists, *cell, &draft->text);
	return id;
}

static bool is_scope_shown(const struct hists *hists, u32 label_set, frame_id parent)
{
	const struct hist_zoom *zoom = &hists->options->zoom;

	return !(hists->parent_regex && hists->options->only_with_parent && parent == NO_ID) &&
	       profile__has_chosen_task(hists->profile, &hists->session->options->filter,
					label_set) &&
	       (!zoom->by_thread ||
		zoom->tid ==
			(s32)(profile__label(hists->profile, label_set, label__thread) >> 32)) &&
	       (!zoom->comm || str_equal(zoom->comm, profile__comm(hists->profile, label_set)));
}

static u32 table_of_event(const struct hists *hists, u32 event)
{
	vec_for_each(table, &hists->tables) {
		if (event >= table->leader->index &&
		    event - table->leader->index < table->nr_events)
			return (u32)(table - hists->tables.items);
	}
	return NO_ID;
}

static struct scope make_scope(struct hists *hists, u32 label_set, frame_id parent)
{
	struct scope scope = { .member = profile__event(hists->profile, label_set),
			       .cells = NO_ID };
	u32 tuple[MOST_SORT_KEYS + 1];
	size_t count = 0;

	if (hists->layout.has_latency)
		scope.parallelism =
			(u32)profile__label(hists->profile, label_set, label__parallelism);
	scope.table = table_of_event(hists, scope.member);
	if (scope.table == NO_ID)
		return scope;
	scope.member -= hists->tables.items[scope.table].leader->index;
	if (!is_scope_shown(hists, label_set, parent))
		return scope;
	hists->draft.first_time = hists->profile->spans.items[label_set].first;
	tuple[count++] = scope.table;
	for (u32 i = 0; i < hists->layout.keys.len; i++) {
		const struct sort_key *key = hists->layout.keys.items[i];

		if (!sort_key__is_of_frames(key))
			tuple[count++] =
				make_cell(hists, i,
					  key->is_parent ? parent :
							   profile__label(hists->profile, label_set,
									  key->label.capture));
	}
	scope.cells = intern__add(&hists->tuples, tuple, count * sizeof(u32));
	return scope;
}

static frame_id find_parent(struct hists *hists, u32 stack)
{
	bool from_root = hists__is_caller_first(hists);
	u32 depth;
	const frame_id *frames = profile__stack(hists->profile, stack, &depth);

	for (u32 i = 0; i < depth; i++) {
		frame_id frame = frames[from_root ? depth - 1 - i : i];
		u8 *mark = &hists->parent_marks.items[frame];

		if (*mark == PARENT_UNTRIED) {
			const struct symbol *symbol =
				frame__find_symbol(hists__frame(hists, frame));

			*mark = symbol && !regexec(hists->parent_regex, symbol->name, 0, NULL, 0) ?
					PARENT_MATCHES :
					PARENT_DIFFERS;
		}
		if (*mark == PARENT_MATCHES)
			return frame;
	}
	return NO_ID;
}

u32 hists__scope(struct hists *hists, const struct profile_sample *sample)
{
	frame_id parent = hists->parent_regex ? find_parent(hists, sample->stack) : NO_ID;
	u32 id = hashmap__add(&hists->scope_index, parent, sample->labels, hists->scopes.len);

	if (id == hists->scopes.len)
		vec_push(&hists->scopes, make_scope(hists, sample->labels, parent));
	return id;
}

static bool zoom_takes_frame(const struct hist_zoom *zoom, const struct frame *frame)
{
	const struct dso *dso = frame__dso(frame);
	const struct symbol *symbol = zoom->symbol_part ? frame__find_symbol(frame) : NULL;

	if (zoom->dso && !str_equal(zoom->dso, dso ? dso->long_name : "[unknown]"))
		return false;
	if (zoom->kernel_only && frame->cpumode != PERF_RECORD_MISC_KERNEL &&
	    frame->cpumode != PERF_RECORD_MISC_GUEST_KERNEL)
		return false;
	return !zoom->symbol_part || (symbol && strstr(symbol->name, zoom->symbol_part));
}

/* The last cell is mostly a symbol of one site alone, which then needs no index. */
static u32 site_with_cells(struct hists *hists, const u32 *cells, size_t count)
{
	size_t size = count * sizeof(*cells);
	u32 *first;

	vec_extend_to(&hists->first_site_of_cell, cells[count - 1] + 1UL, 0xff);
	first = &hists->first_site_of_cell.items[cells[count - 1]];
	if (*first == NO_ID)
		*first = intern__add_unlisted(&hists->tuples, cells, size);
	return memcmp(intern__bytes(&hists->tuples, *first), cells, size) == 0 ?
		       *first :
		       intern__add(&hists->tuples, cells, size);
}

static u32 make_site(struct hists *hists, u64 word)
{
	const struct frame *frame = hists__frame(hists, (frame_id)word);
	u32 tuple[MOST_SORT_KEYS];
	size_t count = 0;

	if (!filter__takes_frame(&hists->session->options->filter, frame) ||
	    !zoom_takes_frame(&hists->options->zoom, frame))
		return HIDDEN_SITE;
	for (u32 i = 0; i < hists->layout.keys.len; i++) {
		if (sort_key__is_of_frames(hists->layout.keys.items[i]))
			tuple[count++] = make_cell(hists, i, word);
	}
	return count ? site_with_cells(hists, tuple, count) : intern__add(&hists->tuples, NULL, 0);
}

/* Most sort keys are the same throughout a function, and a profile can keep its addresses. */
static u32 find_site(struct hists *hists, u64 word)
{
	const struct frame *frame = hists__frame(hists, (frame_id)word);
	uintptr_t symbol = hists->sites_follow_symbols && frame->reach == REACH_ADDRESS ?
				   (uintptr_t)frame__find_symbol(frame) :
				   0;
	u32 site = symbol ? hashmap__get(&hists->site_by_symbol, symbol, 0) : NO_ID;

	if (site == NO_ID) {
		site = make_site(hists, word);
		if (symbol)
			hashmap__put(&hists->site_by_symbol, symbol, 0, site);
	}
	return site;
}

u32 hists__sampled_site(struct hists *hists, frame_id frame)
{
	u32 *site = &hists->sampled_sites.items[frame];

	if (*site == NO_ID)
		*site = find_site(hists, frame);
	return *site;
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

static void add_node_label(const struct hists *hists, const struct frame *frame,
			   const struct symbol *symbol, struct strbuf *label)
{
	bool shows_place = hists->options->graph.key != GRAPH_BY_FUNCTION;
	const char *line = shows_place ? frame__place(frame)->file_and_line : NULL;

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
	else if (shows_place && frame->kind != FRAME_MARKER)
		strbuf__addf(label, " +%llu", frame__address(frame) - symbol->start);
	if (symbol->inlined)
		strbuf__add_str(label, " (inlined)");
}

/* Frames with one label in one DSO are one node, unless they differ in function or address. */
static u32 make_node(struct hists *hists, const struct frame *frame)
{
	const struct symbol *symbol = frame__find_symbol(frame);
	enum graph_key key = hists->options->graph.key;
	struct graph_node node = { .dso_rank = frame->map ? frame->map->dso->id + 1 : 0,
				   .address = frame__address(frame) };
	struct strbuf *identity = &hists->draft.text;
	u32 index;

	if (symbol && key != GRAPH_BY_ADDRESS)
		node.address = symbol->inlined || symbol->goes_by_name ? 0 : symbol->start;
	strbuf__clear(identity);
	add_node_label(hists, frame, symbol, identity);
	node.length = (u32)identity->len;
	strbuf__add_char(identity, '\0');
	strbuf__add_u32(identity, node.dso_rank);
	strbuf__add_u64(identity, node.address);
	if (symbol && symbol->inlined)
		strbuf__add_str(identity, symbol__lasting_name(symbol));
	index = intern__add(&hists->node_identities, identity->data, identity->len);
	if (index == hists->nodes.len) {
		node.label = intern__bytes(&hists->node_identities, index);
		vec_push(&hists->nodes, node);
	}
	return index;
}

void hists__make_step(struct hists *hists, frame_id id)
{
	const struct frame *frame = hists__frame(hists, id);
	struct step *step = &hists->steps.items[id];

	if (!hists->with_children)
		step->site = HIDDEN_SITE;
	else if (frame->reach == REACH_FUNCTION)
		step->site = hists__sampled_site(hists, id);
	else
		step->site = find_site(hists, id | FRAME_OF_CALLER);
	if (hists->with_graphs)
		step->node = make_node(hists, frame);
}
