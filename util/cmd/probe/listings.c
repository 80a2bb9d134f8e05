#include "cmd/probe/listings.h"

#include "base/number.h"
#include "base/text.h"
#include "binary/symbol/demangle.h"
#include "cmd/probe/filter.h"
#include "cmd/probe/lines.h"
#include "cmd/probe/locations.h"
#include "cmd/probe/types.h"

#define LONGEST_SHOWN_PATH 32

static void add_line(struct strbuf *out, const char *indent, const char *text)
{
	strbuf__add_str(out, indent);
	text_add_printable(out, text, strlen(text));
	strbuf__add_char(out, '\n');
}

static const char *last_folders(const char *path)
{
	size_t length = strlen(path);
	const char *slash = length > LONGEST_SHOWN_PATH ?
				    strchr(path + length - LONGEST_SHOWN_PATH, '/') :
				    NULL;

	return slash ? slash + 1 : path;
}

/* As "f:2@a.c" where a line starts, and else as "f+4@a.c". Returns false if nothing is there. */
static bool describe_address(struct probe_image *image, u64 address, bool is_return,
			     struct strbuf *out)
{
	const struct image_function *symbol = probe_image__function_at(image, address);
	Dwarf *dwarf = symbol ? probe_image__dwarf(image) : NULL;
	autovec scope_chain scopes = { 0 };
	Dwarf_Die *function = NULL;
	const char *file = NULL;
	struct code_unit unit;
	u32 line = 0;
	u64 entry;

	if (!symbol)
		return false;
	if (dwarf && code_unit__find(&unit, dwarf, address))
		code_unit__scopes(&unit, address, &scopes);
	vec_for_each(scope, &scopes) {
		if (!die_is_function(scope))
			continue;
		file = file ?: function_file(scope);
		line = function_entry(scope, &entry) && entry == address ?
			       function_line(scope) :
			       line_starting_at(&unit, scope, address);
		if (function_line(scope) && line >= function_line(scope)) {
			function = scope;
			file = function_file(scope);
			break;
		}
	}
	demangle_name(function ? function_name(function) : symbol->name, false, out);
	if (function && line > function_line(function))
		strbuf__addf(out, ":%u", line - function_line(function));
	else if (!function && address > symbol->address)
		strbuf__addf(out, "+%llu", address - symbol->address);
	strbuf__addf(out, "%s%s%s", is_return ? "%return" : "", file ? "@" : "",
		     file ? last_folders(file) : "");
	return true;
}

struct lister {
	const struct image_options *options;
	struct probe_image *kernel, *program; /* the last that was needed */
};

static void describe_uprobe(struct lister *lister, const struct probe_line *line,
			    struct strbuf *out)
{
	const char *colon = strrchr(line->place, ':') ?: line->place;
	autofree char *path = xstrndup(line->place, (size_t)(colon - line->place));
	struct probe_image *image = lister->program;
	u64 offset = 0, address;

	scan_hex(colon + 1, &offset);
	if (image && (!image->path || !str_equal(image->path, path)))
		probe_image__free(steal(lister->program));
	/* Such a path meant something only to the process that gave it. */
	if (!lister->program && *path == '/' && !str_starts_with(path, "/proc/self/"))
		error__free(probe_image__open_program(&lister->program, path));
	image = lister->program;
	if (!image || !image->functions.len ||
	    !elf_file__address_of(image->dso->binary, offset, &address) ||
	    !describe_address(image, address, line->is_return, out))
		strbuf__addf(out, "%#llx%s", offset, line->is_return ? "%return" : "");
	strbuf__addf(out, " in %s", path);
}

static void describe_kprobe(struct lister *lister, const struct probe_line *line,
			    struct strbuf *out)
{
	const char *from_start =
		str_after(line->place, "_text+") ?: str_after(line->place, "_stext+");
	const char *colon = strchr(line->place, ':');
	u64 offset;

	if (from_start && parse_u64(from_start, &offset)) {
		if (!lister->kernel)
			error__warn(
				probe_image__open_kernel(&lister->kernel, NULL, lister->options));
		if (str_starts_with(line->place, lister->kernel->text_symbol ?: "_text") &&
		    describe_address(lister->kernel, lister->kernel->text_start + offset,
				     line->is_return, out))
			return;
	}
	strbuf__addf(out, "%s%s", colon ? colon + 1 : line->place,
		     line->is_return ? "%return" : "");
	if (colon)
		strbuf__addf(out, " in %.*s", (int)(colon - line->place), line->place);
}

static void list_probe(struct lister *lister, const struct probe_line *line, struct strbuf *out)
{
	__cleanup(str_vec__free) str_vec arguments = { 0 };
	autofree char *row = NULL;
	STRBUF(summary);

	strbuf__add_str(&summary, "on ");
	(line->kind == PROBE_USER ? describe_uprobe : describe_kprobe)(lister, line, &summary);
	text_split(line->arguments, " ", &arguments);
	vec_for_each(argument, &arguments)
		strbuf__addf(&summary, "%s %.*s", argument == arguments.items ? " with" : "",
			     (int)strcspn(*argument, "="), *argument);
	row = probe_line__row(line, summary.data);
	add_line(out, "", row);
}

struct error *list_probes(struct probe_registry *registry, const char *filter,
			  const struct image_options *options, struct strbuf *out)
{
	struct lister lister = { .options = options };

	TRY(probe_registry__read(registry));
	vec_for_each(line, &registry->lines) {
		if (probe_line__passes(line, filter))
			list_probe(&lister, line, out);
	}
	probe_image__free(lister.kernel);
	probe_image__free(lister.program);
	return NULL;
}

static int compare_texts(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

void list_functions(const struct probe_image *image, const char *filter, bool demangle,
		    struct strbuf *out)
{
	__cleanup(str_vec__free) str_vec names = { 0 };

	vec_for_each(function, &image->functions) {
		STRBUF(name);

		if (demangle)
			demangle_name(function->name, false, &name);
		else
			strbuf__add_str(&name, function->name);
		if (function->is_old_version && function->version)
			strbuf__addf(&name, "@%s", function->version);
		if (name_filter__passes(filter, strbuf__str(&name), NULL))
			vec_push(&names, strbuf__detach(&name));
	}
	vec_sort(&names, compare_texts);
	vec_for_each(name, &names) {
		if (name == names.items || !str_equal(name[-1], *name))
			add_line(out, "", *name);
	}
}

struct error *list_definitions(const struct probe_plan *plan, struct strbuf *out)
{
	vec_for_each(probe, &plan->probes) {
		autofree char *command = probe_line__command(&probe->line);

		if (probe->image->path && !kernel_can_parse_path(probe->image->path))
			return error__remedy(error__new("a definition cannot hold the path '%s'",
							probe->image->path),
					     "-a can add the probe all the same");
		strbuf__addf(out, "%s\n", command);
	}
	return NULL;
}

static void list_site_variables(struct probe_image *image, const struct probe_site *site,
				enum variable_scope scope, const char *filter, struct strbuf *out)
{
	__cleanup(str_vec__free) str_vec rows = { 0 };
	autovec variable_list variables = { 0 };

	site__list_variables(image, site, scope, &variables);
	vec_for_each(variable, &variables) {
		const char *name = dwarf_diename(variable);
		struct variable_location location = { 0 };
		struct error *error = site__locate(image, site, variable, &location);
		STRBUF(type);
		STRBUF(row);

		if (!error && name_filter__passes(filter, name, NULL)) {
			type_add_name(variable, &type);
			text_add_printable(&row, type.data, type.len);
			add_line(&row, "\t", name);
			vec_push(&rows, strbuf__detach(&row));
		}
		error__free(error);
		strbuf__free(&location.base);
	}
	vec_sort(&rows, compare_texts);
	vec_for_each(row, &rows)
		strbuf__addf(out, "\t\t%s", *row);
	if (!rows.len)
		strbuf__add_str(out, "\t\t(No matched variables)\n");
}

struct error *list_variables(struct probe_image *image, const struct probe_spec *spec,
			     const struct site_options *options, const char *filter,
			     bool with_globals, struct strbuf *out)
{
	autovec site_list sites = { 0 };

	if (spec->nr_arguments || spec->is_return)
		return error__new("-V takes a place alone, without arguments or %%return");
	if (!probe_image__dwarf(image))
		return probe_image__no_dwarf(image, "variables");
	TRY(error__context(probe_sites__find(image, spec, options, &sites), "cannot probe '%s'",
			   spec->place));
	add_line(out,
		 spec->function || spec->is_address ? "Available variables at " :
						      "Available variables at @",
		 spec->place);
	vec_for_each(site, &sites) {
		const struct image_function *around =
			probe_image__function_at(image, site->address);
		STRBUF(heading);

		demangle_name(around ? around->name : "?", false, &heading);
		strbuf__addf(&heading, "+%llu>", site->address - (around ? around->address : 0));
		add_line(out, "\t@<", heading.data);
		list_site_variables(image, site, with_globals ? GLOBALS : LOCALS, filter, out);
	}
	return NULL;
}
