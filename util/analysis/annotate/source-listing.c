/* The listing of a runtime's function, which has lines and no code. They stand for instructions. */
#include "analysis/annotate/annotation.h"
#include "base/file.h"
#include "base/text.h"
#include "binary/symbol/elf-file.h"
#include "binary/symbol/given-names.h"

/* Where the function starts and ends is not known, so only what is near a sample is listed. */
#define LINES_BEFORE 5
#define LINES_AFTER 2

static int_vec sampled_lines(const struct sampled_function *function)
{
	int_vec numbers = { 0 };

	vec_for_each(count, &function->counts)
		vec_push(&numbers, (int)(count->address - function->symbol->start));
	int_vec__normalize(&numbers);
	return numbers;
}

static void add_line(struct annotation *annotation, const struct source_file *file, u32 number)
{
	const char *indented = source_file__indented_line(file, number);
	autofree char *place = xasprintf(
		"%s:%u", annotation->options->full_paths ? file->path : path_basename(file->path),
		number);
	const char *name = keep_without_tabs(&annotation->storage, place);
	const char *text = indented ? keep_without_tabs(&annotation->storage, indented) :
			   number   ? name :
				      "(no line is known)";
	u32 index = (u32)annotation->origins.len;

	vec_push(&annotation->code.instructions, { .address = number, .bytes = "", .text = text });
	vec_push(&annotation->srclines, { name, .text = indented ? text_skip_space(text) : "" });
	vec_push(&annotation->origins,
		 { (u32)annotation->lines.len, index, annotation->code.symbol->name });
	vec_push(&annotation->lines, { LINE_INSTRUCTION, text, number, index, false });
}

static void add_lines(struct annotation *annotation, const struct source_file *file,
		      const int_vec *sampled)
{
	u32 listed = 0;

	vec_for_each(each, sampled) {
		u32 number = (u32)*each, first = number, last = number;

		if (source_file__line(file, number)) {
			first -= MIN(number - 1, LINES_BEFORE);
			last = MIN(number + LINES_AFTER, (u32)file->lines.len);
		}
		if (listed && first > listed + 1 && !file->problem)
			vec_push(&annotation->lines,
				 { LINE_FUNCTION, "...",
				   .instruction = (u32)annotation->origins.len });
		for (u32 i = listed ? MAX(first, listed + 1) : first; i <= last; i++)
			add_line(annotation, file, i);
		listed = last;
	}
}

static void note_doubts(struct annotation *annotation, const struct source_file *file, u32 last)
{
	const struct reader *reader = &annotation->hists->session->reader;
	struct stat recording;

	if (file->problem)
		vec_push(&annotation->notes,
			 xasprintf("%s; --prefix says where sources are", file->problem->message));
	else if (last > file->lines.len)
		vec_push(&annotation->notes,
			 xasprintf("%s has no line %u, so it is not the file that ran", file->path,
				   last));
	else if (fstat(reader->fd, &recording) == 0 && S_ISREG(recording.st_mode) &&
		 file->modified_at > timespec_ns(recording.st_mtim))
		vec_push(&annotation->notes,
			 xasprintf("%s is newer than %s, so its lines may not match", file->path,
				   reader->name));
}

struct error *annotation__list_source(struct annotation *annotation, struct source_files *sources,
				      const struct sampled_function *function)
{
	const struct symbol *symbol = function->symbol;
	const struct given_symbol *given = dso__given_symbol(symbol->dso, symbol->start);
	autovec int_vec sampled = sampled_lines(function);
	autofree char *root = NULL, *heading = NULL;
	const struct source_file *file;
	u32 index;

	if (!given || !given->file)
		return error__new("it has no source file");
	if (!sampled.len)
		return error__new("it has no samples of its own, and only those tell its lines");
	root = annotation->options->prefix ? NULL : source_root_of(given->file);
	index = source_files__find(sources, given->file, root, annotation->options,
				   annotation->hists->session->machine.options);
	file = &sources->files.items[index];
	heading = xasprintf("%s():  %s", symbol->name, file->path);
	annotation->is_source_only = true;
	annotation->code.symbol = symbol;
	annotation->code.label = keep_without_tabs(&annotation->storage, heading);
	add_lines(annotation, file, &sampled);
	note_doubts(annotation, file, (u32)vec_last(&sampled));
	return NULL;
}
