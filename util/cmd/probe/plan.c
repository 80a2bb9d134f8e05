#include "cmd/probe/plan.h"

#include <ctype.h>

#include "base/file.h"
#include "base/text.h"
#include "binary/symbol/demangle.h"
#include "cmd/probe/instructions.h"
#include "cmd/probe/name-match.h"
#include "cmd/probe/sdt.h"

#define RETURN_SUFFIX "__return"
#define ROOM_FOR_NUMBER 4 /* as in "_127" */

struct planner {
	struct probe_plan *plan;
	struct probe_image *image;
	const struct probe_spec *spec;
};

/* Takes ownership of @text. */
static const char *keep(const struct planner *planner, char *text)
{
	autofree char *owned = text;

	return arena__strdup(&planner->plan->storage, owned);
}

bool kernel_can_parse_path(const char *path)
{
	/* It also takes 0xa0, a byte of some UTF-8 characters, for a space. */
	return !strpbrk(path, "# \t\n\v\f\r\xa0");
}

char *planned_probe__place(const struct planned_probe *probe, const char *path)
{
	return probe->semaphore_offset ? xasprintf("%s:%#llx(%#llx)", path, probe->file_offset,
						   probe->semaphore_offset) :
					 xasprintf("%s:%#llx", path, probe->file_offset);
}

static const char *default_group(const struct planner *planner)
{
	const char *name;

	if (planner->image->kind == PROBE_KERNEL)
		return "probe";
	name = path_basename(planner->image->path);
	return keep(planner, xasprintf("probe_%.*s",
				       (int)MIN(identifier_length(name),
						LONGEST_EVENT_NAME - strlen("probe_")),
				       name));
}

/* "ns::Box<int>::get" becomes "ns_Box_int_get", and "f.isra.0" becomes "f". */
static void add_identifier(struct strbuf *out, const char *name)
{
	for (const char *end = name + original_name_length(name); name < end;) {
		size_t length = identifier_length(name);

		if (length && (out->len || isdigit((u8)*name)))
			strbuf__add_char(out, '_');
		strbuf__add(out, name, length);
		name += MAX(length, 1);
	}
}

static const char *event_name(const struct planner *planner, const char *function)
{
	const struct probe_spec *spec = planner->spec;
	STRBUF(suffix);
	STRBUF(name);

	if (spec->is_return)
		strbuf__add_str(&suffix, RETURN_SUFFIX);
	if (spec->event)
		return keep(planner, xasprintf("%s%s", spec->event, strbuf__str(&suffix)));
	if (spec->function && spec->line)
		strbuf__addf(&suffix, "_L%u", spec->line);
	if (spec->is_address)
		strbuf__addf(&name, "abs_%llx", spec->offset);
	else
		add_identifier(&name, function);
	return keep(planner,
		    xasprintf("%.*s%s", (int)(LONGEST_EVENT_NAME - ROOM_FOR_NUMBER - suffix.len),
			      name.len ? name.data : "unnamed", strbuf__str(&suffix)));
}

static bool has_namesake(const struct probe_image *image, const struct image_function *symbol)
{
	vec_for_each(other, &image->functions) {
		if (other != symbol && str_equal(other->name, symbol->name))
			return true;
	}
	return false;
}

/* An offset in its text is right wherever the kernel lies, also for a name that is not unique. */
static struct error *kernel_place(const struct planner *planner, const struct probe_site *site,
				  struct strbuf *place)
{
	const struct probe_image *image = planner->image;
	const struct image_function *symbol = site->symbol;

	if (planner->spec->is_address) {
		strbuf__addf(place, "%#llx", site->address);
		return NULL;
	}
	if (image->dso || (!symbol->module && symbol->address && image->text_start))
		strbuf__addf(place, "%s+%llu", image->text_symbol,
			     site->address - image->text_start);
	else if (!has_namesake(image, symbol))
		strbuf__addf(place, "%s%s%s+%llu", symbol->module ?: "", symbol->module ? ":" : "",
			     symbol->name, planner->spec->offset);
	else if (symbol->address)
		strbuf__addf(place, "%#llx", site->address);
	else
		return error__remedy(
			error__new(
				"several functions have that name, and their addresses are hidden"),
			"run as root, with kernel.kptr_restrict below 2 and the module loaded");
	return NULL;
}

/* Checks the registers, which -n and -D would not have the kernel do, and respells "%rdi". */
static struct error *fetch_raw(const struct planner *planner, const struct probe_argument *argument,
			       fetch_list *fetches)
{
	const struct probe_rules *rules = probe_image__rules(planner->image);
	const char *value = argument->value;
	const char *percent = strchr(value, '"') ? NULL : strchr(value, '%');

	if (strstr(value, "$retval") && !planner->spec->is_return)
		return error__new("$retval needs %%return after the function");
	if (percent && rules) {
		autofree char *typed = xstrndup(percent + 1, identifier_length(percent + 1));
		const char *name = rules->register_by_name(typed);

		if (!name)
			return error__remedy(error__new("unknown register '%%%s'", typed), "%s",
					     rules->argument_advice);
		value = keep(planner, xasprintf("%.*s%s%s", (int)(percent + 1 - value), value, name,
						percent + 1 + strlen(typed)));
	}
	vec_push(fetches, { argument->name, value, argument->type });
	return NULL;
}

static struct error *fetch_arguments(const struct planner *planner, struct probe_site *site,
				     fetch_list *fetches)
{
	const struct probe_spec *spec = planner->spec;
	bool has_variables = false;

	for (size_t i = 0; i < spec->nr_arguments; i++)
		has_variables |= spec->arguments[i].is_variable;
	if (has_variables && spec->is_return)
		return error__remedy(error__new("variables are gone when a function returns"),
				     "use $retval, or probe the line of the return statement");
	if (has_variables && !probe_image__dwarf(planner->image))
		return probe_image__no_dwarf(planner->image, "variables");
	if (has_variables && !spec->is_address && !site->is_inlined)
		site__skip_prologue(planner->image, site);
	for (const struct probe_argument *argument = spec->arguments;
	     argument < spec->arguments + spec->nr_arguments; argument++)
		TRY(argument->is_variable ? fetch_variable(planner->image, site, argument, fetches,
							   &planner->plan->storage) :
					    fetch_raw(planner, argument, fetches));
	return NULL;
}

static void write_arguments(const struct planner *planner, const fetch_list *fetches,
			    struct planned_probe *probe, struct strbuf *summary)
{
	STRBUF(signature);
	STRBUF(text);

	vec_for_each(fetch, fetches) {
		strbuf__addf(&text, " %s%s%s%s%s", fetch->name ?: "", fetch->name ? "=" : "",
			     fetch->value, fetch->type ? ":" : "", fetch->type ?: "");
		strbuf__addf(&signature, " %s:%s", fetch->name ?: "", fetch->type ?: "");
	}
	for (size_t i = 0; i < planner->spec->nr_arguments; i++)
		strbuf__addf(summary, "%s %s", i ? "" : " with", planner->spec->arguments[i].typed);
	probe->line.arguments = keep(planner, strbuf__detach(&text));
	probe->signature = keep(planner, strbuf__detach(&signature));
}

static struct error *plan_site(const struct planner *planner, struct probe_site *site)
{
	const struct probe_spec *spec = planner->spec;
	const struct probe_image *image = planner->image;
	struct planned_probe probe = { .image = image,
				       .origin = planner->plan->nr_origins,
				       .typed = spec->place,
				       .is_optional = site->is_optional };
	autovec fetch_list fetches = { 0 };
	STRBUF(function);
	STRBUF(summary);
	STRBUF(place);

	demangle_name(site->function ?: "", false, &function);
	if (site->is_optional)
		probe.typed = keep(planner, xasprintf("%s%s", strbuf__str(&function),
						      spec->place + strcspn(spec->place, "%")));
	TRY(fetch_arguments(planner, site, &fetches));
	if (image->kind == PROBE_KERNEL) {
		TRY(kernel_place(planner, site, &place));
	} else {
		if (!probe_image__file_offset(image, site->address, &probe.file_offset))
			return error__new("it is not in the code of %s", image->label);
		TRY(check_hazards(image, site->address, spec->is_return));
		strbuf__add_str(&place, keep(planner, planned_probe__place(&probe, image->path)));
		probe.needs_trial = is_unusual_instruction(image, site->address);
	}
	probe.first_choice = event_name(planner, strbuf__str(&function));
	probe.line = (struct probe_line){ image->kind,
					  spec->is_return,
					  spec->group ?: default_group(planner),
					  probe.first_choice,
					  keep(planner, strbuf__detach(&place)),
					  "" };
	strbuf__addf(&summary, "on %s%s",
		     spec->function || spec->is_address || *spec->place == '@' ? "" : "@",
		     probe.typed);
	if (image->path || image->module)
		strbuf__addf(&summary, " in %s", image->label);
	write_arguments(planner, &fetches, &probe, &summary);
	probe.summary = keep(planner, strbuf__detach(&summary));
	vec_push(&planner->plan->probes, probe);
	return NULL;
}

static struct error *plan_note(const struct planner *planner, const struct sdt_note *note,
			       const sdt_notes *all)
{
	const struct probe_spec *spec = planner->spec;
	const struct probe_image *image = planner->image;
	struct arena *storage = &planner->plan->storage;
	struct planned_probe probe = { .image = image,
				       .origin = planner->plan->nr_origins,
				       .typed = spec->place,
				       .first_choice = spec->event ?: note->name };
	autovec fetch_list fetches = { 0 };
	STRBUF(summary);

	if (!probe_image__file_offset(image, note->address, &probe.file_offset))
		return error__new("%s is not in the code of %s", note->name, image->label);
	if (note->semaphore && !elf_file__offset_of(image->dso->binary, note->semaphore, false,
						    &probe.semaphore_offset))
		return error__new("the semaphore of %s is not in the file", note->name);
	if (!spec->nr_arguments)
		TRY(fetch_sdt_arguments(image, note, all, NULL, &fetches, storage));
	for (const struct probe_argument *argument = spec->arguments;
	     argument < spec->arguments + spec->nr_arguments; argument++)
		TRY(argument->is_variable ?
			    fetch_sdt_arguments(image, note, all, argument, &fetches, storage) :
			    fetch_raw(planner, argument, &fetches));
	probe.line = (struct probe_line){
		.kind = PROBE_USER,
		.group = spec->group ?:
				 keep(planner, xasprintf(SDT_GROUP_PREFIX "%s", note->provider)),
		.event = probe.first_choice,
		.place = keep(planner, planned_probe__place(&probe, image->path)),
	};
	strbuf__addf(&summary, "on %%%s in %s", note->name, image->label);
	write_arguments(planner, &fetches, &probe, &summary);
	probe.summary = keep(planner, strbuf__detach(&summary));
	vec_push(&planner->plan->probes, probe);
	return NULL;
}

static struct error *plan_notes(const struct planner *planner)
{
	size_t before = planner->plan->probes.len;
	autovec sdt_notes notes = { 0 };

	sdt_notes__read(&notes, planner->image->dso->binary);
	vec_for_each(note, &notes) {
		if (sdt_note__is_meant(note, planner->spec))
			TRY(plan_note(planner, note, &notes));
	}
	return planner->plan->probes.len > before ?
		       NULL :
		       sdt_no_such_note(&notes, planner->spec, planner->image->label);
}

struct error *probe_plan__add(struct probe_plan *plan, struct probe_image *image,
			      const struct probe_spec *spec, const struct site_options *options)
{
	autovec site_list sites = { 0 };
	size_t before = plan->probes.len;

	plan->nr_origins++;
	if (spec->sdt_name)
		return plan_notes(&(struct planner){ plan, image, spec });
	TRY(probe_sites__find(image, spec, options, &sites));
	vec_for_each(site, &sites) {
		struct error *error = plan_site(&(struct planner){ plan, image, spec }, site);

		if (error && site->is_optional)
			error__warn(error__context(error, "%s is left out", site->function));
		else if (error && sites.len > 1)
			return error__context(error, "in the copy at %#llx", site->address);
		else if (error)
			return error;
	}
	return plan->probes.len > before ? NULL : error__new("none of its places can take a probe");
}

void probe_plan__free(struct probe_plan *plan)
{
	vec_free(&plan->probes);
	arena__free(&plan->storage);
}
