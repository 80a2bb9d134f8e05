#include "cmd/script/trace-names.h"

#include <ctype.h>

#include "base/text.h"

static const char *first_field_in(const struct tep_print_arg *arg)
{
	if (arg && arg->type == TEP_PRINT_FIELD)
		return arg->field.name;
	if (arg && arg->type == TEP_PRINT_TYPE)
		return first_field_in(arg->typecast.item);
	if (arg && arg->type == TEP_PRINT_OP)
		return first_field_in(arg->op.left) ?: first_field_in(arg->op.right);
	return NULL;
}

/* @otherwise is the other side of a "?:", which formats use to name the lack of any flag. */
static void collect(const struct tep_print_arg *arg, const struct tep_print_arg *otherwise,
		    named_fields *fields)
{
	struct named_field found = { 0 };

	if (!arg)
		return;
	if (arg->type == TEP_PRINT_TYPE) {
		collect(arg->typecast.item, otherwise, fields);
	} else if (arg->type == TEP_PRINT_OP) {
		collect(arg->op.left, str_equal(arg->op.op ?: "", ":") ? arg->op.right : NULL,
			fields);
		collect(arg->op.right, NULL, fields);
	} else if (arg->type == TEP_PRINT_FLAGS) {
		found = (struct named_field){
			first_field_in(arg->flags.field), arg->flags.delim ?: "", arg->flags.flags,
			otherwise && otherwise->type == TEP_PRINT_ATOM ? otherwise->atom.atom : NULL
		};
	} else if (arg->type == TEP_PRINT_SYMBOL) {
		found.name = first_field_in(arg->symbol.field);
		found.values = arg->symbol.symbols;
	}
	if (found.name)
		vec_push(fields, found);
}

named_fields trace_format__named_fields(const struct tep_event *format)
{
	named_fields fields = { 0 };

	if ((u32)format->flags & TEP_EVENT_FL_FAILED)
		return fields;
	for (const struct tep_print_arg *arg = format->print_fmt.args; arg; arg = arg->next)
		collect(arg, NULL, &fields);
	return fields;
}

char *trace_format__handler_name(const struct tep_event *format)
{
	return xasprintf("%s__%s", format->system, format->name);
}

char *python_identifier(const char *name)
{
	char *identifier = xasprintf("%s%s", !*name || isdigit((u8)*name) ? "_" : "", name);

	for (char *c = identifier; *c; c++) {
		if ((u8)*c >= 0x80 || !isalnum((u8)*c))
			*c = '_';
	}
	return identifier;
}
