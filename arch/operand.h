/* An instruction's operand as the assembler writes it, which is how SDT notes place arguments. */
#pragma once

#include "base/compiler.h"

enum operand_kind {
	OPERAND_REGISTER,
	OPERAND_CONSTANT,
	OPERAND_MEMORY,	 /* at the register plus the number */
	OPERAND_VARIABLE /* at the symbol plus the number */
};

struct operand {
	enum operand_kind kind;
	const char *base; /* the kernel's name of the register */
	s64 number;
	const char *symbol; /* points into the text */
	size_t symbol_length;
};

/* Each returns false for what a probe cannot read, such as a vector or an indexed address. */
bool x86_parse_operand(const char *text, struct operand *operand);
bool arm64_parse_operand(const char *text, struct operand *operand);

/* Adds a number with an optional sign to @sum, and returns its end; @text if there is none. */
static inline const char *operand_add_number(const char *text, s64 *sum)
{
	char *end;

	*sum = (s64)((u64)*sum + strtoull(text, &end, 0));
	return end;
}
