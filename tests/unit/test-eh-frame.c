#include <dlfcn.h>

#include "base/memory.h"
#include "binary/symbol/elf-file.h"
#include "binary/unwind/cfi.h"
#include "binary/unwind/eh-frame.h"
#include "binary/unwind/state.h"
#include "tests/unit/seeded.h"
#include "tests/unit/unit.h"

#define STACK_WORDS 512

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
	*tables = (struct eh_frame){ section_of(file, ".eh_frame_hdr"),
				     section_of(file, ".eh_frame") };
	return file;
}

/* The two spell expressions differently, so their results are compared. */
static u64 evaluate(const struct expression *expression, u64 address, s32 offset)
{
	static u64 stack[STACK_WORDS];
	struct unwind_state state = { .isa = &isa_x86_64,
				      .known = ~0U,
				      .stack = { 0, (const u8 *)stack, sizeof(stack) } };
	u64 result = (u64)offset;

	if (!expression->length)
		return result;
	for (size_t i = 0; i < STACK_WORDS; i++)
		stack[i] = i * 24;
	for (size_t i = 0; i < ISA_MOST_REGISTERS; i++)
		state.registers[i] = 512 + i * 64;
	state.registers[state.isa->program_counter] = address;
	assert_true(expression__evaluate(expression, &state, 2048, &result));
	return result;
}

static void assert_same_rule(const struct unwind_rule *ours, const struct unwind_rule *theirs,
			     u64 address)
{
	assert_int_equal(ours->is_outermost, theirs->is_outermost);
	assert_int_equal(ours->is_signal_frame, theirs->is_signal_frame);
	assert_int_equal(ours->cfa_register, theirs->cfa_register);
	assert_int_equal(evaluate(&ours->cfa_expression, address, ours->cfa_offset),
			 evaluate(&theirs->cfa_expression, address, theirs->cfa_offset));
	for (u8 i = 0, j = 0; j < theirs->nr_saved; j++) {
		const struct saved_register *our = &ours->saved[i], *their = &theirs->saved[j];

		/* Where nothing is said of the stack pointer, libdw says that it is the CFA. */
		if (their->is_value && !their->offset && !their->expression.length)
			continue;
		assert_true(i++ < ours->nr_saved);
		assert_int_equal(our->number, their->number);
		assert_int_equal(our->is_value, their->is_value);
		assert_int_equal(evaluate(&our->expression, address, our->offset),
				 evaluate(&their->expression, address, their->offset));
	}
	assert_true(ours->nr_saved <= theirs->nr_saved);
}

static void agrees_with_libdw_throughout_libc(void **unused)
{
	const struct isa *isa = &isa_x86_64;
	struct eh_frame tables;
	struct elf_file *file = open_libc(&tables);
	struct cfi_table *oracle = cfi_table__open(file->elf, NULL);
	struct section_copy text = section_of(file, ".text");
	size_t nr_found = 0, nr_signal_frames = 0;
	struct eh_frame_row row;
	u64 first, last;

	assert_true(eh_frame__locate_entries(&tables.index, &first, &last));
	assert_int_equal(first, tables.entries.address);
	assert_in_range(last, first + 1, first + tables.entries.size - 1);
	for (u64 address = text.address; address < text.address + text.size; address += 7) {
		const struct unwind_rule *ours = eh_frame__find(&tables, isa, address, &row);
		const struct unwind_rule *theirs = cfi_table__find(oracle, address);

		assert_int_equal(ours != NULL, theirs != NULL);
		if (!ours || !theirs)
			continue;
		assert_same_rule(ours, theirs, address);
		nr_found++;
		nr_signal_frames += ours->is_signal_frame;
	}
	assert_true(nr_found > 10000 && nr_signal_frames > 0);
	cfi_table__close(oracle);
	elf_file__close(file);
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(agrees_with_libdw_throughout_libc),
		cmocka_unit_test(damaged_tables_give_sound_rules_or_none),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
