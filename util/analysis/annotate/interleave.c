/* Puts source lines and the names of inlined functions between a function's instructions. */
#include "analysis/annotate/annotation.h"
#include "base/file.h"
#include "base/text.h"
#include "binary/symbol/demangle.h"
#include "binary/symbol/elf-file.h"
#include "binary/symbol/jit-details.h"
#include "binary/symbol/short-name.h"

#define CONTEXT_LINES 5

struct weaver {
	struct annotation *annotation;
	struct source_files *sources;
	const struct dso *dso;
	u32 instruction;
	source_frames frames;
	struct hashmap srcline_by_line;
	struct hashmap furthest_line_by_file;
	u32 home_file; /* of the function's first line */
	struct instruction_origin previous;
};

static void add_line(struct weaver *weaver, enum line_kind kind, const char *text, u32 number)
{
	vec_push(&weaver->annotation->lines, { kind, text, number, weaver->instruction, false });
}

static const char *shown_path(const struct weaver *weaver, const char *path)
{
	if (!path)
		return "??";
	return weaver->annotation->options->full_paths ? path : path_basename(path);
}

/* Template arguments would push the name itself, and the chain of calls, off any screen. */
static void add_short_name(const struct weaver *weaver, const struct source_frame *frame,
			   struct strbuf *text)
{
	STRBUF(name);

	if (!frame->function)
		strbuf__add_str(&name, weaver->annotation->code.symbol->name);
	else if (weaver->dso->options->no_demangle)
		strbuf__add_str(&name, frame->function);
	else
		demangle_name(frame->function, false, &name);
	short_name__add(text, strbuf__str(&name));
}

/* "inner():  a.h, inlined into middle at b.h:19, into outer at c.c:24" */
static void describe_function(const struct weaver *weaver, u32 file, struct strbuf *text)
{
	const struct source_frame *frames = weaver->frames.items;

	add_short_name(weaver, &frames[0], text);
	strbuf__add_str(text, "():");
	if (weaver->frames.len > 1 || file != weaver->home_file)
		strbuf__addf(text, "  %s", shown_path(weaver, frames[0].file));
	for (size_t i = 1; i < weaver->frames.len; i++) {
		strbuf__add_str(text, i == 1 ? ", inlined into " : ", into ");
		add_short_name(weaver, &frames[i], text);
		strbuf__addf(text, " at %s:%u", shown_path(weaver, frames[i].file), frames[i].line);
	}
}

static u32 find_srcline(struct weaver *weaver, u32 file, u32 number)
{
	struct annotation *annotation = weaver->annotation;
	u32 srcline =
		hashmap__add(&weaver->srcline_by_line, number, file, annotation->srclines.len);

	if (srcline == annotation->srclines.len) {
		const struct source_file *source = &weaver->sources->files.items[file];
		const char *text = source_file__line(source, number);
		autofree char *name = xasprintf("%s:%u", shown_path(weaver, source->path), number);

		vec_push(&annotation->srclines,
			 { .name = keep_without_tabs(&annotation->storage, name),
			   .text = keep_without_tabs(&annotation->storage, text ?: "") });
	}
	return srcline;
}

static void note_doubts(struct weaver *weaver, const struct source_file *file)
{
	const struct elf_file *binary = weaver->dso->binary;
	str_vec *notes = &weaver->annotation->notes;

	if (file->problem)
		vec_push(notes,
			 xasprintf("%s; --prefix says where sources are", file->problem->message));
	else if (binary && !binary->image &&
		 file->modified_at > timespec_ns(binary->status.st_mtim))
		vec_push(notes, xasprintf("%s is newer than %s, so its lines may not match",
					  file->path, weaver->dso->short_name));
}

/* A line that is further on than any shown of its file brings the few before it along. */
static void add_source(struct weaver *weaver, u32 file_index, u32 number, u32 srcline)
{
	struct annotation *annotation = weaver->annotation;
	const struct source_file *file = &weaver->sources->files.items[file_index];
	u32 furthest = hashmap__get(&weaver->furthest_line_by_file, file_index, 0);
	u32 first = number > CONTEXT_LINES ? number - CONTEXT_LINES : 1;

	if (furthest == NO_ID) {
		note_doubts(weaver, file);
		furthest = 0;
	}
	hashmap__put(&weaver->furthest_line_by_file, file_index, 0, MAX(furthest, number));
	if (!file->problem && number > file->lines.len && furthest <= file->lines.len)
		vec_push(&annotation->notes,
			 xasprintf("%s has no line %u, so it is not the file that was compiled",
				   file->path, number));
	if (!source_file__line(file, number)) {
		add_line(weaver, LINE_SOURCE, annotation->srclines.items[srcline].name, number);
		return;
	}
	for (u32 i = MIN(MAX(first, furthest + 1), number); i <= number; i++) {
		add_line(weaver, LINE_SOURCE,
			 keep_without_tabs(&annotation->storage, source_file__line(file, i)), i);
		vec_last(&annotation->lines).is_context = i < number;
	}
}

/* Adds what goes above the instruction, where it differs from the one before. */
static struct instruction_origin introduce(struct weaver *weaver, struct source_index *index,
					   u64 address)
{
	struct instruction_origin origin = { .function = weaver->previous.function };
	const struct source_frame *inner = &weaver->frames.items[0];
	struct annotation *annotation = weaver->annotation;
	u32 file = source_files__find(
		weaver->sources, inner->file, index ? source_index__folder(index, address) : NULL,
		annotation->options, annotation->hists->session->machine.options);
	bool is_new_function;
	STRBUF(function);
	STRBUF(printable);

	if (weaver->home_file == NO_ID && weaver->frames.len == 1)
		weaver->home_file = file;
	describe_function(weaver, file, &function);
	text_add_without_tabs(&printable, function.data);
	is_new_function = !origin.function || !str_equal(origin.function, printable.data);
	if (is_new_function) {
		origin.function = arena__strdup(&annotation->storage, printable.data);
		add_line(weaver, LINE_FUNCTION, origin.function, 0);
	}
	origin.srcline = find_srcline(weaver, file, inner->line);
	if (is_new_function || origin.srcline != weaver->previous.srcline)
		add_source(weaver, file, inner->line, origin.srcline);
	return origin;
}

void annotation__interleave(struct annotation *annotation, struct source_files *sources,
			    struct source_index *index)
{
	const struct symbol *symbol = annotation->code.symbol;
	struct weaver weaver = { annotation, sources, symbol->dso, .home_file = NO_ID,
				 .previous.srcline = NO_ID };

	vec_for_each(instruction, &annotation->code.instructions) {
		struct instruction_origin origin = { .srcline = NO_ID };

		if (index)
			source_index__find(index, instruction->address, true, &weaver.frames);
		else if (symbol->dso->jitdump)
			jitdump__find_line(symbol->dso->jitdump,
					   instruction->address - annotation->code.start +
						   symbol->start,
					   &weaver.frames);
		if (weaver.frames.len && annotation->options->hide_inlines) {
			weaver.frames.items[0] = vec_last(&weaver.frames);
			weaver.frames.len = 1;
		}
		if (weaver.frames.len && weaver.frames.items[0].file)
			origin = introduce(&weaver, index, instruction->address);
		origin.line = (u32)annotation->lines.len;
		vec_push(&annotation->origins, origin);
		add_line(&weaver, LINE_INSTRUCTION, instruction->text, 0);
		weaver.previous = origin;
		weaver.instruction++;
	}
	if (!annotation->srclines.len && symbol->dso->kind == DSO_FILE)
		vec_push(&annotation->notes,
			 xasprintf("no source is shown where %s has no debug information; build "
				   "it with -g, or install its debug package",
				   symbol->dso->short_name));
	vec_free(&weaver.frames);
	hashmap__free(&weaver.srcline_by_line);
	hashmap__free(&weaver.furthest_line_by_file);
}
