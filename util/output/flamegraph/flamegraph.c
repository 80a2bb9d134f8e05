#include "output/flamegraph/flamegraph.h"

#include "analysis/named/read.h"
#include "base/log.h"
#include "base/text.h"
#include "model/session/pieces.h"
#include "output/flamegraph/html.h"
#include "output/flamegraph/reduce.h"
#include "output/flamegraph/svg.h"

static struct error *read_side(struct named_profile *profile, const struct flame_request *request,
			       const str_vec *paths, const char *name)
{
	__cleanup(piece_spans__free) struct piece_spans pieces = { 0 };
	struct session_options options = *request->session;
	/* Lines and times mean nothing across the two sides of a comparison. */
	bool in_detail = request->format == FLAME_HTML && !request->old_recordings;
	const struct named_request wanted = { .session = &options,
					      .with_lines = in_detail,
					      .with_times = in_detail,
					      .with_wakers = in_detail,
					      .name = name };

	options.symbols.full_source_paths |= request->with_source;
	if (!paths->len)
		return named_profile__read(profile, &wanted, NULL);
	piece_spans__measure(&pieces, paths, options.time);
	options.pieces = &pieces;
	vec_for_each(path, paths)
		TRY(named_profile__read(profile, &wanted, *path));
	return NULL;
}

static bool has_note(const struct named_profile *profile, const char *text)
{
	vec_for_each(note, &profile->notes.list) {
		if (str_equal(note->text, text))
			return true;
	}
	return false;
}

/* In a comparison, a note says which side it is of, unless it is of both. */
static void add_notes(struct flame_graph *graph, const struct named_profile *before,
		      const struct named_profile *after)
{
	vec_for_each(note, &before->notes.list)
		vec_push(&graph->notes,
			 xasprintf("%s%s", has_note(after, note->text) ? "" : "old: ", note->text));
	vec_for_each(note, &after->notes.list) {
		if (!has_note(before, note->text))
			vec_push(&graph->notes,
				 xasprintf("%s%s", before->recordings.len ? "new: " : "",
					   note->text));
	}
}

struct error *flamegraph__write(const struct flame_request *request, struct output *out)
{
	__cleanup(named_profile__free) struct named_profile before = { 0 };
	__cleanup(named_profile__free) struct named_profile after = { 0 };
	__cleanup(flame_graph__free) struct flame_graph graph = { .request = request };
	__cleanup(notes__free) struct notes earlier = { 0 };
	__cleanup(flame_sources__free) struct flame_sources sources = { 0 };
	autofree struct flame_path *paths = NULL;

	if (request->warnings)
		notes__add_warnings(&earlier, request->warnings);
	if (request->old_recordings)
		TRY(read_side(&before, request, request->old_recordings, NULL));
	TRY(read_side(&after, request, request->recordings, request->recordings_name));
	TRY(flame_graph__build(&graph, request->old_recordings ? &before : NULL, &after));
	if (request->format == FLAME_HTML)
		paths = flame_graph__reduce(&graph);
	if (request->with_source)
		flame_sources__read(&sources, &graph, &after);
	vec_for_each(note, &graph.notes)
		log_warning("%s", *note);
	add_notes(&graph, &before, &after);
	vec_for_each(note, &earlier.list) {
		if (!notes__have_like(&before.notes, note) && !notes__have_like(&after.notes, note))
			vec_push(&graph.notes, xstrdup(note->text));
	}
	if (request->format == FLAME_SVG)
		flame_graph__write_svg(&graph, out);
	else
		flame_page__write(&(struct flame_page){ &graph, paths, &sources }, out);
	return NULL;
}
