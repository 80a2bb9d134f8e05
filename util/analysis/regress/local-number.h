/* Numbers as any locale prints them: 1,234.5 or 1.234,5 or 1 234,5 or 1'234.5 or 1,23,456. */
#pragma once

#include "base/strbuf.h"

/* The decimal marks that a number, or a file, may have. */
enum decimal_marks {
	MARKS_NONE = 0,
	MARKS_POINT = 1,
	MARKS_COMMA = 2,
	MARKS_BOTH = 3,
};

/* The length of the digits, and the marks between them, at the start of @text. */
size_t local_number_length(const char *text);
/* The decimal marks under which all of @text is a well-formed number. */
enum decimal_marks local_number_marks(const char *text);
/* Appends the number without grouping and with a decimal point, as JSON has it. */
void local_number_normalize(const char *text, enum decimal_marks mark, struct strbuf *out);
