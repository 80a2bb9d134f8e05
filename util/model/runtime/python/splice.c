#include "model/runtime/python/splice.h"

#include "base/text.h"
#include "binary/symbol/dso-lookup.h"

#define EVALUATOR "_PyEval_EvalFrameDefault"
#define GREENLET_MODULE "_greenlet."

typedef VEC(size_t) index_list;

static u64 frame_size(const struct native_stack *native, size_t index)
{
	return index + 1 < native->count ?
		       native->stack_pointers[index + 1] - native->stack_pointers[index] :
		       0;
}

/* NULL outside the interpreter, and "" where it has no name. */
static const char *interpreter_function(const struct address_space *space,
					const struct native_stack *native, size_t index)
{
	u64 address = native->chain->items[native->first + index];
	const struct span *span = space__find(space, address);
	const struct symbol *symbol;

	if (!span || span->map->dso->language != LANGUAGE_PYTHON ||
	    span->map->dso->kind != DSO_FILE)
		return NULL;
	symbol = dso__find_symbol(span->map->dso, map__dso_address(span->map, address));
	return symbol ? symbol->name : "";
}

/* A stripped binary has no name for the evaluator's cold part, whose frame is of the same size. */
static void find_evaluators(const struct address_space *space, const struct native_stack *native,
			    index_list *found)
{
	u64 size = 0;

	for (size_t i = 0; i < native->count; i++) {
		if (str_starts_with(interpreter_function(space, native, i) ?: "", EVALUATOR))
			size = MAX(size, frame_size(native, i));
	}
	for (size_t i = 0; i < native->count; i++) {
		const char *name = interpreter_function(space, native, i);

		if (name && (*name ? str_starts_with(name, EVALUATOR) :
				     size && frame_size(native, i) == size))
			vec_push(found, i);
	}
}

/* For 3.9. The innermost call may not have linked its frame yet, so a whole stack counts from its
 * root. */
static void place_by_name(const struct python_stack *python, const struct address_space *space,
			  const struct native_stack *native, bool is_whole, index_list *places)
{
	autovec index_list evaluators = { 0 };
	size_t spare = 0;

	find_evaluators(space, native, &evaluators);
	if (is_whole && !python->is_cut && evaluators.len > python->calls.len)
		spare = evaluators.len - python->calls.len;
	for (size_t i = spare; i < evaluators.len && places->len < python->calls.len; i++)
		vec_push(places, evaluators.items[i]);
}

static void place_by_address(const struct python_stack *python, const struct native_stack *native,
			     index_list *places)
{
	size_t next = 0;

	vec_for_each(call, &python->calls) {
		while (next < native->count &&
		       call->place - native->stack_pointers[next] >= frame_size(native, next))
			next++;
		if (next == native->count)
			return;
		vec_push(places, next);
	}
}

/* The last frames of a cut stack have no place of their own. They are the next evaluator's. */
static void place_last_frames(const struct address_space *space, const struct native_stack *native,
			      index_list *places)
{
	autovec index_list evaluators = { 0 };

	find_evaluators(space, native, &evaluators);
	vec_for_each(index, &evaluators) {
		if (!places->len || *index > vec_last(places)) {
			vec_push(places, *index);
			return;
		}
	}
}

/* The first frame of that module from @start on, or the count of all. */
static size_t find_greenlet(const struct address_space *space, const struct native_stack *native,
			    size_t start)
{
	for (size_t i = start; i < native->count; i++) {
		const struct span *span =
			space__find(space, native->chain->items[native->first + i]);

		if (span && str_starts_with(span->map->dso->short_name, GREENLET_MODULE))
			return i;
	}
	return native->count;
}

/* Greenlets take turns on one stack, so what lies beyond the start of one is left by others. */
static bool end_at_greenlet(const struct address_space *space, struct native_stack *native)
{
	autovec index_list evaluators = { 0 };
	size_t root;

	if (find_greenlet(space, native, 0) == native->count)
		return false;
	find_evaluators(space, native, &evaluators);
	root = evaluators.len ? find_greenlet(space, native, evaluators.items[0]) : native->count;
	if (root == native->count)
		return false;
	native->count = root + 1;
	native->chain->len = native->first + native->count;
	return true;
}

static bool splice_frames(const struct python_stack *python, const struct address_space *space,
			  const struct native_stack *native, bool is_greenlet)
{
	u64_vec *chain = native->chain;
	bool is_whole = vec_last(chain) - CUT_STACK_MARKER >= NR_STACK_ENDS;
	size_t length = chain->len - native->first - !is_whole, taken = 0, copied = 0;
	bool has_addresses = python->calls.len && python->calls.items[0].place;
	autovec index_list places = { 0 };
	autovec u64_vec merged = { 0 };

	if (has_addresses)
		place_by_address(python, native, &places);
	/* In 3.10 a greenlet's own record is taken for that of a call. */
	if (is_greenlet && places.len < python->calls.len)
		places.len = 0;
	if (!places.len && (is_greenlet || !has_addresses))
		place_by_name(python, space, native, is_whole, &places);
	if (python->is_cut && places.len == python->calls.len)
		place_last_frames(space, native, &places);
	if (is_whole && !places.len)
		return false;
	for (size_t i = 0; i < places.len; i++) {
		size_t end =
			i < python->calls.len ? python->calls.items[i].end : python->frames.len;

		vec_append(&merged, chain->items + native->first + copied,
			   places.items[i] - copied);
		vec_append(&merged, python->frames.items + taken, end - taken);
		copied = places.items[i];
		taken = end;
	}
	/* What is left belongs beyond the end of a cut stack, and with the last call in a whole
	 * one. */
	if (!is_whole) {
		vec_append(&merged, chain->items + native->first + copied, length - copied);
		copied = length;
	}
	vec_append(&merged, python->frames.items + taken, python->frames.len - taken);
	if (python->is_cut)
		vec_push(&merged, CUT_STACK_MARKER + STACK_TOO_DEEP);
	else
		vec_append(&merged, chain->items + native->first + copied,
			   chain->len - native->first - copied);
	chain->len = native->first;
	vec_append(chain, merged.items, merged.len);
	return true;
}

bool python_stack__splice(const struct python_stack *python, const struct address_space *space,
			  const struct native_stack *native)
{
	struct native_stack own = *native;
	bool is_greenlet = end_at_greenlet(space, &own);

	return splice_frames(python, space, &own, is_greenlet);
}
