#include <dlfcn.h>

#include "arch/instruction.h"
#include "binary/symbol/elf-file.h"
#include "binary/symbol/elf-symbols.h"
#include "binary/unwind/cfi.h"
#include "binary/unwind/infer.h"
#include "model/machine/v8-builtins.h"
#include "tests/unit/seeded.h"
#include "tests/unit/unit.h"

struct score {
	size_t addresses, inferred, wrong, misread_functions;
};

/* Tables are late about registers that are restored already, so only what a step needs counts. */
static void compare_at(const struct code_image *code, struct cfi_table *table, u64 address,
		       struct score *score)
{
	struct eh_frame_row row;
	const struct unwind_rule *stated = cfi_table__find(table, address, &row), *inferred;
	struct rule_storage storage;
	s32 slot;

	if (!stated || stated->cfa_expression.length || stated->is_outermost ||
	    stated->cfa_register != code->isa->stack_pointer)
		return;
	inferred = infer_rule(code, address, &storage);
	score->addresses++;
	if (!inferred || inferred->cfa_expression.length ||
	    inferred->cfa_register != stated->cfa_register)
		return;
	slot = unwind_rule__slot_of(inferred, code->isa->return_column);
	score->inferred++;
	score->wrong += inferred->cfa_offset != stated->cfa_offset ||
			(slot && slot != unwind_rule__slot_of(stated, code->isa->return_column));
}

static void compare_function(const struct code_image *code, struct cfi_table *table,
			     const struct symtab_entry *function, struct score *score)
{
	u64 address = function->start, end = address + function->size;
	bool may_be_padding = false;

	while (address < end) {
		struct decoded_instruction instruction = code_image__decode(code, address);

		if (!instruction.length)
			break;
		may_be_padding &= instruction.control == CONTROL_NEXT && !instruction.nr_moves;
		if (!may_be_padding)
			compare_at(code, table, address, score);
		may_be_padding |=
			instruction.control == CONTROL_JUMP || instruction.control > CONTROL_CALL;
		address += instruction.length;
	}
	score->misread_functions += address != end;
}

/* The exceptions lead to a call that never returns, in ways that cannot be seen. */
static void agrees_with_the_tables_of_libc(void **unused)
{
	autovec symtab functions = { 0 };
	struct score score = { 0 };
	struct code_image code;
	struct cfi_table *table;
	struct elf_file *file;
	const Elf_Data *text;
	GElf_Shdr header;
	Dl_info info;

	assert_true(dladdr(stderr, &info));
	file = elf_file__open(info.dli_fname);
	text = elf_file__section_bytes(file, ".text", &header);
	table = cfi_table__open(file->elf, NULL, NULL);
	code = (struct code_image){ .isa = table->code.isa };
	vec_push(&code.segments, { text->d_buf, text->d_size, header.sh_addr });
	elf_symbols__add(file, file->dynsym, &functions);
	vec_for_each(function, &functions) {
		if (function->start - header.sh_addr < header.sh_size)
			compare_function(&code, table, function, &score);
	}
	assert_int_equal(score.misread_functions, 0);
	assert_true(score.addresses > 20000 && score.inferred > score.addresses * 9 / 10);
	assert_true(score.wrong < score.inferred / 100);
	vec_free(&code.segments);
	cfi_table__close(table);
	elf_file__close(file);
}

static void a_tail_call_saves_anew_what_was_restored(void **unused)
{
	/* mov (%rbp), %rbp; add $64, %rsp; then the callee's push %rbp; pop %rbp; ret */
	static const u8 bytes[] = { 0x48, 0x8b, 0x6d, 0, 0x48, 0x83, 0xc4, 64, 0x55, 0x5d, 0xc3 };
	struct code_image code = { .isa = &isa_x86_64 };
	const struct unwind_rule *rule;
	struct rule_storage storage;

	vec_push(&code.segments, { bytes, sizeof(bytes), 0x1000 });
	rule = infer_rule(&code, 0x1000, &storage);
	assert_int_equal(rule->cfa_offset, 72);
	assert_int_equal(rule->nr_saved, 2);
	/* Not from the slot of the push, which is yet to be written. */
	assert_int_equal(unwind_rule__slot_of(rule, code.isa->frame_pointer), 0);
	vec_free(&code.segments);
}

static void a_v8_handler_has_a_rule_where_it_has_no_frame(void **unused)
{
	static const u8 bytes[] = {
		0x55,			/* 0: push %rbp */
		0x48, 0x89, 0xe5,	/* 1: mov %rsp, %rbp */
		0x48, 0x83, 0xec, 56,	/* 4: sub $56, %rsp */
		0x48, 0x8b, 0x6d, 0x00, /* 8: mov (%rbp), %rbp */
		0x48, 0x83, 0xc4, 64,	/* 12: add $64, %rsp */
		0xff, 0xe1,		/* 16: jmp *%rcx */
	};
	static const struct {
		int address, cfa_offset;
	} expected[] = { { 0, 8 }, { 1, 16 }, { 4, 0 }, { 8, 0 }, { 12, 72 }, { 16, 8 } };
	struct code_image code = { .isa = &isa_x86_64 };
	struct rule_storage storage;

	vec_push(&code.segments, { bytes, sizeof(bytes), 0x1000 });
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		const struct unwind_rule *rule =
			v8_builtin__rule(&code, 0x1000 + (u64)expected[i].address, &storage);

		assert_int_equal(rule ? rule->cfa_offset : 0, expected[i].cfa_offset);
	}
	vec_free(&code.segments);
}

static void a_v8_function_has_a_rule_where_it_has_no_frame(void **unused)
{
	static const u8 bytes[] = {
		0x48, 0x8b, 0x5f, 0x27, /* 0: mov 39(%rdi), %rbx */
		0x55,			/* 4: push %rbp */
		0x48, 0x89, 0xe5,	/* 5: mov %rsp, %rbp */
		0xff, 0xe1,		/* 8: jmp *%rcx, as for a switch */
		0xc9,			/* 10: leave */
		0x59,			/* 11: pop %rcx */
		0x48, 0x01, 0xdc,	/* 12: add %rbx, %rsp */
		0x51,			/* 15: push %rcx */
		0xc3,			/* 16: ret */
		0xc2, 16,   0,		/* 17: ret $16 */
	};
	static const struct {
		int address, cfa_offset;
		bool is_in_register;
	} expected[] = { { 0, 8, false },   { 4, 8, false },  { 5, 16, false }, { 8, -1, false },
			 { 10, -1, false }, { 11, 8, false }, { 12, 0, true },	{ 15, 0, true },
			 { 16, 8, false },  { 17, 8, false } };
	struct code_image code = { .isa = &isa_x86_64 };
	struct rule_storage storage;

	vec_push(&code.segments, { bytes, sizeof(bytes), 0x1000 });
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		const struct unwind_rule *rule =
			v8_function__rule(&code, 0x1000 + (u64)expected[i].address, &storage);

		assert_int_equal(rule ? rule->cfa_offset : -1, expected[i].cfa_offset);
		assert_int_equal(rule && rule->saved[0].is_value, expected[i].is_in_register);
	}
	vec_free(&code.segments);
}

static void any_bytes_give_a_sound_rule_or_none(void **unused)
{
	const struct isa *isas[] = { &isa_x86_64, &isa_arm64 };
	size_t nr_rules = 0;
	u64 seed = 1;

	for (size_t round = 0; round < 4000; round++) {
		size_t size = 1 + random_below(&seed, 2000);
		autofree u8 *bytes = xmalloc(size);
		struct code_image code = { .isa = isas[round % 2] };
		const struct unwind_rule *rule;
		struct rule_storage storage;

		for (size_t i = 0; i < size; i++)
			bytes[i] = (u8)random_below(&seed, 256);
		vec_push(&code.segments, { bytes, size, 0x1000 });
		assert_true(code_image__decode(&code, 0x1000 + size - 1).length <= 1);
		code_image__is_dead_end(&code, 0x1000);
		v8_function__rule(&code, 0x1000, &storage);
		rule = infer_rule(&code, 0x1000, &storage);
		for (u8 i = 0; rule && i < rule->nr_saved; i++)
			assert_true(rule->saved[i].number < code.isa->nr_registers);
		nr_rules += rule != NULL;
		vec_free(&code.segments);
	}
	assert_true(nr_rules > 50);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(agrees_with_the_tables_of_libc),
		cmocka_unit_test(a_tail_call_saves_anew_what_was_restored),
		cmocka_unit_test(a_v8_handler_has_a_rule_where_it_has_no_frame),
		cmocka_unit_test(a_v8_function_has_a_rule_where_it_has_no_frame),
		cmocka_unit_test(any_bytes_give_a_sound_rule_or_none)
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
