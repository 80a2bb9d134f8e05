/* Another view of samples that are already tallied, without reading them again. */
#include <errno.h>

#include "analysis/hist/internal.h"
#include "base/text.h"

#define WORD_OF_THREAD (NO_ID - 1)

/* Where the contexts of @tallied have what @key captures, or NO_ID. */
static u32 find_word(const struct hists *tallied, const struct sort_key *key)
{
	u32 word = CONTEXT_FIRST_KEY;

	if (str_equal(key->name, "comm") && !key->only_for)
		return CONTEXT_COMM;
	if (str_equal(key->name, "pid") && !key->only_for)
		return WORD_OF_THREAD;
	vec_for_each(present, &tallied->layout.keys) {
		if ((*present)->capture == key->capture)
			return word;
		word += (*present)->capture != NULL;
	}
	return NO_ID;
}

static struct error *find_words(const struct hists *view, const struct hists *tallied,
				u32_vec *origins)
{
	for (u32 word = 0; word < CONTEXT_FIRST_KEY; word++)
		vec_push(origins, word);
	vec_for_each(key, &view->layout.keys) {
		struct error *error;

		if (!(*key)->capture)
			continue;
		vec_push(origins, find_word(tallied, *key));
		if (vec_last(origins) != NO_ID)
			continue;
		error = error__new("the key '%s' was not noted when the samples were read",
				   (*key)->name);
		error->code = ENODATA;
		return error;
	}
	return NULL;
}

static u32 derive_context(struct hists *view, const u64 *words, const u32_vec *origins)
{
	u64 *derived = view->latest_words;

	for (size_t i = 0; i < origins->len; i++)
		derived[i] = origins->items[i] == WORD_OF_THREAD ?
				     pack_ids((u32)words[CONTEXT_TID], (u32)words[CONTEXT_COMM]) :
				     words[origins->items[i]];
	return intern__add(&view->contexts, derived, origins->len * sizeof(u64));
}

struct error *hists__derive(struct hists *view, struct hists *tallied,
			    const struct hist_options *options)
{
	autovec u32_vec origins = { 0 };
	autovec u32_vec contexts = { 0 };

	TRY(hists__init(view, tallied->session, options));
	TRY(find_words(view, tallied, &origins));
	hists__tally_pending(tallied);
	for (u32 id = 0; id < intern__count(&tallied->captured); id++)
		intern__add(&view->captured, intern__bytes(&tallied->captured, id),
			    intern__size(&tallied->captured, id));
	for (u32 id = 0; id < intern__count(&tallied->contexts); id++)
		vec_push(&contexts,
			 derive_context(view, intern__bytes(&tallied->contexts, id), &origins));
	vec_reserve(&view->tallies, tallied->tallies.len);
	for (size_t i = 0; i < tallied->tallies.len && contexts.len; i++) {
		struct tally tally = tallied->tallies.items[i];

		tally.context = contexts.items[tally.context];
		vec_push(&view->tallies, tally);
	}
	hists__finish(view);
	return NULL;
}
