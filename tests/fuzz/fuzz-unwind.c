/* Reads bytes as an ELF file, and unwinds by its tables from its entry point on. */
#include <gelf.h>

#include "binary/unwind/frame-size.h"
#include "binary/unwind/readings.h"
#include "tests/fuzz/fuzz.h"

#define TRIED_ADDRESSES 128
#define STACK_ADDRESS 0x7000

static struct cfi_table *table;

static bool find(struct code_lookup *lookup, u64 address, const struct unwind_rule **rule)
{
	static struct eh_frame_row row;

	*rule = cfi_table__find(table, address, &row);
	return true;
}

static void unwind_from(u64 address, const u8 *bytes, size_t size)
{
	struct unwind_state state = { .isa = table->code.isa,
				      .known = ~0ULL,
				      .stack = { STACK_ADDRESS, bytes, size } };
	struct code_lookup lookup = { .find = find };
	u64 addresses[8];
	size_t count = ARRAY_SIZE(addresses);

	for (size_t i = 0; i < ISA_MOST_REGISTERS; i++)
		state.registers[i] = STACK_ADDRESS;
	state.registers[state.isa->program_counter] = address;
	unwind_stack(&state, &lookup, addresses, &count);
	cfi_table__frame_size(table, address, &(u32){ 0 });
	cfi_table__has_caller_in_link_register(table, address);
	cfi_table__lacks_frame_pointer(table, address, address - 16, address + 16, true);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	autofree char *copy = memcpy(xmalloc(size + 1), bytes, size);
	GElf_Ehdr header;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_memory(copy, size);
	table = gelf_getehdr(elf, &header) ? cfi_table__open(elf, NULL, NULL) : NULL;
	for (u64 i = 0; table && i < TRIED_ADDRESSES; i++)
		unwind_from(header.e_entry + i, bytes, size);
	cfi_table__close(table);
	elf_end(elf);
	return 0;
}
