/*
 * usage: test-eh-frame [BINARY [OTHER]]. Holds our reader to libdw's, by default on libc. OTHER is
 * a debug file, or the file before BOLT, whose rules libdw misses behind BOLT's mark of the end.
 */
#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/memory.h"
#include "base/strbuf.h"
#include "binary/symbol/elf-file.h"
#include "binary/unwind/frame-tables.h"
#include "binary/unwind/state.h"
#include "tests/unit/seeded.h"
#include "tests/unit/unit.h"

#define STACK_WORDS 512
#define FRAME_ADDRESS 2048

static const char *binary_path, *debug_path;

static struct section_copy section_of(const struct elf_file *file, const char *name)
{
	GElf_Shdr header;
	const Elf_Data *data = elf_file__section_bytes(file, name, &header);

	assert_non_null(data);
	return (struct section_copy){ header.sh_addr, data->d_buf, data->d_size };
}

static struct elf_file *open_libc(struct eh_frame *tables)
{
	struct elf_file *file;
	Dl_info info;

	assert_true(dladdr(stderr, &info));
	file = elf_file__open(info.dli_fname);
	assert_non_null(file);
	*tables = (struct eh_frame){ .index = section_of(file, ".eh_frame_hdr"),
				     .entries = section_of(file, ".eh_frame") };
	return file;
}

/* The two spell rules differently, so their results are compared. */
static u64 evaluate(const struct isa *isa, const u8 *ops, struct expression expression, u64 address)
{
	static u64 stack[STACK_WORDS];
	struct unwind_state state = { .isa = isa,
				      .known = ~0ULL,
				      .stack = { 0, (const u8 *)stack, sizeof(stack) } };
	u64 result;

	for (size_t i = 0; !stack[STACK_WORDS - 1]; i++)
		stack[i] = i * 24;
	for (size_t i = 0; i < ISA_MOST_REGISTERS; i++)
		state.registers[i] = 512 + i * 64;
	state.registers[isa->program_counter] = address;
	return expression__evaluate(ops, expression, &state, &(u64){ FRAME_ADDRESS }, &result) ?
		       result :
		       ~0ULL;
}

/* libdw has decoded the operands. Here each becomes a constant of 8 bytes. */
static u64 their_result(const struct isa *isa, const Dwarf_Op *ops, size_t count, u64 address)
{
	STRBUF(bytes);

	for (const Dwarf_Op *op = ops; op < ops + count; op++) {
		bool is_numbered = op->atom == DW_OP_regx || op->atom == DW_OP_bregx;
		bool is_register =
			is_numbered || (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31);
		bool is_constant = op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts;
		u64 operand = op->atom == DW_OP_call_frame_cfa ? FRAME_ADDRESS :
			      is_numbered		       ? op->number2 :
								 op->number;

		if (is_register)
			strbuf__add(&bytes,
				    ((u8[]){ DW_OP_bregx,
					     is_numbered ? op->number : op->atom - (u64)DW_OP_breg0,
					     0 }),
				    3);
		if (is_register || is_constant || op->atom == DW_OP_plus_uconst ||
		    op->atom == DW_OP_call_frame_cfa) {
			strbuf__add(&bytes, &(u8){ DW_OP_const8u }, 1);
			strbuf__add(&bytes, &operand, sizeof(operand));
		} else {
			strbuf__add(&bytes, &op->atom, 1);
		}
		if (is_register || op->atom == DW_OP_plus_uconst)
			strbuf__add(&bytes, &(u8){ DW_OP_plus }, 1);
	}
	assert_in_range(bytes.len, 1, UINT8_MAX);
	return evaluate(isa, (const u8 *)bytes.data, (struct expression){ 0, (u8)bytes.len },
			address);
}

/* Of the expression, or if it is empty of @base plus @offset. */
static u64 our_result(const struct isa *isa, const struct unwind_rule *rule,
		      struct expression expression, Dwarf_Op base, s32 offset, u64 address)
{
	const Dwarf_Op plain[] = { base, { DW_OP_plus_uconst, .number = (u64)offset } };

	return expression.length ? evaluate(isa, rule->expressions, expression, address) :
				   their_result(isa, plain, 2, address);
}

/* Returns the number of our saved registers that this accounts for. */
static u8 compare_register(const struct isa *isa, const struct unwind_rule *rule, u8 number,
			   Dwarf_Frame *frame, int column, u64 address)
{
	const struct saved_register *saved = rule->saved;
	Dwarf_Op room[3], *ops;
	size_t count;
	bool is_value;

	while (saved < rule->saved + rule->nr_saved && saved->number != number)
		saved++;
	assert_int_equal(dwarf_frame_register(frame, column, room, &ops, &count), 0);
	if (saved == rule->saved + rule->nr_saved) {
		/* Where nothing is said of the stack pointer, libdw says that it is the CFA. */
		assert_true(!count || number == isa->stack_pointer);
		return 0;
	}
	if (!count) {
		assert_int_not_equal(column, isa->return_column);
		assert_int_equal(rule->expressions[saved->expression.first + 1], column);
		return 1;
	}
	is_value = ops[count - 1].atom == DW_OP_stack_value;
	assert_int_equal(saved->is_value, is_value || ops->atom == DW_OP_regx);
	assert_int_equal(our_result(isa, rule, saved->expression,
				    (Dwarf_Op){ .atom = DW_OP_call_frame_cfa }, saved->offset,
				    address),
			 their_result(isa, ops, count - is_value, address));
	return 1;
}

static void assert_same_rule(const struct isa *isa, struct eh_frame_row *row, Dwarf_Frame *frame,
			     u64 address)
{
	const struct unwind_rule *rule = rule_storage__rule(&row->storage);
	bool is_signal_frame;
	Dwarf_Addr start, end;
	int column = dwarf_frame_info(frame, &start, &end, &is_signal_frame);
	Dwarf_Op room[3], *ops;
	u8 nr_compared = 0;
	size_t count;

	/* Restoring a state takes libdw back to where its row started. */
	assert_in_range(row->start, start, address);
	assert_int_equal(row->end, end);
	assert_int_equal(rule->is_signal_frame, is_signal_frame);
	assert_int_equal(dwarf_frame_cfa(frame, &ops, &count), 0);
	assert_int_equal(our_result(isa, rule, rule->cfa_expression,
				    (Dwarf_Op){ DW_OP_bregx, .number = rule->cfa_register },
				    rule->cfa_offset, address),
			 their_result(isa, ops, count, address));
	for (u8 i = 0; i < isa->program_counter; i++) {
		if (is_signal_frame || isa->callee_saved >> i & 1)
			nr_compared += compare_register(isa, rule, i, frame, i, address);
	}
	nr_compared += compare_register(isa, rule,
					is_signal_frame ? isa->program_counter : isa->return_column,
					frame, column, address);
	assert_int_equal(rule->nr_saved, nr_compared);
	/* It tells a register that is unchanged from one that is undefined by a null pointer. */
	dwarf_frame_register(frame, column, room, &ops, &count);
	assert_int_equal(rule->is_outermost, !count && column == isa->return_column &&
						     (ops || !isa__has_link_register(isa)));
}

/* At both ends of each row, and at each address without one. Returns how many had a rule. */
static size_t compare_with_libdw(const char *path, const char *debug)
{
	struct elf_file *ours[] = { elf_file__open(path), elf_file__open(debug) };
	struct elf_file *theirs[] = { elf_file__open(path), elf_file__open(debug) };
	const struct isa *isa = isa__of_elf(ours[0]->header.e_machine);
	Dwarf_CFI *eh_frame = dwarf_getcfi_elf(theirs[0]->elf);
	Dwarf_CFI *original = dwarf_getcfi_elf(theirs[1]->elf);
	struct pool *pool = pool__new(0);
	struct frame_tables tables;
	size_t nr_found = 0;
	Dwarf *dwarf;

	elf_file__inflate_debug_sections(theirs[1], pool);
	dwarf = dwarf_begin_elf(theirs[1]->elf, DWARF_C_READ, NULL);
	frame_tables__open(&tables, ours[0]->elf, ours[1]->elf);
	/* A binary may let go of its debug file for a better one. */
	elf_file__close(ours[1]);
	vec_for_each(segment, &ours[0]->segments) {
		for (u64 at = 0; segment->executable && at < segment->file_size; at++) {
			u64 address = segment->address + at;
			autofree Dwarf_Frame *frame = NULL;
			struct eh_frame_row row;
			bool is_found = !dwarf_cfi_addrframe(eh_frame, address, &frame) ||
					!dwarf_cfi_addrframe(original, address, &frame) ||
					!dwarf_cfi_addrframe(dwarf_getcfi(dwarf), address, &frame);

			assert_int_equal(frame_tables__find(&tables, isa, address, &row) != NULL,
					 is_found);
			if (!is_found)
				continue;
			assert_same_rule(isa, &row, frame, address);
			nr_found++;
			at += row.end - address > 2 ? row.end - address - 2 : 0;
		}
	}
	frame_tables__close(&tables);
	dwarf_cfi_end(eh_frame);
	dwarf_cfi_end(original);
	dwarf_end(dwarf);
	pool__free(pool);
	elf_file__close(ours[0]);
	elf_file__close(theirs[0]);
	elf_file__close(theirs[1]);
	return nr_found;
}

static void agrees_with_libdw_on_the_given_binary(void **unused)
{
	assert_true(compare_with_libdw(binary_path, debug_path) > 30);
}

static void agrees_with_libdw_throughout_libc(void **unused)
{
	struct eh_frame tables;
	struct elf_file *file = open_libc(&tables);
	u64 first, last;

	assert_true(eh_frame__locate_entries(&tables, &first, &last));
	assert_int_equal(first, tables.entries.address);
	assert_in_range(last, first + 1, first + tables.entries.size - 1);
	assert_true(compare_with_libdw(file->path, file->path) > 10000);
	elf_file__close(file);
}

/* OpenSSL's assembly does this. libdw refuses it, and the unwinder of exceptions does not. */
static void the_offset_outlasts_an_expression(void **unused)
{
	static const char bytes[] =
		/* A CIE of version 3: rsp + 8, and the return address below. */
		"\x0e\0\0\0\xff\xff\xff\xff\3\0\1\x78\x10\x0c\7\x08\x90\1"
		/* 16 bytes at 0x1000: the offset 56, an expression, and the register rbp. */
		"\x1e\0\0\0\0\0\0\0\0\x10\0\0\0\0\0\0\x10\0\0\0\0\0\0\0"
		"\x0e\x38\x41\x0f\2\x77\0\x41\x0d\6";
	struct listed_function function;
	struct eh_frame tables = { .entries = { 0, (const u8 *)bytes, sizeof(bytes) - 1 },
				   .functions = &function,
				   .nr_functions = 1,
				   .is_debug_frame = true };
	const struct unwind_rule *rule;
	struct eh_frame_row row;

	assert_true(eh_frame__next_function(&tables, &(u64){ 0 }, &function));
	assert_int_equal(eh_frame__find(&tables, &isa_x86_64, 0x1001, &row)->cfa_expression.length,
			 2);
	rule = eh_frame__find(&tables, &isa_x86_64, 0x1005, &row);
	assert_int_equal(rule->cfa_expression.length, 0);
	assert_int_equal(rule->cfa_register, 6);
	assert_int_equal(rule->cfa_offset, 56);
	assert_int_equal(row.start, 0x1002);
	assert_int_equal(row.end, 0x1010);
}

static u8 *damaged_copy(struct section_copy *section, size_t nr_changes, u64 *seed)
{
	u8 *bytes = memcpy(xmalloc(section->size), section->bytes, section->size);

	while (nr_changes--) {
		u8 value = (u8)random_below(seed, 256);

		bytes[random_below(seed, section->size)] = value;
	}
	section->bytes = bytes;
	return bytes;
}

static void damaged_tables_give_sound_rules_or_none(void **unused)
{
	const struct isa *isa = &isa_x86_64;
	struct eh_frame whole;
	struct elf_file *file = open_libc(&whole);
	struct section_copy text = section_of(file, ".text");
	size_t nr_found = 0;
	u64 seed = 1;

	for (int round = 0; round < 50; round++) {
		struct eh_frame tables = whole;
		autofree u8 *index = damaged_copy(&tables.index, 20, &seed);
		autofree u8 *entries = damaged_copy(&tables.entries, 3000, &seed);

		for (int i = 0; i < 2000; i++) {
			u64 address = text.address + random_below(&seed, text.size);
			struct eh_frame_row row;
			const struct unwind_rule *rule =
				eh_frame__find(&tables, isa, address, &row);

			for (u8 j = 0; rule && j < rule->nr_saved; j++)
				assert_true(rule->saved[j].number < isa->nr_registers);
			assert_true(!rule ||
				    (row.function_start <= address && address < row.function_end));
			nr_found += rule != NULL;
		}
	}
	assert_in_range(nr_found, 1000, 90000);
	elf_file__close(file);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest given[] = { cmocka_unit_test(
		agrees_with_libdw_on_the_given_binary) };
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(agrees_with_libdw_throughout_libc),
		cmocka_unit_test(the_offset_outlasts_an_expression),
		cmocka_unit_test(damaged_tables_give_sound_rules_or_none),
	};

	if (argc == 1)
		return cmocka_run_group_tests(tests, NULL, NULL);
	binary_path = argv[1];
	debug_path = argv[argc - 1];
	return cmocka_run_group_tests(given, NULL, NULL);
}
