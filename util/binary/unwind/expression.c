/* The part of the DWARF expression language that call frame tables use. */
#include <dwarf.h>

#include "binary/unwind/state.h"

#define DEEPEST 32

struct evaluation {
	struct unwind_state *state;
	u64 cfa;
	u64 values[DEEPEST];
	size_t depth;
};

static bool push(struct evaluation *evaluation, u64 value)
{
	if (evaluation->depth == DEEPEST)
		return false;
	evaluation->values[evaluation->depth++] =
		evaluation->state->isa->word_size == 4 ? (u32)value : value;
	return true;
}

static bool push_register(struct evaluation *evaluation, u64 number, u64 offset)
{
	u64 value;

	return unwind_state__register(evaluation->state, number, &value) &&
	       push(evaluation, value + offset);
}

static bool combine(struct evaluation *evaluation, u8 code, u64 a, u64 b)
{
	switch (code) {
	case DW_OP_plus:
		return push(evaluation, a + b);
	case DW_OP_minus:
		return push(evaluation, a - b);
	case DW_OP_mul:
		return push(evaluation, a * b);
	case DW_OP_and:
		return push(evaluation, a & b);
	case DW_OP_or:
		return push(evaluation, a | b);
	case DW_OP_xor:
		return push(evaluation, a ^ b);
	case DW_OP_shl:
		return push(evaluation, b < 64 ? a << b : 0);
	case DW_OP_shr:
		return push(evaluation, b < 64 ? a >> b : 0);
	case DW_OP_eq:
		return push(evaluation, a == b);
	case DW_OP_ne:
		return push(evaluation, a != b);
	case DW_OP_ge:
		return push(evaluation, (s64)a >= (s64)b);
	case DW_OP_gt:
		return push(evaluation, (s64)a > (s64)b);
	case DW_OP_le:
		return push(evaluation, (s64)a <= (s64)b);
	case DW_OP_lt:
		return push(evaluation, (s64)a < (s64)b);
	case DW_OP_swap:
		return push(evaluation, b) && push(evaluation, a);
	case DW_OP_over:
		return push(evaluation, a) && push(evaluation, b) && push(evaluation, a);
	default:
		return false;
	}
}

static bool consume(struct evaluation *evaluation, const struct expression_op *op, u64 top)
{
	u64 value;

	switch (op->code) {
	case DW_OP_deref:
		return unwind_state__read(evaluation->state, top, &value) &&
		       push(evaluation, value);
	case DW_OP_plus_uconst:
		return push(evaluation, top + op->first);
	case DW_OP_neg:
		return push(evaluation, -top);
	case DW_OP_not:
		return push(evaluation, ~top);
	case DW_OP_dup:
		evaluation->depth++;
		return push(evaluation, top);
	case DW_OP_drop:
		return true;
	default:
		return evaluation->depth &&
		       combine(evaluation, op->code, evaluation->values[--evaluation->depth], top);
	}
}

static bool run(struct evaluation *evaluation, const struct expression_op *op)
{
	if (op->code >= DW_OP_lit0 && op->code <= DW_OP_lit31)
		return push(evaluation, op->code - DW_OP_lit0);
	if (op->code >= DW_OP_const1u && op->code <= DW_OP_consts)
		return push(evaluation, op->first);
	if (op->code >= DW_OP_breg0 && op->code <= DW_OP_breg31)
		return push_register(evaluation, op->code - DW_OP_breg0, op->first);
	if (op->code == DW_OP_bregx)
		return push_register(evaluation, op->first, op->second);
	if (op->code == DW_OP_call_frame_cfa)
		return push(evaluation, evaluation->cfa);
	return evaluation->depth &&
	       consume(evaluation, op, evaluation->values[--evaluation->depth]);
}

bool expression__evaluate(const struct expression_op *ops, struct expression expression,
			  struct unwind_state *state, u64 cfa, u64 *result)
{
	struct evaluation evaluation = { .state = state, .cfa = cfa };

	for (u32 i = 0; i < expression.length; i++) {
		if (!run(&evaluation, &ops[expression.first + i]))
			return false;
	}
	if (evaluation.depth)
		*result = evaluation.values[evaluation.depth - 1];
	return evaluation.depth > 0;
}
