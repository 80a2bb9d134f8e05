#include "model/session/pieces.h"

#include "base/text.h"
#include "model/session/sequence.h"

static void add_piece(struct piece_spans *pieces, const struct recording *recording)
{
	struct time_range span, *all;
	u32 index;

	/* A piece without samples has no times. */
	if (!features__sample_times(&recording->features, &span.first, &span.last) || !span.last)
		return;
	index = hashmap__add(&pieces->span_by_origin, recording__origin(recording), 0,
			     pieces->spans.len);
	if (index == pieces->spans.len)
		vec_push(&pieces->spans, span);
	all = &pieces->spans.items[index];
	*all = (struct time_range){ MIN(all->first, span.first), MAX(all->last, span.last) };
}

void piece_spans__measure(struct piece_spans *pieces, const str_vec *paths, const char *time)
{
	if (!time || paths->len < 2)
		return;
	vec_for_each(path, paths) {
		struct reader reader;
		struct error *error;
		struct stat status;

		/* A pipe can be read only once. */
		if (str_equal(*path, "-") || stat(*path, &status) || S_ISFIFO(status.st_mode))
			continue;
		error = reader__open(&reader, *path, true);
		if (!error)
			add_piece(pieces, &reader.recording);
		error__free(error);
		reader__close(&reader);
	}
}

bool piece_spans__find(const struct piece_spans *pieces, const struct recording *recording,
		       struct time_range *span)
{
	u32 index;

	if (!pieces->spans.len || recording->is_sysprof)
		return false;
	index = hashmap__get(&pieces->span_by_origin, recording__origin(recording), 0);
	if (index != NO_ID)
		*span = pieces->spans.items[index];
	return index != NO_ID;
}

void piece_spans__free(struct piece_spans *pieces)
{
	hashmap__free(&pieces->span_by_origin);
	vec_free(&pieces->spans);
}
