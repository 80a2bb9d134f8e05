#include "cmd/probe/source-listing.h"

#include <ctype.h>
#include <errno.h>

#include "base/file.h"
#include "base/text-file.h"
#include "base/text.h"
#include "cmd/probe/lines.h"
#include "cmd/probe/site-search.h"

#define LINES_AFTER_FUNCTION 3

struct line_range {
	u64 first, last; /* as typed; the last is UINT32_MAX if there is none */
};

/* Cuts the numbers off the text. */
static struct error *parse_range(char *text, struct line_range *range)
{
	char *colon = strrchr(text, ':'), *end;

	*range = (struct line_range){ 0, UINT32_MAX };
	if (!colon || !isdigit((u8)colon[1]))
		return NULL;
	*colon = '\0';
	range->first = strtoull(colon + 1, &end, 10);
	if (*end == '-' && isdigit((u8)end[1]))
		range->last = strtoull(end + 1, &end, 10);
	else if (*end == '+' && isdigit((u8)end[1]))
		range->last = range->first + strtoull(end + 1, &end, 10) - 1;
	if (*end || range->last < range->first || range->last > UINT32_MAX)
		return error__new("the lines must be FIRST, FIRST-LAST or FIRST+COUNT, in order");
	return NULL;
}

static struct error *find_function_lines(struct probe_image *image, struct probe_spec *spec,
					 struct code_lines *lines, u32 *base)
{
	autovec site_list sites = { 0 };
	const char *file = NULL;

	spec->has_line = true; /* line 0: the copies that have debug information */
	TRY(probe_sites__find(image, spec, &(struct site_options){ .most_sites = UINT32_MAX },
			      &sites));
	vec_for_each(site, &sites) {
		const char *own_file = function_file(&site->copy);

		if (!own_file || !function_line(&site->copy))
			return function_lacks_line();
		if (file && (*base != function_line(&site->copy) ||
			     !source_path_fits(own_file, path_basename(file))))
			return error__remedy(error__new("it is defined at both %s:%u and %s:%u",
							file, *base, own_file,
							function_line(&site->copy)),
					     "name one of those lines");
		file = own_file;
		*base = function_line(&site->copy);
		code_lines__add_function(lines, probe_image__dwarf(image), site);
	}
	return NULL;
}

/* Below @folder, each tail of the path is tried, the longest first. */
static struct error *read_source(const char *path, const char *folder, struct strbuf *text)
{
	struct stat status;
	autoclose int fd = -1;

	for (const char *tail = path; folder && tail; tail = strchr(tail + 1, '/')) {
		autofree char *moved = xasprintf("%s/%s", folder, tail);

		if (stat(moved, &status) == 0 && S_ISREG(status.st_mode))
			return text_read_file(moved, text);
	}
	fd = file_open_regular(path, &status);
	if (fd < 0)
		return error__remedy(error__system(errno, "cannot read %s", path),
				     "name the folder that holds it with -s");
	return text_read_file(path, text);
}

static void add_source_line(struct strbuf *out, const char *line)
{
	while (*line) {
		size_t length = strcspn(line, "\t");

		text_add_printable(out, line, length);
		line += length;
		if (*line)
			strbuf__add_char(out, *line++);
	}
	strbuf__add_char(out, '\n');
}

static struct error *print_lines(char *text, const struct code_lines *lines, u32 base,
				 struct line_range range, struct strbuf *out)
{
	size_t before = out->len;
	const char *line;

	for (u64 number = 1; text && *text && number <= base + range.last; number++) {
		line = strsep(&text, "\n");
		if (number < base + range.first)
			continue;
		if (int_vec__contains(&lines->numbers, (int)number))
			strbuf__addf(out, "%7llu  ", number - base);
		else
			strbuf__fill(out, ' ', 9);
		add_source_line(out, line);
	}
	return out->len > before ? NULL : error__new("it has no such line");
}

struct error *list_source(struct probe_image *image, const char *typed, const char *source_folder,
			  struct strbuf *out)
{
	__cleanup(arena__free) struct arena arena = { 0 };
	char *name = text_trim(arena__strdup(&arena, typed));
	__cleanup(code_lines__free) struct code_lines lines = { 0 };
	struct probe_spec spec;
	struct line_range range;
	STRBUF(heading);
	STRBUF(text);
	u32 base = 0;

	TRY(parse_range(name, &range));
	TRY(probe_spec__parse(&spec, name, &arena));
	if (!spec.function || spec.event || spec.offset || spec.is_return || spec.nr_arguments)
		return error__new("name a function or a file");
	if (!probe_image__dwarf(image))
		return probe_image__no_dwarf(image, "source files and lines");
	if (!spec.file && strpbrk(spec.function, "./"))
		code_lines__add_file(&lines, probe_image__dwarf(image), spec.function);
	else
		TRY(find_function_lines(image, &spec, &lines, &base));
	if (!lines.path)
		return error__new("%s has no code from there", image->label);
	int_vec__normalize(&lines.numbers);
	if (base && range.last == UINT32_MAX)
		range.last = (u32)vec_last(&lines.numbers) - base + LINES_AFTER_FUNCTION;
	TRY(read_source(lines.path, source_folder, &text));
	strbuf__addf(&heading, "<%s%s%s:%llu>", base ? spec.function : "", base ? "@" : "",
		     lines.path, range.first);
	add_source_line(out, heading.data);
	return print_lines(text.data, &lines, base, range, out);
}
