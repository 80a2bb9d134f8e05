#include "base/statistics/expr.h"

#include <math.h>

#include "base/number.h"
#include "base/text.h"

#define MOST_NESTING 64

/* Each parse_*() function sets @value to that of the text that it has read. */
struct expr_parser {
	const char *text, *at;
	str_vec *names;
	const double *values; /* NULL while the names are being collected */
	int depth;
};

static struct error *parse_sum(struct expr_parser *parser, double *value);

static struct error *expected(const struct expr_parser *parser, const char *what)
{
	return error__new("expected %s at column %td of '%s'", what, parser->at - parser->text + 1,
			  parser->text);
}

static bool accept(struct expr_parser *parser, const char *token)
{
	parser->at = text_skip_space(parser->at);
	if (!str_starts_with(parser->at, token))
		return false;
	parser->at += strlen(token);
	return true;
}

static double apply(char operation, double left, double right)
{
	if (isnan(left) || isnan(right))
		return NAN;
	switch (operation) {
	case '+':
		return left + right;
	case '-':
		return left - right;
	case '*':
		return left * right;
	case '/':
		return right == 0 ? NAN : left / right;
	case '<':
		return MIN(left, right);
	default:
		return MAX(left, right);
	}
}

static struct error *parse_name(struct expr_parser *parser, double *value)
{
	str_vec *names = parser->names;
	size_t length = strcspn(parser->at, "]"), index = 0;
	autofree char *name = xstrndup(parser->at, length);

	parser->at += length;
	if (!length || !accept(parser, "]"))
		return expected(parser, length ? "']'" : "a name");
	while (index < names->len && !str_equal(names->items[index], name))
		index++;
	if (index == names->len)
		vec_push(names, steal(name));
	*value = parser->values ? parser->values[index] : NAN;
	return NULL;
}

static struct error *parse_number(struct expr_parser *parser, double *value)
{
	size_t length = strspn(parser->at, "0123456789.e");
	autofree char *digits = xstrndup(parser->at, length);

	if (!parse_double(digits, value))
		return expected(parser, "a number, a [name] or '('");
	parser->at += length;
	return NULL;
}

static struct error *parse_sum_before(struct expr_parser *parser, const char *end, double *value)
{
	TRY(parse_sum(parser, value));
	return accept(parser, end) ? NULL : expected(parser, *end == ',' ? "','" : "')'");
}

static struct error *parse_operand(struct expr_parser *parser, double *value)
{
	bool is_min = accept(parser, "min(");
	double second = 0;

	if (is_min || accept(parser, "max(")) {
		TRY(parse_sum_before(parser, ",", value));
		TRY(parse_sum_before(parser, ")", &second));
		*value = apply(is_min ? '<' : '>', *value, second);
		return NULL;
	}
	if (accept(parser, "("))
		return parse_sum_before(parser, ")", value);
	return accept(parser, "[") ? parse_name(parser, value) : parse_number(parser, value);
}

/* Operands joined by either of two operators, which bind to the left. */
static struct error *parse_chain(struct expr_parser *parser, const char *one, const char *other,
				 __typeof__(parse_sum) *parse_part, double *value)
{
	TRY(parse_part(parser, value));
	while (accept(parser, one) || accept(parser, other)) {
		char operation = parser->at[-1];
		double right = 0;

		TRY(parse_part(parser, &right));
		*value = apply(operation, *value, right);
	}
	return NULL;
}

static struct error *parse_product(struct expr_parser *parser, double *value)
{
	return parse_chain(parser, "*", "/", parse_operand, value);
}

static struct error *parse_sum(struct expr_parser *parser, double *value)
{
	if (++parser->depth > MOST_NESTING)
		return error__new("the expression is nested more than %d deep", MOST_NESTING);
	TRY(parse_chain(parser, "+", "-", parse_product, value));
	parser->depth--;
	return NULL;
}

struct error *expr__parse(struct expr *expr, const char *text)
{
	struct expr_parser parser = { text, text, .names = &expr->names };
	double unknown = 0;

	*expr = (struct expr){ .text = xstrdup(text) };
	TRY(parse_sum(&parser, &unknown));
	return *parser.at ? expected(&parser, "an operator") : NULL;
}

double expr__evaluate(const struct expr *expr, const double *values)
{
	str_vec names = expr->names;
	double value = NAN;

	error__free(parse_sum(&(struct expr_parser){ expr->text, expr->text, &names, values, 0 },
			      &value));
	return value;
}

void expr__free(struct expr *expr)
{
	str_vec__free(&expr->names);
	free(steal(expr->text));
}
