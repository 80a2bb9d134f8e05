#include "model/session/pieces.h"

#include "base/text.h"
#include "format/data/reader.h"

static void describe_origin(const struct recording *recording, struct strbuf *origin)
{
	const struct evsel *first = evlist__at(&recording->evlist, 0);
	const struct strbuf *command = &recording->features.payloads[FEATURE_CMDLINE];

	strbuf__add_u64(origin, first->ids.len ? first->ids.items[0] : 0);
	strbuf__add_str(origin, features__string(&recording->features, FEATURE_HOSTNAME));
	strbuf__add(origin, strbuf__str(command), command->len);
}

static void add_piece(struct piece_spans *pieces, const struct recording *recording)
{
	struct time_range span, *all;
	STRBUF(origin);
	u32 index;

	/* A piece without samples has no times. */
	if (!features__sample_times(&recording->features, &span.first, &span.last) || !span.last)
		return;
	describe_origin(recording, &origin);
	index = intern__add(&pieces->origins, origin.data, origin.len);
	if (index == pieces->spans.len)
		vec_push(&pieces->spans, span);
	all = &pieces->spans.items[index];
	*all = (struct time_range){ MIN(all->first, span.first), MAX(all->last, span.last) };
}

void piece_spans__measure(struct piece_spans *pieces, const str_vec *paths, const char *time)
{
	if (!time || !strpbrk(time, "%:") || paths->len < 2)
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
	STRBUF(origin);
	u32 index;

	if (!pieces->spans.len || recording->is_sysprof)
		return false;
	describe_origin(recording, &origin);
	index = intern__find(&pieces->origins, origin.data, origin.len);
	if (index != NO_ID)
		*span = pieces->spans.items[index];
	return index != NO_ID;
}

void piece_spans__free(struct piece_spans *pieces)
{
	intern__free(&pieces->origins);
	vec_free(&pieces->spans);
}
