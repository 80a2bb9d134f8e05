/*
 * Arithmetic over named values: + - * /, parentheses, numbers, min(a, b), max(a, b), and names in
 * square brackets, as in "100 * [branch-misses] / [branches]".
 */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct expr {
	char *text;
	str_vec names; /* each once, in order of appearance */
};

/* @expr is to be freed even after an error. */
struct error *expr__parse(struct expr *expr, const char *text) __must_check;
/* @values go with expr->names. NaN if a value that is used is NaN, or a divisor is zero. */
double expr__evaluate(const struct expr *expr, const double *values);
void expr__free(struct expr *expr);
