/* Operands in AT&T syntax: "%r8d", "$-1", "-8(%rbp)", "16+table(%rip)". */
#include <ctype.h>

#include "arch/operand.h"
#include "base/text.h"

/* The kernel's name comes first. A probe takes a register's low bytes, so "ah" is not among them.
 */
static const struct {
	const char *name, *parts;
} registers[] = {
	{ "ax", "rax eax ax al" },	 { "bx", "rbx ebx bx bl" },
	{ "cx", "rcx ecx cx cl" },	 { "dx", "rdx edx dx dl" },
	{ "si", "rsi esi si sil" },	 { "di", "rdi edi di dil" },
	{ "bp", "rbp ebp bp bpl" },	 { "sp", "rsp esp sp spl" },
	{ "r8", "r8 r8d r8w r8b" },	 { "r9", "r9 r9d r9w r9b" },
	{ "r10", "r10 r10d r10w r10b" }, { "r11", "r11 r11d r11w r11b" },
	{ "r12", "r12 r12d r12w r12b" }, { "r13", "r13 r13d r13w r13b" },
	{ "r14", "r14 r14d r14w r14b" }, { "r15", "r15 r15d r15w r15b" },
};

static const char *find_register(const char *name, size_t length)
{
	autofree char *typed = xstrndup(name, length);

	for (size_t i = 0; i < ARRAY_SIZE(registers); i++) {
		if (str_is_among(typed, registers[i].parts))
			return registers[i].name;
	}
	return NULL;
}

/* A number, a symbol, or their sum in either order. */
static const char *scan_displacement(const char *text, struct operand *operand)
{
	const char *end = operand_add_number(text, &operand->number);
	const char *symbol = end + (end != text && *end == '+');
	size_t length = 0;

	if (end != text && symbol == end)
		return end;
	while (isalnum((u8)symbol[length]) || (symbol[length] && strchr("_.", symbol[length])))
		length++;
	if (!length)
		return end;
	operand->symbol = symbol;
	operand->symbol_length = length;
	return operand_add_number(symbol + length, &operand->number);
}

bool x86_parse_operand(const char *text, struct operand *operand)
{
	*operand = (struct operand){ .kind = OPERAND_REGISTER };
	if (*text == '%')
		return (operand->base = find_register(text + 1, strlen(text + 1)));
	if (*text == '$') {
		operand->kind = OPERAND_CONSTANT;
		return text[1] && !*operand_add_number(text + 1, &operand->number);
	}
	text = scan_displacement(text, operand);
	if (operand->symbol) {
		operand->kind = OPERAND_VARIABLE;
		return !*text || str_equal(text, "(%rip)");
	}
	operand->kind = OPERAND_MEMORY;
	return str_starts_with(text, "(%") && str_ends_with(text, ")") &&
	       (operand->base = find_register(text + 2, strlen(text) - strlen("(%)")));
}
