/* Folded stacks: a sorted line "comm;root;...;leaf weight" for each distinct one. */
#include <endian.h>

#include "base/sort.h"
#include "output/export/formats.h"

#define NOTE_ROOT "[note]"

struct name {
	const char *text;
	u32 length;
	u32 id;
};

/* Its names are big-endian ranks, so that lines sort as bytes. */
struct line {
	const u32 *names;
	size_t size;
	u64 weight;
};

struct folding {
	struct intern_table texts;
	VEC(struct name) names; /* sorted */
	u32_vec name_of_function, name_of_thread;
	u32_vec names_of_notes; /* two for each */
	struct intern_table line_keys;
	VEC(struct line) lines;
};

/* Readers take two numbers at the end of a line for the two sides of a comparison. */
static bool is_space_before_last_number(const char *text)
{
	return *text == ' ' && text[1] && !text[1 + strspn(text + 1, "0123456789.")];
}

static u32 add_name(struct folding *folding, const char *name)
{
	STRBUF(text);

	for (const char *next = *name ? name : "[unknown]"; *next; next++) {
		if (*next == ';' || is_space_before_last_number(next))
			strbuf__addf(&text, "\\x%02x", *next);
		else
			strbuf__add_char(&text, *next);
	}
	return intern__add(&folding->texts, text.data, text.len);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct name *)a)->text, ((const struct name *)b)->text);
}

static void rank_names(struct folding *folding, const struct named_profile *profile)
{
	autovec u32_vec ranks = { 0 };

	vec_for_each(function, &profile->functions)
		vec_push(&folding->name_of_function, add_name(folding, function->name));
	vec_for_each(thread, &profile->threads)
		vec_push(&folding->name_of_thread, add_name(folding, thread->comm));
	/* The format has no comments, so only what no frame shows is worth a line of weight 0. */
	vec_for_each(note, &profile->notes.list) {
		if (!note->is_of_records)
			continue;
		vec_push(&folding->names_of_notes, add_name(folding, NOTE_ROOT));
		vec_push(&folding->names_of_notes, add_name(folding, note->text));
	}
	for (u32 id = 0; id < intern__count(&folding->texts); id++)
		vec_push(&folding->names, { intern__bytes(&folding->texts, id),
					    (u32)intern__size(&folding->texts, id), id });
	vec_sort(&folding->names, compare_names);
	vec_reserve(&ranks, folding->names.len);
	for (u32 rank = 0; rank < folding->names.len; rank++)
		ranks.items[folding->names.items[rank].id] = htobe32(rank);
	vec_for_each(name, &folding->name_of_function)
		*name = ranks.items[*name];
	vec_for_each(name, &folding->names_of_notes)
		*name = ranks.items[*name];
	vec_for_each(name, &folding->name_of_thread)
		*name = ranks.items[*name];
}

static void add_lines(struct folding *folding, const struct named_profile *profile, u32 event)
{
	autovec u32_vec key = { 0 };

	vec_for_each(sample, &profile->samples) {
		size_t depth, size;
		const u32 *frames = named_profile__stack(profile, sample->stack, &depth);
		u32 index;

		if (sample->event != event)
			continue;
		vec_reserve(&key, depth + 1);
		key.items[0] = folding->name_of_thread.items[sample->thread];
		for (size_t i = 0; i < depth; i++)
			key.items[i + 1] = folding->name_of_function.items[frames[i]];
		size = (depth + 1) * sizeof(u32);
		index = intern__add(&folding->line_keys, key.items, size);
		if (index == folding->lines.len)
			vec_push(&folding->lines,
				 { intern__bytes(&folding->line_keys, index), size, 0 });
		folding->lines.items[index].weight += sample->weight;
	}
}

static int compare_lines(const void *left, const void *right, void *unused)
{
	const struct line *a = left, *b = right;
	int order = memcmp(a->names, b->names, MIN(a->size, b->size));

	return order ? order : COMPARE(a->size, b->size);
}

static void print_line(const struct folding *folding, const struct line *line, struct strbuf *out)
{
	for (size_t i = 0; i < line->size / sizeof(u32); i++) {
		const struct name *name = &folding->names.items[be32toh(line->names[i])];
		char *place = strbuf__extend(out, name->length + 1);

		memcpy(place, name->text, name->length);
		place[name->length] = ';';
	}
	out->data[out->len - 1] = ' ';
	strbuf__add_decimal(out, line->weight, 0, ' ');
	strbuf__add_char(out, '\n');
}

static void write_folded(const struct named_profile *profile, u32 event,
			 struct export_stream *stream)
{
	struct folding folding = { .line_keys.trusts_hash = true };
	struct pool *pool = pool__new(pool__default_workers());

	rank_names(&folding, profile);
	add_lines(&folding, profile, event);
	for (size_t i = 0; i < folding.names_of_notes.len; i += 2)
		vec_push(&folding.lines, { &folding.names_of_notes.items[i], 2 * sizeof(u32), 0 });
	pool__sort(pool, folding.lines.items, folding.lines.len, sizeof(struct line), compare_lines,
		   NULL);
	pool__free(pool);
	for (size_t i = 0; i < folding.lines.len && export_stream__relieve(stream); i++)
		print_line(&folding, &folding.lines.items[i], &stream->text);
	intern__free(&folding.texts);
	vec_free(&folding.names);
	vec_free(&folding.name_of_function);
	vec_free(&folding.name_of_thread);
	vec_free(&folding.names_of_notes);
	intern__free(&folding.line_keys);
	vec_free(&folding.lines);
}

const struct export_format format_folded = { .name = "folded", .write = write_folded };
