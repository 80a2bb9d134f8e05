#include "cmd/probe/scopes.h"

#include <dwarf.h>

#include "base/file.h"
#include "base/text.h"

#define DEEPEST_NESTING 512

bool code_unit__next(struct code_unit *unit, Dwarf *dwarf)
{
	Dwarf_Die split;
	u8 type;

	do {
		if (dwarf_get_units(dwarf, unit->handle, &unit->handle, NULL, &type,
				    &unit->with_lines, &split))
			return false;
	} while (type != DW_UT_compile && type != DW_UT_skeleton);
	unit->with_functions = type == DW_UT_skeleton && split.addr ? split : unit->with_lines;
	return true;
}

bool code_unit__find(struct code_unit *unit, Dwarf *dwarf, u64 address)
{
	*unit = (struct code_unit){ 0 };
	while (code_unit__next(unit, dwarf)) {
		if (dwarf_haspc(&unit->with_lines, address) > 0)
			return true;
	}
	return false;
}

bool die_is_function(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_subprogram || dwarf_tag(die) == DW_TAG_inlined_subroutine;
}

static bool is_block(Dwarf_Die *die)
{
	int tag = dwarf_tag(die);

	return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

static bool is_name_scope(Dwarf_Die *die)
{
	int tag = dwarf_tag(die);

	return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_class_type ||
	       tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

u64 die_number(Dwarf_Die *die, unsigned int name, u64 fallback)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) ? fallback :
										      value;
}

bool function_entry(Dwarf_Die *function, u64 *address)
{
	Dwarf_Addr base, start, end;

	/* The hot part is listed first, wherever the cold one lies. */
	if (dwarf_entrypc(function, &start) && dwarf_ranges(function, 0, &base, &start, &end) <= 0)
		return false;
	*address = start;
	/* The linker points discarded code at 0, 1 or the top. */
	return start > 1 && start < UINT64_MAX - 1;
}

bool scope_holds(Dwarf_Die *scope, u64 address)
{
	u64 entry;

	return dwarf_haspc(scope, address) > 0 ||
	       (die_is_function(scope) && function_entry(scope, &entry) && entry == address);
}

struct descent {
	u64 address;
	scope_chain *scopes;
	bool is_thorough; /* a lambda's code lies outside the function that defines it */
};

static void descend(const struct descent *descent, Dwarf_Die *parent, int depth)
{
	Dwarf_Die child;

	for (int end = depth > DEEPEST_NESTING || dwarf_child(parent, &child); !end;
	     end = dwarf_siblingof(&child, &child)) {
		bool is_code = die_is_function(&child) || is_block(&child);
		bool is_in_function = descent->scopes->len > 1;

		if (is_code && scope_holds(&child, descent->address)) {
			vec_push(descent->scopes, child);
			descend(descent, &child, depth + 1);
		} else if (dwarf_tag(&child) == DW_TAG_namespace || (is_code && is_in_function) ||
			   (descent->is_thorough && (is_code || is_name_scope(&child)))) {
			descend(descent, &child, depth + 1);
		}
		if (!is_in_function && descent->scopes->len > 1)
			break;
	}
}

void code_unit__scopes(struct code_unit *unit, u64 address, scope_chain *scopes)
{
	scopes->len = 0;
	vec_push(scopes, unit->with_functions);
	descend(&(struct descent){ address, scopes, false }, &unit->with_functions, 0);
	if (scopes->len == 1 && dwarf_haspc(&unit->with_lines, address) > 0)
		descend(&(struct descent){ address, scopes, true }, &unit->with_functions, 0);
}

static void walk(copy_visitor *visit, void *context, Dwarf_Die *parent, Dwarf_Die *caller,
		 int depth)
{
	Dwarf_Die child;
	u64 entry;

	for (int end = depth > DEEPEST_NESTING || dwarf_child(parent, &child); !end;
	     end = dwarf_siblingof(&child, &child)) {
		if (die_is_function(&child)) {
			bool is_inlined = dwarf_tag(&child) == DW_TAG_inlined_subroutine;
			bool is_live = is_inlined ? caller != NULL : function_entry(&child, &entry);

			if (is_live && function_entry(&child, &entry))
				visit(context, &child, is_inlined ? caller : NULL, entry);
			walk(visit, context, &child, is_live ? &child : NULL, depth + 1);
		} else if (is_block(&child) || is_name_scope(&child)) {
			walk(visit, context, &child, caller, depth + 1);
		}
	}
}

void for_each_function_copy(Dwarf *dwarf, copy_visitor *visit, void *context)
{
	for (struct code_unit unit = { 0 }; code_unit__next(&unit, dwarf);)
		walk(visit, context, &unit.with_functions, NULL, 0);
}

static const char *linkage_name(Dwarf_Die *function)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(
		dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute) ?:
			dwarf_attr_integrate(function, DW_AT_MIPS_linkage_name, &attribute));
}

const char *die_link_name(Dwarf_Die *die)
{
	return linkage_name(die) ?: dwarf_diename(die) ?: "";
}

const char *function_name(Dwarf_Die *function)
{
	const char *linked = die_link_name(function);
	bool is_mangled = str_starts_with(linked, "_Z") || str_starts_with(linked, "_R");

	return is_mangled ? linked : dwarf_diename(function) ?: linked;
}

/* GCC gives a C++ function with internal linkage only its last name. */
static void add_qualified_name(Dwarf_Die *function, struct strbuf *name)
{
	autofree Dwarf_Die *scopes = NULL;
	Dwarf_Die declaration = *function;
	Dwarf_Attribute link;

	for (int step = 0; step < 4; step++) {
		if (dwarf_attr(&declaration, DW_AT_abstract_origin, &link) ||
		    dwarf_attr(&declaration, DW_AT_specification, &link))
			dwarf_formref_die(&link, &declaration);
	}
	for (int i = dwarf_getscopes_die(&declaration, &scopes) - 1; i > 0; i--) {
		if (is_name_scope(&scopes[i]))
			strbuf__addf(name,
				     "%s::", dwarf_diename(&scopes[i]) ?: "(anonymous namespace)");
	}
	strbuf__add_str(name, dwarf_diename(function));
}

enum name_fit function_fit(Dwarf_Die *function, const struct name_pattern *pattern)
{
	const char *linked = linkage_name(function), *name = dwarf_diename(function);
	enum name_fit fit = linked ? name_pattern__fit(pattern, linked) : FIT_NONE;
	STRBUF(qualified);

	if (!name || (linked && (fit || str_starts_with(linked, "_Z"))))
		return fit;
	if (!strstr(pattern->text, "::") || !strstr(name, pattern->stem))
		return name_pattern__fit(pattern, name);
	add_qualified_name(function, &qualified);
	return name_pattern__fit(pattern, qualified.data);
}

/* Unlike dwarf_decl_file(), this takes file 0 for the valid number that DWARF 5 made it. */
const char *function_file(Dwarf_Die *function)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word number;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(function, DW_AT_decl_file, &attribute), &number) ||
	    !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL))
		return NULL;
	return dwarf_filesrc(files, number, NULL, NULL);
}

char *unit_whole_path(Dwarf_Die *unit, const char *path)
{
	Dwarf_Attribute attribute;
	const char *folder =
		dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));

	if (*path == '/' || !folder || *folder != '/')
		return xstrdup(path);
	return xasprintf("%s/%s", folder, path);
}

bool unit_file_fits(Dwarf_Die *unit, const char *path, const char *typed)
{
	autofree char *whole = NULL;

	if (!path || !str_equal(path_basename(path), path_basename(typed)))
		return false;
	whole = unit_whole_path(unit, path);
	return source_path_fits(whole, typed);
}

bool function_is_in_file(Dwarf_Die *function, const char *typed)
{
	Dwarf_Die unit;

	return dwarf_diecu(function, &unit, NULL, NULL) &&
	       unit_file_fits(&unit, function_file(function), typed);
}

u32 function_line(Dwarf_Die *function)
{
	return (u32)die_number(function, DW_AT_decl_line, 0);
}
