#include "binary/symbol/source-places.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/text.h"
#include "binary/symbol/aliases.h"
#include "binary/symbol/dso-lookup.h"
#include "binary/symbol/given-names.h"
#include "binary/symbol/jit-details.h"
#include "binary/symbol/overloads.h"
#include "binary/symbol/source.h"

/* Once the job has run, the DSO's files_lock guards it all. */
struct source_places {
	struct dso *dso;
	struct job opening;
	struct source_index *index; /* NULL without debug information */
	struct hashmap list_by_address;
	VEC(const struct place_list *) lists;
	struct intern_table texts;
	struct intern_table link_names; /* of inlined functions */
	u32_vec text_of_link_name;
	struct hashmap name_by_origin; /* from the address of a name in the DWARF to its id there */
	struct hashmap symbol_by_name;
	VEC(struct symbol *) symbols;
	struct arena storage;
	source_frames found;
	const char *found_folder;
};

/* A job, so that threads that need it help to expand its sections rather than wait for a lock. */
static void open_index(struct job *job)
{
	struct source_places *places = container_of(job, struct source_places, opening);

	places->index = source_index__open(places->dso);
	places->dso->lacks_places =
		!places->index && places->dso->kind != DSO_SCRIPT && !places->dso->jitdump;
}

static struct source_places *places_of(struct dso *dso)
{
	LOCKED(&dso->names_lock);

	if (!dso->places) {
		dso->places = xcalloc(1, sizeof(*dso->places));
		dso->places->dso = dso;
		dso->places->opening = (struct job){ .run = open_index };
	}
	return dso->places;
}

static u32 keep_text(struct source_places *places, const struct strbuf *text)
{
	STRBUF(printable);

	if (text_is_printable(text->data, text->len))
		return intern__add(&places->texts, text->data, text->len);
	text_add_printable(&printable, text->data, text->len);
	return intern__add(&places->texts, printable.data, printable.len);
}

/* Returns the id of the name that the linker has, since overloads are shown under one. */
static u32 find_link_name(struct source_places *places, const char *function)
{
	u32 name = hashmap__get(&places->name_by_origin, (uintptr_t)function, 0);
	size_t known = intern__count(&places->link_names);
	STRBUF(text);

	if (name != NO_ID)
		return name;
	name = intern__add_str(&places->link_names, function);
	hashmap__put(&places->name_by_origin, (uintptr_t)function, 0, name);
	if (name < known)
		return name;
	dso__add_shown_name(places->dso, function, &text);
	vec_push(&places->text_of_link_name, keep_text(places, &text));
	dso__note_inlined_function(places->dso, function, strbuf__str(&text));
	return name;
}

/* It has the extent of the function that it was inlined into. */
static struct symbol *inlined_symbol(struct source_places *places, const char *function,
				     const struct code_address *code)
{
	struct symbol symbol = { .dso = code->dso,
				 .start = code->address,
				 .end = code->address + 1 };
	u32 name = find_link_name(places, function);
	u32 text = places->text_of_link_name.items[name];
	u64 key = code->function ? (uintptr_t)code->function : code->address | 1ULL << 63;
	u32 index = hashmap__get(&places->symbol_by_name, key, name);

	if (index != NO_ID)
		return places->symbols.items[index];
	if (code->function)
		symbol = *code->function;
	symbol.name = intern__bytes(&places->texts, text);
	symbol.name_length = (u32)intern__size(&places->texts, text);
	symbol.mangled_name = str_starts_with(function, "_Z") ? function : NULL;
	symbol.is_folded = false;
	symbol.inlined = true;
	hashmap__put(&places->symbol_by_name, key, name, (u32)places->symbols.len);
	vec_push(&places->symbols, arena__copy(&places->storage, &symbol, sizeof(symbol)));
	return vec_last(&places->symbols);
}

static void set_line(struct source_places *places, struct source_place *place,
		     const struct source_frame *found)
{
	STRBUF(text);

	strbuf__add_str(&text, places->dso->options->full_source_paths ?
				       found->file :
				       path_basename(found->file));
	place->file = intern__bytes(&places->texts, keep_text(places, &text));
	strbuf__add_char(&text, ':');
	strbuf__add_decimal(&text, found->line, 0, ' ');
	place->file_and_line = intern__bytes(&places->texts, keep_text(places, &text));
	place->line = found->line;
	place->folder = places->found_folder;
}

/* Fills places->found with at least one entry, and returns whether the DSO has lines at all. */
static bool look_up(struct source_places *places, const struct code_address *code,
		    bool with_inlines)
{
	const struct given_symbol *given =
		code->dso->kind == DSO_SCRIPT ? dso__given_symbol(code->dso, code->address) : NULL;
	u64 address = code->address;

	places->found.len = 0;
	/* A return address belongs to the line after the call. */
	if (code->is_return_address && !(code->function && code->function->start == address))
		address--;
	if (given)
		vec_push(&places->found,
			 { .file = given->file,
			   .line = given->line + (u32)(code->address & code->dso->line_mask) });
	else if (code->dso->jitdump)
		jitdump__find_line(code->dso->jitdump, address, &places->found);
	else if (places->index && dso__link_address(code->dso, address, &address))
		source_index__find(places->index, address, with_inlines, &places->found);
	places->found_folder = places->index && code->dso->options->full_source_paths ?
				       source_index__folder(places->index, address) :
				       NULL;
	if (!places->found.len)
		vec_push(&places->found, { 0 });
	return places->index || places->found.items[0].file;
}

static const struct place_list *make_list(struct source_places *places,
					  const struct code_address *code, bool with_inlines)
{
	bool has_debug_info = look_up(places, code, with_inlines);
	struct place_list *list = arena__zalloc(
		&places->storage, sizeof(*list) + places->found.len * sizeof(list->places[0]));

	vec_for_each(found, &places->found) {
		struct source_place *place = &list->places[list->count++];

		place->has_debug_info = has_debug_info;
		if (found->function)
			place->inlined = inlined_symbol(places, found->function, code);
		if (found->file)
			set_line(places, place, found);
	}
	return list;
}

const struct place_list *source_places__find(const struct code_address *code, bool with_inlines)
{
	static const union {
		struct place_list list;
		char room[sizeof(struct place_list) + sizeof(struct source_place)];
	} unknown = { .list.count = 1 };
	struct source_places *places;
	u32 scope = (u32)(with_inlines * 2 + code->is_return_address), index;

	if (code->dso->lacks_places)
		return &unknown.list;
	dso__load(code->dso);
	places = places_of(code->dso);
	pool__wait(code->dso->commons->pool, &places->opening);
	LOCKED(&code->dso->files_lock);
	index = hashmap__get(&places->list_by_address, code->address, scope);
	if (index != NO_ID)
		return places->lists.items[index];
	hashmap__put(&places->list_by_address, code->address, scope, (u32)places->lists.len);
	vec_push(&places->lists, make_list(places, code, with_inlines));
	return vec_last(&places->lists);
}

void source_places__free(struct source_places *places)
{
	if (!places)
		return;
	source_index__close(places->index);
	hashmap__free(&places->list_by_address);
	vec_free(&places->lists);
	intern__free(&places->texts);
	intern__free(&places->link_names);
	vec_free(&places->text_of_link_name);
	hashmap__free(&places->name_by_origin);
	hashmap__free(&places->symbol_by_name);
	vec_free(&places->symbols);
	arena__free(&places->storage);
	vec_free(&places->found);
	free(places);
}
