#include "cmd/probe/variables.h"

#include <dwarf.h>

#include "base/log.h"
#include "base/suggest.h"
#include "base/text.h"
#include "binary/symbol/elf-symbols.h"
#include "cmd/probe/scopes.h"
#include "cmd/probe/types.h"

/* The part of an expression that has been read so far. */
struct fetched_value {
	struct probe_image *image;
	const struct probe_site *site;
	bool in_user_memory;
	struct variable_location location;
	Dwarf_Die type;
	u64 first_bit, nr_bits; /* of a bit field */
	char *last_name;
};

static void value__free(struct fetched_value *value)
{
	strbuf__free(&value->location.base);
	free(value->last_name);
}

static char *operand(const struct fetched_value *value)
{
	const struct variable_location *location = &value->location;
	u64 offset = 0;

	if (location->kind == IN_OPERAND)
		return xstrdup(strbuf__str(&location->base));
	if (location->kind == BEHIND_OPERAND)
		return xasprintf("%c%s%lld(%s)", location->offset < 0 ? '-' : '+',
				 value->in_user_memory ? "u" : "", llabs(location->offset),
				 strbuf__str(&location->base));
	if (value->image->kind == PROBE_KERNEL)
		return xasprintf("@%s%+lld", value->image->text_symbol,
				 (s64)((u64)location->offset - value->image->text_start));
	/* The kernel counts from where the file would start if it were mapped like the probe. */
	probe_image__file_offset(value->image, value->site->address, &offset);
	return xasprintf("@+%#llx", (u64)location->offset - (value->site->address - offset));
}

static struct error *follow_pointer(struct fetched_value *value, bool is_last)
{
	autofree char *pointer = NULL;

	if (!type_is_pointer(&value->type))
		return error__new("'%s' is not a pointer", value->last_name);
	/* The kernel would read eight bytes for it. */
	if (value->location.kind != IN_OPERAND && type_size(&value->type) < sizeof(void *))
		return error__new("pointers in the memory of a 32-bit program cannot be followed");
	pointer = operand(value);
	strbuf__clear(&value->location.base);
	strbuf__add_str(&value->location.base, pointer);
	value->location.kind = BEHIND_OPERAND;
	value->location.offset = 0;
	if (!type_of(&value->type, &value->type) && !is_last)
		return error__new("'%s' points to void", value->last_name);
	return NULL;
}

static struct error *advance(struct fetched_value *value, s64 bytes)
{
	if (bytes && value->location.kind == IN_OPERAND)
		return error__new("'%s' is in a register, and only its start can be read",
				  value->last_name);
	value->location.offset = (s64)((u64)value->location.offset + (u64)bytes);
	return NULL;
}

static struct error *take_member(struct fetched_value *value, const char **rest)
{
	autofree char *name = xstrndup(*rest, identifier_length(*rest));
	Dwarf_Die member;
	u64 bits = 0, unit;

	*rest += strlen(name);
	if (dwarf_tag(&value->type) == DW_TAG_pointer_type)
		return error__new("'%s' is a pointer, so it takes '->'", value->last_name);
	if (type_is_pointer(&value->type))
		TRY(follow_pointer(value, false));
	if (!type_is_record(&value->type) ||
	    !type_find_member(&value->type, name, &member, &bits) ||
	    !type_of(&member, &value->type))
		return error__new("'%s' has no member '%s'", value->last_name, name);
	value->nr_bits = die_number(&member, DW_AT_bit_size, 0);
	unit = value->nr_bits ? 8 * MAX(type_size(&value->type), 1) : 8;
	value->first_bit = bits % unit;
	if (value->first_bit + value->nr_bits > unit)
		return error__new("the bit field '%s' straddles two words", name);
	TRY(advance(value, (s64)((bits - value->first_bit) / 8)));
	free(value->last_name);
	value->last_name = steal(name);
	return NULL;
}

static struct error *take_element(struct fetched_value *value, const char **rest)
{
	char *end;
	s64 index = strtoll(*rest, &end, 0);
	Dwarf_Die dimension;

	if (end == *rest || *end != ']')
		return error__new("an index must be a number");
	*rest = end + 1;
	if (dwarf_tag(&value->type) != DW_TAG_array_type)
		TRY(follow_pointer(value, false));
	else if (!dwarf_child(&value->type, &dimension) && !dwarf_siblingof(&dimension, &dimension))
		return error__new("arrays of several dimensions are not supported");
	else if (!type_of(&value->type, &value->type))
		return error__new("the type of the elements is unknown");
	if (!type_size(&value->type))
		return error__new("the size of the elements is unknown");
	return advance(value, (s64)((u64)index * type_size(&value->type)));
}

static struct error *take_steps(struct fetched_value *value, const char *rest)
{
	while (*rest) {
		bool is_arrow = str_starts_with(rest, "->");
		char mark = *rest;

		rest += 1 + is_arrow;
		if (is_arrow)
			TRY(follow_pointer(value, false));
		if (is_arrow || mark == '.')
			TRY(take_member(value, &rest));
		else if (mark == '[')
			TRY(take_element(value, &rest));
		else
			return error__new("only '.', '->' and '[NUMBER]' can follow a variable");
	}
	return NULL;
}

static struct error *choose_type(struct fetched_value *value, const char *asked,
				 struct strbuf *type)
{
	bool is_array = dwarf_tag(&value->type) == DW_TAG_array_type;
	u64 bits = 8 * type_size(&value->type);

	if (asked && (str_equal(asked, "string") || str_equal(asked, "ustring"))) {
		if (!is_array)
			TRY(follow_pointer(value, true));
	} else if (!asked || !asked[1]) {
		if (is_array || type_is_record(&value->type) || !bits || bits > 64)
			return error__remedy(error__new("it is not a number or a pointer"),
					     "name a member or an element, or add a :TYPE");
		if (value->nr_bits)
			strbuf__addf(type, "b%llu@%llu/%llu", value->nr_bits, value->first_bit,
				     bits);
		else
			strbuf__addf(type, "%c%llu",
				     asked			  ? *asked :
				     type_is_signed(&value->type) ? 's' :
								    'x',
				     bits);
		return NULL;
	}
	strbuf__add_str(type, asked);
	return NULL;
}

/* A program that refers to a library's variable gets a copy, and the library then uses that. */
static bool may_be_copied(const struct probe_image *image, u64 address)
{
	const struct elf_file *file = image->dso->binary;
	struct elf_symbol_section exported;
	GElf_Sym symbol;

	if (!strstr(file->path, ".so") || !elf_symbol_section__open(&exported, file, file->dynsym))
		return false;
	for (size_t i = 1; elf_symbol_section__get(&exported, i, &symbol); i++) {
		if (symbol.st_value == address)
			return true;
	}
	return false;
}

static struct error *fetch_one(struct probe_image *image, const struct probe_site *site,
			       Dwarf_Die *variable, const struct probe_argument *argument,
			       fetch_list *fetches, struct arena *arena)
{
	__cleanup(value__free) struct fetched_value value = { .image = image, .site = site };
	const char *steps = argument->value + strlen(dwarf_diename(variable));
	autofree char *text = NULL, *name = NULL;
	const char *suffix;
	STRBUF(type);

	value.last_name = xstrdup(dwarf_diename(variable));
	TRY(site__locate(image, site, variable, &value.location));
	if (!type_of(variable, &value.type))
		return error__new("its type is unknown");
	if (value.location.kind == AT_ADDRESS && may_be_copied(image, (u64)value.location.offset))
		log_warning("'%s' is exported, so its value is wrong in a program that has its own "
			    "copy",
			    value.last_name);
	TRY(take_steps(&value, steps));
	TRY(choose_type(&value, argument->type, &type));
	value.in_user_memory = argument->in_user_memory;
	text = operand(&value);
	/* As upstream has it, "path:string" is the field "path_string", but "p->path:string"
	 * "path". */
	suffix = argument->type && !*steps ? argument->type : "";
	name = xasprintf("%s%s%.*s", value.last_name, *suffix ? "_" : "",
			 (int)identifier_length(suffix), suffix);
	vec_push(fetches, { argument->name ?: arena__strdup(arena, name),
			    arena__strdup(arena, text), arena__strdup(arena, type.data) });
	return NULL;
}

static void fetch_all(struct probe_image *image, const struct probe_site *site,
		      enum variable_scope scope, fetch_list *fetches, struct arena *arena)
{
	autovec variable_list variables = { 0 };

	site__list_variables(image, site, scope, &variables);
	vec_for_each(variable, &variables) {
		struct probe_argument argument = { .value = dwarf_diename(variable) };
		struct error *error = fetch_one(image, site, variable, &argument, fetches, arena);

		if (error)
			log_warning("'%s' is left out: %s", argument.value, error->message);
		error__free(error);
	}
}

struct error *fetch_variable(struct probe_image *image, const struct probe_site *site,
			     const struct probe_argument *argument, fetch_list *fetches,
			     struct arena *arena)
{
	autofree char *name = xstrndup(argument->value, identifier_length(argument->value));
	struct suggestion nearest = { .typed = name };
	autovec variable_list variables = { 0 };

	if (argument->value[0] == '$') {
		if (argument->name || argument->type)
			return error__new("%s takes no name or type", argument->value);
		fetch_all(image, site, str_equal(argument->value, "$params") ? PARAMETERS : LOCALS,
			  fetches, arena);
		return NULL;
	}
	site__list_variables(image, site, GLOBALS, &variables);
	vec_for_each(variable, &variables) {
		if (str_equal(dwarf_diename(variable), name))
			return error__context(
				fetch_one(image, site, variable, argument, fetches, arena),
				"cannot read '%s'", argument->value);
		suggestion__offer(&nearest, dwarf_diename(variable));
	}
	return suggestion__error(&nearest, "variable", "-V lists those that can be read");
}
