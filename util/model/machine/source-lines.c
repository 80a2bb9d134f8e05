#include "model/machine/source-lines.h"

#include "base/file.h"
#include "base/text.h"
#include "binary/symbol/aliases.h"
#include "binary/symbol/given-names.h"
#include "binary/symbol/overloads.h"

static struct source_lines *lines_of(struct machine *machine)
{
	if (!machine->lines)
		machine->lines = xcalloc(1, sizeof(*machine->lines));
	return machine->lines;
}

void source_lines__forget_frames(struct source_lines *lines)
{
	if (!lines)
		return;
	vec_free(&lines->place_of_frame);
	vec_free(&lines->expansion_of_frame);
	vec_free(&lines->expansions);
	vec_free(&lines->inlined_stack);
	intern__free(&lines->texts);
	intern__free(&lines->link_names);
	vec_free(&lines->text_of_link_name);
	hashmap__free(&lines->name_by_origin);
	hashmap__free(&lines->symbol_by_name);
	vec_free(&lines->symbols);
	arena__free(&lines->storage);
}

void source_lines__free(struct source_lines *lines)
{
	if (!lines)
		return;
	vec_for_each(source, &lines->by_dso)
		source_index__close(source->index);
	vec_free(&lines->by_dso);
	source_lines__forget_frames(lines);
	vec_free(&lines->found);
	free(lines);
}

static bool look_up_definition(const struct dso *dso, u64 address, source_frames *found)
{
	const struct given_symbol *given = dso__given_symbol(dso, address);

	if (given && given->file)
		vec_push(found, { .file = given->file, .line = given->line });
	return found->len;
}

/* Fills lines->found, and returns whether the DSO has debug information at all. */
static bool look_up(struct machine *machine, frame_id id, bool with_inlines)
{
	const struct symbol *symbol = machine__symbol(machine, id);
	const struct frame *frame = machine__frame_at(machine, id);
	struct source_lines *lines = machine->lines;
	struct dso *dso = frame__dso(frame);
	u64 address = frame__address(frame);
	struct dso_source *source;

	lines->found.len = 0;
	if (!dso)
		return false;
	if (dso->kind == DSO_SCRIPT)
		return look_up_definition(dso, address, &lines->found);
	vec_extend_to(&lines->by_dso, dso->id + 1, 0);
	source = &lines->by_dso.items[dso->id];
	if (!source->opened)
		*source = (struct dso_source){ source_index__open(dso), true };
	/* A return address belongs to the line after the call. */
	if (frame->is_return_address && !(symbol && symbol->start == address))
		address--;
	if (source->index && dso__link_address(dso, address, &address))
		source_index__find(source->index, address, with_inlines, &lines->found);
	return source->index != NULL;
}

static u32 keep_text(struct source_lines *lines, const struct strbuf *text)
{
	STRBUF(printable);

	if (text_is_printable(text->data, text->len))
		return intern__add(&lines->texts, text->data, text->len);
	text_add_printable(&printable, text->data, text->len);
	return intern__add(&lines->texts, printable.data, printable.len);
}

static void set_place(struct machine *machine, frame_id id, const struct source_frame *found,
		      bool has_debug_info)
{
	struct source_lines *lines = machine->lines;
	struct source_place place = { .known = true, .has_debug_info = has_debug_info };
	STRBUF(text);

	if (found && found->file) {
		strbuf__add_str(&text, machine->full_source_paths ? found->file :
								    path_basename(found->file));
		place.file = intern__bytes(&lines->texts, keep_text(lines, &text));
		strbuf__add_char(&text, ':');
		strbuf__add_decimal(&text, found->line, 0, ' ');
		place.file_and_line = intern__bytes(&lines->texts, keep_text(lines, &text));
		place.line = found->line;
	}
	vec_extend_to(&lines->place_of_frame, id + 1, 0);
	lines->place_of_frame.items[id] = place;
}

struct source_place machine__source_place(struct machine *machine, frame_id id)
{
	struct source_lines *lines = lines_of(machine);

	if (id >= lines->place_of_frame.len || !lines->place_of_frame.items[id].known) {
		bool has_debug_info = look_up(machine, id, false);

		set_place(machine, id, lines->found.len ? lines->found.items : NULL,
			  has_debug_info);
	}
	return lines->place_of_frame.items[id];
}

/* Returns the id of the name that the linker has, since overloads are shown under one. */
static u32 find_link_name(struct source_lines *lines, struct dso *dso, const char *function)
{
	u32 name = hashmap__get(&lines->name_by_origin, (uintptr_t)function, 0);
	size_t known = intern__count(&lines->link_names);
	STRBUF(text);

	if (name != NO_ID)
		return name;
	name = intern__add_str(&lines->link_names, function);
	hashmap__put(&lines->name_by_origin, (uintptr_t)function, 0, name);
	if (name < known)
		return name;
	dso__add_shown_name(dso, function, &text);
	vec_push(&lines->text_of_link_name, keep_text(lines, &text));
	dso__note_inlined_function(dso, function, strbuf__str(&text));
	return name;
}

/* It has the extent of the function that it was inlined into. Equal names are one string. */
static struct symbol *inlined_symbol(struct machine *machine, const char *function,
				     const struct frame *outer)
{
	struct source_lines *lines = machine->lines;
	struct symbol symbol = { .dso = frame__dso(outer),
				 .start = frame__address(outer),
				 .end = frame__address(outer) + 1 };
	u32 name = find_link_name(lines, frame__dso(outer), function);
	u32 text = lines->text_of_link_name.items[name];
	u64 key = outer->symbol ? (uintptr_t)outer->symbol :
				  pack_ids(outer->map->id, (u32)outer->ip) | 1ULL << 63;
	u32 index = hashmap__get(&lines->symbol_by_name, key, name);

	if (index != NO_ID)
		return lines->symbols.items[index];
	if (outer->symbol)
		symbol = *outer->symbol;
	symbol.name = intern__bytes(&lines->texts, text);
	symbol.name_length = (u32)intern__size(&lines->texts, text);
	symbol.mangled_name = str_starts_with(function, "_Z") ? function : NULL;
	symbol.is_folded = false;
	symbol.inlined = true;
	hashmap__put(&lines->symbol_by_name, key, name, (u32)lines->symbols.len);
	vec_push(&lines->symbols, arena__copy(&lines->storage, &symbol, sizeof(symbol)));
	return vec_last(&lines->symbols);
}

/* Each function at the address, the real one too, becomes a frame with a line of its own. */
static struct expansion expand_frame(struct machine *machine, frame_id id)
{
	struct source_lines *lines = machine->lines;
	struct expansion expansion = { (u32)lines->expansions.len, 1 };
	struct frame outer;

	look_up(machine, id, true);
	if (lines->found.len <= 1) {
		vec_push(&lines->expansions, id);
		return expansion;
	}
	outer = *machine__frame_at(machine, id);
	vec_for_each(found, &lines->found) {
		struct frame frame = outer;

		if (found->function)
			frame.symbol = inlined_symbol(machine, found->function, &outer);
		vec_push(&lines->expansions, (frame_id)machine->frames.len);
		vec_push(&machine->frames, frame);
		set_place(machine, vec_last(&lines->expansions), found, true);
	}
	expansion.count = (u32)lines->found.len;
	return expansion;
}

static stack_id expand_stack(struct machine *machine, stack_id stack)
{
	struct source_lines *lines = machine->lines;
	u32_vec *expanded = &machine->scratch;
	size_t depth;
	const frame_id *frames = machine__stack_frames(machine, stack, &depth);

	expanded->len = 0;
	vec_extend_to(&lines->expansion_of_frame, machine->frames.len, 0);
	for (size_t i = 0; i < depth; i++) {
		struct expansion *expansion = &lines->expansion_of_frame.items[frames[i]];

		if (!expansion->count)
			*expansion = expand_frame(machine, frames[i]);
		for (u32 j = 0; j < expansion->count; j++)
			vec_push(expanded, lines->expansions.items[expansion->first + j]);
	}
	if (expanded->len == depth)
		return stack;
	return intern__add(&machine->stacks, expanded->items, expanded->len * sizeof(frame_id));
}

stack_id machine__with_inlines(struct machine *machine, stack_id stack)
{
	u32_vec *inlined = &lines_of(machine)->inlined_stack;

	vec_extend_to(inlined, stack + 1, 0xff);
	if (inlined->items[stack] == NO_ID)
		inlined->items[stack] = expand_stack(machine, stack);
	return inlined->items[stack];
}
