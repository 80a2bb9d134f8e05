#include "cmd/probe/locations.h"

#include <dwarf.h>

#include "base/log.h"
#include "base/text.h"
#include "cmd/probe/lines.h"

/* Leaves out the functions that are inlined at the site, which it comes before. */
static void find_scopes(struct probe_image *image, const struct probe_site *site,
			scope_chain *scopes)
{
	struct code_unit unit;
	bool is_inside = false;

	if (!code_unit__find(&unit, probe_image__dwarf(image), site->address))
		return;
	code_unit__scopes(&unit, site->address, scopes);
	vec_for_each(scope, scopes) {
		if (is_inside && die_is_function(scope))
			scopes->len = (size_t)(scope - scopes->items);
		else if (site->copy.addr ? scope->addr == site->copy.addr :
					   site->function && die_is_function(scope))
			is_inside = true;
	}
}

static void add_variables(Dwarf_Die *scope, bool only_parameters, variable_list *variables)
{
	size_t first = variables->len;
	Dwarf_Die child;

	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);
		bool is_new = true;

		if ((tag != DW_TAG_formal_parameter &&
		     (only_parameters || tag != DW_TAG_variable)) ||
		    !dwarf_diename(&child))
			continue;
		vec_for_each(known, variables) {
			if (!str_equal(dwarf_diename(known), dwarf_diename(&child)))
				continue;
			/* A definition follows its declaration. */
			if (known >= variables->items + first &&
			    dwarf_hasattr(&child, DW_AT_location))
				*known = child;
			is_new = false;
		}
		if (is_new)
			vec_push(variables, child);
	}
}

void site__list_variables(struct probe_image *image, const struct probe_site *site,
			  enum variable_scope scope, variable_list *variables)
{
	autovec scope_chain scopes = { 0 };
	Dwarf_Attribute attribute;
	Dwarf_Die origin, unit;

	find_scopes(image, site, &scopes);
	for (size_t i = scopes.len; i-- > 1;) {
		add_variables(&scopes.items[i], scope == PARAMETERS, variables);
		if (!die_is_function(&scopes.items[i]))
			continue;
		/* A copy leaves its static variables to the original, and under LTO its globals. */
		if (dwarf_formref_die(
			    dwarf_attr(&scopes.items[i], DW_AT_abstract_origin, &attribute),
			    &origin))
			add_variables(&origin, scope == PARAMETERS, variables);
		break;
	}
	if (scope == GLOBALS && scopes.len) {
		unit = scopes.items[0];
		add_variables(&unit, false, variables);
	}
}

static bool find_expression(Dwarf_Die *die, unsigned int name, u64 address, Dwarf_Op **ops,
			    size_t *count)
{
	Dwarf_Attribute attribute;

	return dwarf_getlocation_addr(dwarf_attr_integrate(die, name, &attribute), address, ops,
				      count, 1) > 0 &&
	       *count;
}

/* Whether it is said to be in a slot of the function's own frame even before there is one. */
static bool is_in_own_frame(Dwarf_Die *function, Dwarf_Die *parameter, u64 entry)
{
	Dwarf_Op *ops, *base;
	size_t count;

	if (!find_expression(parameter, DW_AT_location, entry, &ops, &count) ||
	    ops->atom != DW_OP_fbreg ||
	    !find_expression(function, DW_AT_frame_base, entry, &base, &count))
		return false;
	return base->atom != DW_OP_call_frame_cfa || (s64)ops->number < 0;
}

void site__skip_prologue(struct probe_image *image, struct probe_site *site)
{
	autovec variable_list parameters = { 0 };
	autovec scope_chain scopes = { 0 };
	struct code_unit unit;
	u64 entry;

	find_scopes(image, site, &scopes);
	if (scopes.len < 2 || !function_entry(&scopes.items[1], &entry) || entry != site->address ||
	    !code_unit__find(&unit, probe_image__dwarf(image), entry))
		return;
	add_variables(&scopes.items[1], true, &parameters);
	vec_for_each(parameter, &parameters) {
		if (is_in_own_frame(&scopes.items[1], parameter, entry)) {
			site->address = end_of_prologue(&unit, &scopes.items[1], entry);
			log_debug("The probe on %s follows its prologue, at +%llu", site->function,
				  site->address - entry);
			return;
		}
	}
}

static struct error *out_of_reach(void)
{
	return error__remedy(error__new("a probe cannot compute its value there"),
			     "-V lists the variables that can be read");
}

static struct error *use_register(const struct probe_image *image, u64 number,
				  struct variable_location *location)
{
	const struct probe_rules *rules = probe_image__rules(image);
	const char *name = rules ? rules->register_by_number(number) : NULL;

	if (!rules)
		return error__new("perf does not know this processor's registers");
	if (!name)
		return error__new("it is in a register that probes cannot read");
	strbuf__addf(&location->base, "%%%s", name);
	return NULL;
}

static struct error *use_register_operation(const struct probe_image *image, const Dwarf_Op *op,
					    struct variable_location *location)
{
	if (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31)
		return use_register(image, op->atom - DW_OP_reg0, location);
	if (op->atom == DW_OP_regx)
		return use_register(image, op->number, location);
	location->kind = BEHIND_OPERAND;
	location->offset += (s64)(op->atom == DW_OP_bregx ? op->number2 : op->number);
	if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
		return use_register(image, op->atom - DW_OP_breg0, location);
	return op->atom == DW_OP_bregx ? use_register(image, op->number, location) : out_of_reach();
}

static struct error *use_frame_base(struct probe_image *image, const struct probe_site *site,
				    struct variable_location *location)
{
	autovec scope_chain scopes = { 0 };
	Dwarf_Op *ops;
	size_t count;

	find_scopes(image, site, &scopes);
	if (scopes.len < 2 ||
	    !find_expression(&scopes.items[1], DW_AT_frame_base, site->address, &ops, &count))
		return out_of_reach();
	if (ops->atom == DW_OP_call_frame_cfa) {
		struct eh_frame_row row;
		const struct unwind_rule *rule = probe_image__rule(image, site->address, &row);

		if (!rule || rule->cfa_expression.length)
			return out_of_reach();
		location->kind = BEHIND_OPERAND;
		location->offset += rule->cfa_offset;
		return use_register(image, rule->cfa_register, location);
	}
	location->kind = BEHIND_OPERAND;
	return count == 1 ? use_register_operation(image, ops, location) : out_of_reach();
}

static bool is_constant(const Dwarf_Op *op, s64 *value)
{
	bool is_literal = op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31;

	*value = is_literal ? op->atom - DW_OP_lit0 : (s64)op->number;
	return is_literal || (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts);
}

static struct error *use_address(Dwarf_Die *variable, Dwarf_Op *op,
				 struct variable_location *location)
{
	Dwarf_Attribute attribute, indexed;
	Dwarf_Addr address = op->number;

	if (op->atom != DW_OP_addr &&
	    (dwarf_getlocation_attr(dwarf_attr_integrate(variable, DW_AT_location, &attribute), op,
				    &indexed) ||
	     dwarf_formaddr(&indexed, &address)))
		return out_of_reach();
	location->kind = AT_ADDRESS;
	location->offset = (s64)address;
	return address ? NULL : error__new("the linker has dropped it");
}

static struct error *locate_without_expression(struct probe_image *image, Dwarf_Die *variable,
					       struct variable_location *location)
{
	const struct symtab_entry *symbol = NULL;
	Dwarf_Attribute attribute;
	Dwarf_Sword value;

	if (dwarf_attr_integrate(variable, DW_AT_const_value, &attribute)) {
		/* The fixed-size forms have no sign, and are to be zero-extended. */
		if (attribute.form == DW_FORM_sdata || attribute.form == DW_FORM_implicit_const ?
			    dwarf_formsdata(&attribute, &value) :
			    dwarf_formudata(&attribute, (Dwarf_Word *)&value))
			return out_of_reach();
		strbuf__addf(&location->base, "\\%lld", (s64)value);
		return NULL;
	}
	if (dwarf_hasattr(variable, DW_AT_declaration))
		symbol = symtab__find_name(&image->dso->symbols, die_link_name(variable));
	if (!symbol)
		return error__remedy(error__new("it is optimized out there"),
				     "-V lists the variables that can be read");
	location->kind = AT_ADDRESS;
	location->offset = (s64)symbol->start;
	return NULL;
}

struct error *site__locate(struct probe_image *image, const struct probe_site *site,
			   Dwarf_Die *variable, struct variable_location *location)
{
	bool is_computed;
	Dwarf_Op *ops;
	size_t count;
	s64 value;

	if (!find_expression(variable, DW_AT_location, site->address, &ops, &count))
		return locate_without_expression(image, variable, location);
	is_computed = count == 2 && ops[1].atom == DW_OP_stack_value;
	if (is_computed && is_constant(ops, &value)) {
		strbuf__addf(&location->base, "\\%lld", value);
		return NULL;
	}
	if (is_computed && ops->atom >= DW_OP_breg0 && ops->atom <= DW_OP_breg31 && !ops->number)
		return use_register(image, ops->atom - DW_OP_breg0, location);
	if (count != 1)
		return out_of_reach();
	if (ops->atom == DW_OP_addr || ops->atom == DW_OP_addrx ||
	    ops->atom == DW_OP_GNU_addr_index)
		return use_address(variable, ops, location);
	if (ops->atom != DW_OP_fbreg)
		return use_register_operation(image, ops, location);
	location->offset = (s64)ops->number;
	return use_frame_base(image, site, location);
}
