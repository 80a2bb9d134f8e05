/* Operands such as "w1", "-1", "[x0]" and "[sp, 12]". */
#include <ctype.h>

#include "arch/assembly.h"
#include "base/text.h"

#define STACK_POINTER 31

/* Returns its end, or NULL. */
static const char *scan_register(const char *text, struct operand *operand)
{
	const struct probe_rules *rules = assembly_arm64.probes;
	char *end;
	u64 number;

	if (str_starts_with(text, "sp")) {
		operand->base = rules->register_by_number(STACK_POINTER);
		return text + strlen("sp");
	}
	if ((*text != 'x' && *text != 'w') || !isdigit((u8)text[1]))
		return NULL;
	number = strtoull(text + 1, &end, 10);
	operand->base = rules->register_by_number(number);
	return number < STACK_POINTER ? end : NULL;
}

static const char *scan_constant(const char *text, struct operand *operand)
{
	const char *digits = text + (*text == '#');
	const char *end = operand_add_number(digits, &operand->number);

	return end == digits ? NULL : end;
}

bool arm64_parse_operand(const char *text, struct operand *operand)
{
	const char *end;

	*operand = (struct operand){ .kind = OPERAND_CONSTANT };
	if (str_is_among(text, "xzr wzr"))
		return true;
	if (*text == '[') {
		operand->kind = OPERAND_MEMORY;
		end = scan_register(text + 1, operand);
		if (end && *end == ',')
			end = scan_constant(text_skip_space(end + 1), operand);
		return end && str_equal(end, "]");
	}
	if (isalpha((u8)*text))
		operand->kind = OPERAND_REGISTER;
	end = (isalpha((u8)*text) ? scan_register : scan_constant)(text, operand);
	return end && !*end;
}
