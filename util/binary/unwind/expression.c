/* The part of the DWARF expression language that call frame tables use. */
#include "binary/unwind/encoding.h"
#include "binary/unwind/state.h"

#define DEEPEST 32

struct evaluation {
	struct unwind_state *state;
	struct cursor code;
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

static bool push_register(struct evaluation *evaluation, u64 number)
{
	u64 value, offset = read_leb128(&evaluation->code, true);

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

static bool consume(struct evaluation *evaluation, u8 code, u64 top)
{
	u64 value;

	switch (code) {
	case DW_OP_deref:
		return unwind_state__read(evaluation->state, top, &value) &&
		       push(evaluation, value);
	case DW_OP_plus_uconst:
		return push(evaluation, top + read_leb128(&evaluation->code, false));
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
		       combine(evaluation, code, evaluation->values[--evaluation->depth], top);
	}
}

static bool run(struct evaluation *evaluation, u8 code)
{
	static const u8 encoding_of_constant[] = {
		DW_EH_PE_udata2, DW_EH_PE_sdata2, DW_EH_PE_udata4,  DW_EH_PE_sdata4,
		DW_EH_PE_udata8, DW_EH_PE_sdata8, DW_EH_PE_uleb128, DW_EH_PE_sleb128,
	};
	struct cursor *operands = &evaluation->code;

	if (code >= DW_OP_lit0 && code <= DW_OP_lit31)
		return push(evaluation, code - DW_OP_lit0);
	if (code == DW_OP_const1u)
		return push(evaluation, cursor__u8(operands));
	if (code == DW_OP_const1s)
		return push(evaluation, (u64)(int8_t)cursor__u8(operands));
	if (code >= DW_OP_const2u && code <= DW_OP_consts)
		return push(evaluation,
			    read_number(operands, encoding_of_constant[code - DW_OP_const2u]));
	if (code >= DW_OP_breg0 && code <= DW_OP_breg31)
		return push_register(evaluation, code - DW_OP_breg0);
	if (code == DW_OP_bregx)
		return push_register(evaluation, read_leb128(operands, false));
	return evaluation->depth &&
	       consume(evaluation, code, evaluation->values[--evaluation->depth]);
}

bool expression__evaluate(const u8 *bytes, struct expression expression, struct unwind_state *state,
			  const u64 *cfa, u64 *result)
{
	struct evaluation evaluation = { state,
					 cursor__over(bytes + expression.first, expression.length,
						      false),
					 { cfa ? *cfa : 0 },
					 cfa != NULL };

	while (cursor__left(&evaluation.code)) {
		if (!run(&evaluation, cursor__u8(&evaluation.code)))
			return false;
	}
	if (evaluation.code.failed || !evaluation.depth)
		return false;
	*result = evaluation.values[evaluation.depth - 1];
	return true;
}
