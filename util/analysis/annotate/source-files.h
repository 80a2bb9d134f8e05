/* The source files that debug information names, each found and read once. */
#pragma once

#include "base/intern.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "binary/disassembly/options.h"
#include "binary/symbol/dso.h"

struct source_file {
	const char *path;      /* where it was compiled */
	struct error *problem; /* why it has no lines, or NULL */
	u64 modified_at;
	struct strbuf text;
	str_vec lines; /* they point into the text */
};

struct source_files {
	struct intern_table paths;
	VEC(struct source_file) files; /* in step with paths */
};

/* Returns the file's index. @folder is where the compiler ran. It may be NULL. */
u32 source_files__find(struct source_files *sources, const char *path, const char *folder,
		       const struct annotate_options *options,
		       const struct symbol_options *symbols);
/* The folder below the working one in which build tools keep this relative path; or NULL. */
char *source_root_of(const char *path);
void source_files__free(struct source_files *sources);

/* Counted from 1. NULL if the file has no such line. */
static inline const char *source_file__indented_line(const struct source_file *file, u32 number)
{
	return number && number <= file->lines.len ? file->lines.items[number - 1] : NULL;
}

static inline const char *source_file__line(const struct source_file *file, u32 number)
{
	const char *line = source_file__indented_line(file, number);

	return line ? text_skip_space(line) : NULL;
}
