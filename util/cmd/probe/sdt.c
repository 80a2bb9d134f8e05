#include "cmd/probe/sdt.h"

#include <fnmatch.h>

#include "base/suggest.h"
#include "base/text.h"
#include "binary/symbol/elf-symbols.h"
#include "cmd/probe/filter.h"

bool sdt_note__is_meant(const struct sdt_note *note, const struct probe_spec *spec)
{
	return !fnmatch(spec->sdt_provider, note->provider, 0) &&
	       !fnmatch(spec->sdt_name, note->name, 0);
}

static bool has_meant_note(const struct sdt_binary *binary, const struct probe_spec *spec)
{
	vec_for_each(note, &binary->notes) {
		if (sdt_note__is_meant(note, spec))
			return true;
	}
	return false;
}

struct error *sdt_find_binary(const struct probe_spec *spec, char **path)
{
	__cleanup(sdt_binaries__free) sdt_binaries binaries = { 0 };
	const char *found = NULL;

	TRY(sdt_binaries__add_cached(&binaries));
	vec_for_each(binary, &binaries) {
		if (!has_meant_note(binary, spec))
			continue;
		if (found)
			return error__remedy(
				error__new("both %s and %s have it", found, binary->file->path),
				"choose one with -x");
		found = binary->file->path;
	}
	if (!found)
		return error__remedy(error__new("no binary in the build-id cache has it"),
				     "name the program or library with -x");
	*path = xstrdup(found);
	return NULL;
}

struct error *sdt_no_such_note(const sdt_notes *notes, const struct probe_spec *spec,
			       const char *path)
{
	struct suggestion nearest = { .typed = spec->sdt_name };

	if (!notes->len)
		return error__new("%s has no SDT events", path);
	vec_for_each(note, notes) {
		if (!str_equal(note->name, spec->sdt_name))
			suggestion__offer(&nearest, note->name);
	}
	return suggestion__error(&nearest, "SDT event", "'perf probe --cache -l' lists them");
}

/* "-4@" is a signed int and "8f@" a double, whose bits are shown. The oldest notes have no sizes.
 */
static const char *scan_type(const char **text, u32 word_size)
{
	static const char *const types[][3] = { [1] = { "u8", "s8", "x8" },
						[2] = { "u16", "s16", "x16" },
						[4] = { "u32", "s32", "x32" },
						[8] = { "u64", "s64", "x64" } };
	bool is_signed = **text == '-';
	char *end;
	u64 size = strtoull(*text + is_signed, &end, 10);
	bool is_float = *end == 'f';

	if (end[is_float] != '@')
		return types[word_size][0];
	*text = end + is_float + 1;
	return size < ARRAY_SIZE(types) ? types[size][is_float ? 2 : is_signed] : NULL;
}

/* A blank after a comma is part of the word, as in "[sp, 12]". */
static size_t word_length(const char *text)
{
	size_t length = 0;

	while (text[length] && (!is_blank(text[length]) || text[length - 1] == ','))
		length++;
	return length;
}

void sdt_arguments__parse(sdt_arguments *arguments, const char *text,
			  const struct probe_rules *rules, struct arena *arena)
{
	for (; *(text = text_skip_space(text)); text += word_length(text)) {
		struct sdt_argument argument = { .text = arena__copy(arena, text,
								     word_length(text)) };
		const char *operand = argument.text;

		argument.type = rules ? scan_type(&operand, rules->kernel->word_size) : NULL;
		if (argument.type && !rules->parse_operand(operand, &argument.operand))
			argument.type = NULL;
		vec_push(arguments, argument);
	}
}

/*
 * Where the compiler knows an argument, it is an int whatever it is elsewhere. The places of one
 * event must agree in their types, so a constant takes that of another place.
 */
static void type_constants(sdt_arguments *arguments, const struct sdt_note *note,
			   const sdt_notes *all, const struct probe_rules *rules,
			   struct arena *arena)
{
	vec_for_each(other, all) {
		autovec sdt_arguments others = { 0 };

		if (str_equal(other->name, note->name) &&
		    str_equal(other->provider, note->provider))
			sdt_arguments__parse(&others, other->arguments, rules, arena);
		for (size_t i = 0; i < MIN(others.len, arguments->len); i++) {
			struct sdt_argument *own = &arguments->items[i];

			if (own->type && own->operand.kind == OPERAND_CONSTANT &&
			    others.items[i].type &&
			    others.items[i].operand.kind != OPERAND_CONSTANT)
				own->type = others.items[i].type;
		}
	}
}

/* Returns false unless all the symbols of that name agree. */
static bool find_variable(const struct dso *dso, const struct operand *operand, u64 *address)
{
	const struct elf_file *files[] = { dso->binary, dso->debug };
	autofree char *name = xstrndup(operand->symbol, operand->symbol_length);
	autovec symtab symbols = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(files) && files[i]; i++) {
		elf_symbols__add(files[i], files[i]->symtab, &symbols);
		elf_symbols__add(files[i], files[i]->dynsym, &symbols);
	}
	*address = 0;
	vec_for_each(symbol, &symbols) {
		if (!str_equal(symbol->name, name))
			continue;
		if (*address && *address != symbol->start)
			return false;
		*address = symbol->start;
	}
	return *address;
}

/* In the kernel's syntax, to be freed; or NULL. */
static char *locate(const struct probe_image *image, const struct sdt_note *note,
		    const struct sdt_argument *argument)
{
	const struct operand *operand = &argument->operand;
	u64 address, offset;

	if (!argument->type)
		return NULL;
	if (operand->kind == OPERAND_REGISTER)
		return xasprintf("%%%s", operand->base);
	if (operand->kind == OPERAND_CONSTANT)
		return xasprintf("\\%lld", operand->number);
	if (operand->kind == OPERAND_MEMORY)
		return xasprintf("%+lld(%%%s)", operand->number, operand->base);
	if (!find_variable(image->dso, operand, &address) ||
	    !probe_image__file_offset(image, note->address, &offset))
		return NULL;
	/* The kernel counts from where the file would begin if all of it lay as the probed code
	 * does. */
	return xasprintf("@+%#llx", address + (u64)operand->number - (note->address - offset));
}

static struct error *fetch_one(const struct probe_image *image, const struct sdt_note *note,
			       const struct sdt_argument *argument, struct fetch fetch,
			       fetch_list *fetches, struct arena *arena)
{
	autofree char *place = locate(image, note, argument);
	bool is_text = fetch.type && str_ends_with(fetch.type, "string");
	autofree char *value = place ? xasprintf(is_text ? "+0(%s)" : "%s", place) : NULL;

	if (!value)
		return error__new("%s of %s is in '%s', which a probe cannot read", fetch.value,
				  note->name, argument->text);
	vec_push(fetches, { fetch.name ?: fetch.value, arena__strdup(arena, value),
			    fetch.type ?: argument->type });
	return NULL;
}

struct error *fetch_sdt_arguments(const struct probe_image *image, const struct sdt_note *note,
				  const sdt_notes *all, const struct probe_argument *wanted,
				  fetch_list *fetches, struct arena *arena)
{
	autovec sdt_arguments arguments = { 0 };

	sdt_arguments__parse(&arguments, note->arguments, probe_image__rules(image), arena);
	type_constants(&arguments, note, all, probe_image__rules(image), arena);
	for (size_t i = 0; i < arguments.len; i++) {
		autofree char *name = xasprintf("arg%zu", i + 1);

		if (!wanted)
			error__warn(fetch_one(image, note, &arguments.items[i],
					      (struct fetch){ .value = arena__strdup(arena, name) },
					      fetches, arena));
		else if (str_equal(wanted->value, name))
			return fetch_one(
				image, note, &arguments.items[i],
				(struct fetch){ wanted->name, wanted->value, wanted->type },
				fetches, arena);
	}
	if (!wanted)
		return NULL;
	return error__remedy(error__new("%s has no argument '%s'", note->name, wanted->value),
			     "it has %zu, numbered from arg1", arguments.len);
}

static void list_binary(const struct sdt_binary *binary, const char *filter, struct strbuf *out)
{
	__cleanup(str_vec__free) str_vec events = { 0 };
	autofree char *path = text_printable(binary->file->path);
	struct build_id id = elf_file__id(binary->file);
	size_t start = out->len;

	sdt_binary__list_events(binary, &events);
	vec_for_each(event, &events) {
		const char *name = strchr(*event, ':') + 1;

		if (!name_filter__passes(filter, name, *event))
			continue;
		if (out->len == start)
			strbuf__addf(out, "%s (%s):\n", path, build_id__text(&id).hex);
		strbuf__addf(out, "%s=%s\n", *event, name);
	}
}

struct error *list_sdt_events(const char *path, const char *filter, struct strbuf *out)
{
	__cleanup(sdt_binaries__free) sdt_binaries binaries = { 0 };

	if (path)
		sdt_binaries__add(&binaries, elf_file__open(path));
	else
		TRY(sdt_binaries__add_cached(&binaries));
	vec_for_each(binary, &binaries)
		list_binary(binary, filter, out);
	return NULL;
}
