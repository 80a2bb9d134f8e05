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
	static const u8 ops[] = { DW_OP_breg7, 8,	  DW_OP_breg16, 0,
				  DW_OP_lit15, DW_OP_and, DW_OP_lit11,	DW_OP_ge,
				  DW_OP_lit3,  DW_OP_shl, DW_OP_plus };

	for (u64 offset = 0; offset < 16; offset++) {
		struct unwind_state state = state_over(NULL, 0, 0x1020 + offset);
		u64 cfa = 0;

		assert_true(expression__evaluate(ops, (struct expression){ 0, ARRAY_SIZE(ops) },
						 &state, NULL, &cfa));
		assert_int_equal(cfa, STACK + (offset >= 11 ? 16 : 8));
	}
}

/* The PLT's header pushes a pair, after a landing pad if it has one, and glibc's resolver runs on
 * it. */
static void lazy_binding_on_arm64(void **unused)
{
	const u32 header[] = { 0xd503245f, 0xa9bf7bf0, 0x90000090, 0xf9400a11,
			       0x91004210, 0xd61f0220, 0xd503201f };

	for (u64 first = 0; first < 2; first++) {
		struct code_bytes code = { (const u8 *)&header[first], sizeof(header) - first * 4,
					   first * 4 };

		for (u64 i = first; i < ARRAY_SIZE(header); i++)
			assert_int_equal(isa_arm64.pushed_by_plt(&code, i * 4, 0),
					 i >= 2 && i <= 5 ? 16 : 0);
		assert_int_equal(isa_arm64.pushed_by_plt(&code, 100, 8), 16);
		assert_int_equal(isa_arm64.pushed_by_plt(&code, 100, -8), 0);
	}
}

static void bad_expressions_fail(void **unused)
{
	static const u8 bad[][4] = {
		{ DW_OP_lit1, DW_OP_dup, DW_OP_plus, DW_OP_plus },
		{ DW_OP_breg7, 0x80, 0x20, DW_OP_deref },
		{ DW_OP_lit1, DW_OP_skip, 0xfd, 0xff },
		{ DW_OP_bregx, 99, 0, DW_OP_dup },
		{ DW_OP_lit1, DW_OP_const4u, 0, 0 },
	};
	u8 many[64];
	struct unwind_state state = state_over((const u64[]){ 1 }, 1, 0x1000);
	u64 result;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(expression__evaluate(bad[i], (struct expression){ 0, 4 }, &state, NULL,
						  &result));
	for (size_t i = 0; i < ARRAY_SIZE(many); i++)
		many[i] = i ? DW_OP_dup : DW_OP_lit0;
	assert_false(expression__evaluate(many, (struct expression){ 0, ARRAY_SIZE(many) }, &state,
					  NULL, &result));
}

static u64 result_of(u64 below, u64 top, u8 code)
{
	u8 ops[] = { DW_OP_const8u, [9] = DW_OP_const8u, [18] = code, 5 };
	struct expression expression = { 0, sizeof(ops) - (code != DW_OP_plus_uconst) };
	struct unwind_state state = state_over(NULL, 0, 0x1000);
	u64 result;

	memcpy(ops + 1, &below, sizeof(below));
	memcpy(ops + 10, &top, sizeof(top));
	assert_true(expression__evaluate(ops, expression, &state, NULL, &result));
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
		cmocka_unit_test(plt_expression),
		cmocka_unit_test(lazy_binding_on_arm64),
		cmocka_unit_test(each_operation),
		cmocka_unit_test(bad_expressions_fail),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
