#include "output/flamegraph/sources.h"

/* page/details.js shows as many. */
#define CONTEXT_LINES 5

void flame_sources__read(struct flame_sources *sources, struct flame_graph *graph,
			 const struct named_profile *profile)
{
	static const struct annotate_options defaults;
	const struct named_recording *recording = &vec_last(&profile->recordings);
	/* A recording's date can be as early as its file's, which is its end, less its length. */
	u64 ended_at = recording->wall_time + recording->last_time - recording->first_time;
	bool has_text = false;

	vec_for_each(file, &graph->files) {
		autofree char *root = file->folder ? NULL : source_root_of(file->path);
		u32 index = source_files__find(&sources->read, file->path, file->folder ?: root,
					       &defaults, &graph->request->session->symbols);
		const struct source_file *text = &sources->read.files.items[index];

		vec_push(&sources->list,
			 { .file = index,
			   .is_newer = recording->wall_time && text->modified_at > ended_at });
		vec_extend_to(&vec_last(&sources->list).wanted, text->lines.len + 1, 0);
		has_text |= text->lines.len;
	}
	vec_for_each(place, &graph->places) {
		struct flame_source *source =
			place->line ? &sources->list.items[place->file] : NULL;

		for (size_t line = MAX(place->line, CONTEXT_LINES + 1) - CONTEXT_LINES;
		     source && line <= (size_t)place->line + CONTEXT_LINES &&
		     line < source->wanted.len;
		     line++)
			source->wanted.items[line] = true;
	}
	if (!has_text)
		vec_push(&graph->notes,
			 xstrdup(graph->files.len ?
					 "--source: none of the source files can be read here" :
					 "--source: no sampled code has source lines; compile with "
					 "-g"));
}

void flame_sources__write(const struct flame_sources *sources, u32 file, struct json *json)
{
	const struct flame_source *source;
	const struct source_file *text;

	if (!sources->list.len)
		return;
	source = &sources->list.items[file];
	text = &sources->read.files.items[source->file];
	json__bool(json, "isNewer", source->is_newer);
	json__open(json, "text", '{');
	for (u32 line = 1; line < source->wanted.len; line++) {
		char key[16];

		if (!source->wanted.items[line])
			continue;
		snprintf(key, sizeof(key), "%u", line);
		json__string(json, key, source_file__indented_line(text, line));
	}
	json__close(json, '}');
}

void flame_sources__free(struct flame_sources *sources)
{
	vec_for_each(source, &sources->list)
		vec_free(&source->wanted);
	vec_free(&sources->list);
	source_files__free(&sources->read);
}
