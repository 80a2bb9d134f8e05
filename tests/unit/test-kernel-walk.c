/* Joins of a goroutine's stack as arm64 has them, which only a recorder on that processor meets. */
#include "model/machine/kernel-walk.h"
#include "tests/unit/unit.h"

#define THREAD_STACK 0x9000
#define GOROUTINE_STACK 0xc000

/* Addresses within calls. */
enum {
	LEAF = 0x100,
	C_LEAF = 0x200,
	SWITCHER = 0x300,
	CALLER = 0x400,
	ROOT = 0x500
};

static const struct unwind_rule in_go = { .is_from_go = true, .cfa_register = 31 };
static const struct unwind_rule in_c = { .cfa_register = 31 };
static const struct unwind_rule switching = { .is_from_go = true, .cfa_register = 29 };
static const struct unwind_rule root = { .is_from_go = true, .is_outermost = true };

static bool find(struct code_lookup *lookup, u64 address, const struct unwind_rule **rule)
{
	*rule = address == C_LEAF   ? &in_c :
		address == SWITCHER ? &switching :
		address == ROOT	    ? &root :
				      &in_go;
	return address <= ROOT;
}

/* The leaf and the switcher were unwound, and the kernel has walked @nr_walked frames. */
static void check_join(u64 leaf, u64 frame_pointer, size_t nr_walked, enum stack_end end,
		       size_t depth)
{
	const u64 whole[] = { leaf, SWITCHER, CALLER, ROOT };
	const u64 walk[] = { PERF_CONTEXT_USER, leaf, SWITCHER + 1, CALLER + 1, ROOT + 1 };
	const u64 copy[] = { GOROUTINE_STACK, SWITCHER + 1 };
	struct sample_details details = { .user_regs = { .mask = REGISTER_BIT(29),
							 .values = &frame_pointer } };
	struct sample sample = { .callchain = walk,
				 .callchain_length = 1 + nr_walked,
				 .details = &details };
	struct unwind_state state = { .isa = &isa_arm64,
				      .stack = { THREAD_STACK, (const u8 *)copy, sizeof(copy) },
				      .last_frame_pointer = GOROUTINE_STACK,
				      .last_linked_frame = 2 };
	autovec u64_vec chain = { 0 };
	struct unwound_stack stack = { &sample, &state, &chain, 2, STACK_COPY_ENDED, 127 };
	struct code_lookup code = { .find = find };

	vec_append(&chain, whole, stack.count);
	assert_int_equal(kernel_walk__join_goroutine(&stack, &switching, &code), end);
	assert_int_equal(chain.len, depth);
	assert_memory_equal(chain.items, whole, depth * sizeof(u64));
}

static void joins_at_a_frame_pointer_below_the_copy(void **unused)
{
	check_join(LEAF, THREAD_STACK - sizeof(u64), 4, STACK_WHOLE, 4);
}

static void joins_through_c_with_frame_pointers(void **unused)
{
	check_join(C_LEAF, THREAD_STACK, 4, STACK_WHOLE, 4);
}

static void a_walk_that_stops_early_is_no_fault_of_c(void **unused)
{
	check_join(C_LEAF, THREAD_STACK, 2, STACK_GO_LINK_MISSING, 2);
	check_join(C_LEAF, THREAD_STACK, 3, STACK_GO_LINK_MISSING, 3);
}

static void a_walk_from_elsewhere_is_not_believed(void **unused)
{
	check_join(C_LEAF, 0x1230, 4, STACK_GO_LINK_OVERWRITTEN, 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(joins_at_a_frame_pointer_below_the_copy),
		cmocka_unit_test(joins_through_c_with_frame_pointers),
		cmocka_unit_test(a_walk_that_stops_early_is_no_fault_of_c),
		cmocka_unit_test(a_walk_from_elsewhere_is_not_believed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
