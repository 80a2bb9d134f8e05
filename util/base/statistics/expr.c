#include "base/statistics/expr.h"

#include <math.h>

#include "base/number.h"
#include "base/text.h"

#define MOST_NESTING 64

struct expr_parser {
	struct expr *expr;
	const char *text, *at;
	int depth;
};

static struct error *parse_sum(struct expr_parser *parser);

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

static void emit(struct expr_parser *parser, struct expr_step step)
{
	vec_push(&parser->expr->steps, step);
}

static struct error *parse_name(struct expr_parser *parser)
{
	str_vec *names = &parser->expr->names;
	size_t length = strcspn(parser->at, "]");
	autofree char *name = xstrndup(parser->at, length);
	u32 index = 0;

	parser->at += length;
	if (!length || !accept(parser, "]"))
		return expected(parser, length ? "']'" : "a name");
	while (index < names->len && !str_equal(names->items[index], name))
		index++;
	if (index == names->len)
		vec_push(names, steal(name));
	emit(parser, (struct expr_step){ .operation = '[', .name = index });
	return NULL;
}

static struct error *parse_number(struct expr_parser *parser)
{
	size_t length = strspn(parser->at, "0123456789.e");
	autofree char *digits = xstrndup(parser->at, length);
	struct expr_step step = { .operation = '#' };

	if (!parse_double(digits, &step.number))
		return expected(parser, "a number, a [name] or '('");
	parser->at += length;
	emit(parser, step);
	return NULL;
}

static struct error *parse_sum_before(struct expr_parser *parser, const char *end)
{
	TRY(parse_sum(parser));
	return accept(parser, end) ? NULL : expected(parser, *end == ',' ? "','" : "')'");
}

static struct error *parse_extreme(struct expr_parser *parser, char operation)
{
	TRY(parse_sum_before(parser, ","));
	TRY(parse_sum_before(parser, ")"));
	emit(parser, (struct expr_step){ .operation = operation });
	return NULL;
}

static struct error *parse_operand(struct expr_parser *parser)
{
	if (accept(parser, "["))
		return parse_name(parser);
	if (accept(parser, "("))
		return parse_sum_before(parser, ")");
	if (accept(parser, "min("))
		return parse_extreme(parser, '<');
	if (accept(parser, "max("))
		return parse_extreme(parser, '>');
	return parse_number(parser);
}

/* Operands joined by either of two operators, which bind to the left. */
static struct error *parse_chain(struct expr_parser *parser, const char *one, const char *other,
				 struct error *(*parse_part)(struct expr_parser *parser))
{
	TRY(parse_part(parser));
	while (accept(parser, one) || accept(parser, other)) {
		char operation = parser->at[-1];

		TRY(parse_part(parser));
		emit(parser, (struct expr_step){ .operation = operation });
	}
	return NULL;
}

static struct error *parse_product(struct expr_parser *parser)
{
	return parse_chain(parser, "*", "/", parse_operand);
}

static struct error *parse_sum(struct expr_parser *parser)
{
	if (++parser->depth > MOST_NESTING)
		return error__new("the expression is nested more than %d deep", MOST_NESTING);
	TRY(parse_chain(parser, "+", "-", parse_product));
	parser->depth--;
	return NULL;
}

struct error *expr__parse(struct expr *expr, const char *text)
{
	struct expr_parser parser = { .expr = expr, .text = text, .at = text };

	*expr = (struct expr){ 0 };
	TRY(parse_sum(&parser));
	return *parser.at ? expected(&parser, "an operator") : NULL;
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

double expr__evaluate(const struct expr *expr, const double *values)
{
	autofree double *stack = xcalloc(expr->steps.len + 1, sizeof(*stack));
	size_t depth = 0;

	vec_for_each(step, &expr->steps) {
		if (step->operation == '#' || step->operation == '[') {
			stack[depth++] = step->operation == '#' ? step->number : values[step->name];
			continue;
		}
		depth--;
		stack[depth - 1] = apply(step->operation, stack[depth - 1], stack[depth]);
	}
	return stack[0];
}

void expr__free(struct expr *expr)
{
	str_vec__free(&expr->names);
	vec_free(&expr->steps);
}
