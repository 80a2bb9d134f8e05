#include <dwarf.h>

#include "binary/unwind/unwind.h"
#include "tests/unit/unit.h"

#define STACK 0x7000
#define RBP 6
#define RSP 7
#define RIP 16

/* Code at 0x1000 has a rule, code at 0x2000 has none, and code at 0x3000 has no caller. */
struct fake_code {
	struct code_lookup lookup;
	const struct unwind_rule *rule;
};

static bool find(struct code_lookup *lookup, u64 address, const struct unwind_rule **rule)
{
	static const struct unwind_rule outermost = { .is_outermost = true };
	const struct unwind_rule *rules[] = { NULL,
					      container_of(lookup, struct fake_code, lookup)->rule,
					      NULL, &outermost };

	*rule = address < 0x4000 ? rules[address >> 12] : NULL;
	return address >= 0x1000 && address < 0x4000;
}

static struct unwind_state state_over(const u64 *words, size_t count, u64 pc)
{
	struct unwind_state state = { .isa = &isa_x86_64,
				      .known = ~0U,
				      .stack = { STACK, (const u8 *)words, count * sizeof(u64) } };

	state.registers[RSP] = STACK;
	state.registers[RIP] = pc;
	return state;
}

static enum stack_end unwind_with(struct unwind_state *state, s32 frame_size, u64 *addresses,
				  size_t *count)
{
	struct unwind_rule *rule = test_calloc(1, sizeof(*rule) + sizeof(rule->saved[0]));
	struct fake_code code = { { .find = find }, rule };
	enum stack_end end;

	rule->cfa_register = RSP;
	rule->cfa_offset = frame_size;
	rule->saved[rule->nr_saved++] =
		(struct saved_register){ .number = RIP, .offset = frame_size ? -8 : 0 };
	unwind_rule__finish(rule, state->isa);
	end = unwind_stack(state, &code.lookup, addresses, count);
	test_free(rule);
	return end;
}

static void rules_then_frame_pointer(void **unused)
{
	const u64 words[] = { 0, 0x2005, 0, 0, 0x3009 };
	struct unwind_state state = state_over(words, ARRAY_SIZE(words), 0x1001);
	u64 addresses[8];
	size_t count = ARRAY_SIZE(addresses);

	state.registers[RBP] = STACK + 24;
	assert_int_equal(unwind_with(&state, 16, addresses, &count), STACK_WHOLE);
	assert_int_equal(count, 3);
	assert_memory_equal(addresses, ((u64[]){ 0x1001, 0x2004, 0x3008 }), 3 * sizeof(u64));
}

/* The check of a plain rule's whole frame must agree with that of each slot, at every border. */
static void plain_rules_step_like_any_other(void **unused)
{
	const u64 words[] = { 0x3001, 0x3002, 0x3003, 0x3004, 0x3005, 0x3006 };
	struct rule_storage storage;
	struct unwind_rule *rule = rule_storage__begin(&storage);
	struct fake_code code = { { .find = find }, rule };

	rule->cfa_register = RSP;
	rule->saved[rule->nr_saved++] = (struct saved_register){ .number = RBP, .offset = -24 };
	rule->saved[rule->nr_saved++] = (struct saved_register){ .number = RIP, .offset = -8 };
	for (rule->cfa_offset = -16; rule->cfa_offset < 80; rule->cfa_offset++) {
		struct unwind_state plain = state_over(words, ARRAY_SIZE(words), 0x1001),
				    any = plain;
		size_t plain_count = 4, count = 4;
		u64 addresses[4];
		enum stack_end end;

		unwind_rule__finish(rule, plain.isa);
		assert_int_equal(rule->plain_depth, 24);
		end = unwind_stack(&plain, &code.lookup, addresses, &plain_count);
		rule->plain_depth = 0;
		assert_int_equal(end, unwind_stack(&any, &code.lookup, addresses, &count));
		assert_int_equal(plain_count, count);
		assert_int_equal(plain.known, any.known);
		assert_memory_equal(plain.registers, any.registers, sizeof(any.registers));
	}
}

static void each_way_to_stop_has_its_reason(void **unused)
{
	static const struct {
		u64 return_address;
		s32 frame_size;
		size_t capacity, frames;
		enum stack_end end;
	} cases[] = {
		{ 0x1005, 8, 8, 4, STACK_COPY_ENDED },
		{ 0x1005, 8, 2, 2, STACK_TOO_DEEP },
		{ 0x2005, 8, 8, 2, STACK_NO_UNWIND_DATA },
		{ 0x9005, 8, 8, 1, STACK_NO_UNWIND_DATA },
		{ 0x1002, 0, 8, 1, STACK_NO_UNWIND_DATA },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const u64 words[] = { cases[i].return_address, cases[i].return_address,
				      cases[i].return_address };
		struct unwind_state state = state_over(words, ARRAY_SIZE(words), 0x1001);
		size_t count = cases[i].capacity;
		u64 addresses[8];

		assert_int_equal(unwind_with(&state, cases[i].frame_size, addresses, &count),
				 cases[i].end);
		assert_int_equal(count, cases[i].frames);
	}
}

/* GNU ld's rule for PLT stubs: the frame grows by a word after the stub's push, 11 bytes in. */
static void plt_expression(void **unused)
{
	static const struct expression_op ops[] = {
		{ DW_OP_breg7, 8, 0 }, { DW_OP_breg16, 0, 0 }, { DW_OP_lit15, 0, 0 },
		{ DW_OP_and, 0, 0 },   { DW_OP_lit11, 0, 0 },  { DW_OP_ge, 0, 0 },
		{ DW_OP_lit3, 0, 0 },  { DW_OP_shl, 0, 0 },    { DW_OP_plus, 0, 0 },
	};

	for (u64 offset = 0; offset < 16; offset++) {
		struct unwind_state state = state_over(NULL, 0, 0x1020 + offset);
		u64 cfa = 0;

		assert_true(expression__evaluate(ops, (struct expression){ 0, ARRAY_SIZE(ops) },
						 &state, 0, &cfa));
		assert_int_equal(cfa, STACK + (offset >= 11 ? 16 : 8));
	}
}

static void bad_expressions_fail(void **unused)
{
	static const struct expression_op bad[][2] = {
		{ { DW_OP_lit1, 0, 0 }, { DW_OP_plus, 0, 0 } },
		{ { DW_OP_breg7, 4096, 0 }, { DW_OP_deref, 0, 0 } },
		{ { DW_OP_lit1, 0, 0 }, { DW_OP_skip, -3ULL, 0 } },
		{ { DW_OP_bregx, 99, 0 }, { DW_OP_dup, 0, 0 } },
	};
	struct expression_op many[64];
	struct unwind_state state = state_over((const u64[]){ 1 }, 1, 0x1000);
	u64 result;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(expression__evaluate(bad[i], (struct expression){ 0, 2 }, &state, 0,
						  &result));
	for (size_t i = 0; i < ARRAY_SIZE(many); i++)
		many[i] = (struct expression_op){ i ? DW_OP_dup : DW_OP_lit0, 0, 0 };
	assert_false(expression__evaluate(many, (struct expression){ 0, ARRAY_SIZE(many) }, &state,
					  0, &result));
}

static u64 result_of(u64 below, u64 top, u8 code)
{
	const struct expression_op ops[] = { { DW_OP_const8u, below, 0 },
					     { DW_OP_const8u, top, 0 },
					     { code, 5, 0 } };
	struct unwind_state state = state_over(NULL, 0, 0x1000);
	u64 result;

	assert_true(expression__evaluate(ops, (struct expression){ 0, ARRAY_SIZE(ops) }, &state, 0,
					 &result));
	return result;
}

/* Comparisons are signed, and the right shift is not. */
static void each_operation(void **unused)
{
	static const struct {
		s64 below, top;
		u8 code;
		s64 result;
	} cases[] = {
		{ 12, 10, DW_OP_minus, 2 }, { 12, 10, DW_OP_mul, 120 },
		{ 12, 10, DW_OP_or, 14 },   { 12, 10, DW_OP_xor, 6 },
		{ -1, 60, DW_OP_shr, 15 },  { 1, 64, DW_OP_shl, 0 },
		{ 7, 7, DW_OP_eq, 1 },	    { 7, 7, DW_OP_ne, 0 },
		{ -1, 1, DW_OP_gt, 0 },	    { -1, 1, DW_OP_ge, 0 },
		{ -1, 1, DW_OP_le, 1 },	    { -1, 1, DW_OP_lt, 1 },
		{ 7, 7, DW_OP_le, 1 },	    { 7, 7, DW_OP_lt, 0 },
		{ 7, 7, DW_OP_gt, 0 },	    { 12, 10, DW_OP_swap, 12 },
		{ 12, 10, DW_OP_over, 12 }, { 12, 10, DW_OP_drop, 12 },
		{ 12, 10, DW_OP_dup, 10 },  { 12, 10, DW_OP_neg, -10 },
		{ 12, 10, DW_OP_not, -11 }, { 12, 10, DW_OP_plus_uconst, 15 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_int_equal(result_of(cases[i].below, cases[i].top, cases[i].code),
				 cases[i].result);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rules_then_frame_pointer),
		cmocka_unit_test(each_way_to_stop_has_its_reason),
		cmocka_unit_test(plain_rules_step_like_any_other),
		cmocka_unit_test(plt_expression),
		cmocka_unit_test(each_operation),
		cmocka_unit_test(bad_expressions_fail),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
