/* How far a label without a size reaches, in a file that has lost its neighbours' symbols. */
#include "arch/instruction.h"
#include "base/hashmap.h"
#include "binary/symbol/elf-symbols.h"

/* Up to @most bytes at a link-time address; none if that is not code. */
static struct code_bytes code_at(const struct elf_file *file, u64 address, u64 most)
{
	u64 offset;

	if (!elf_file__offset_of(file, address, true, &offset) || offset >= file->size)
		return (struct code_bytes){ 0 };
	return (struct code_bytes){ file->bytes + offset, MIN(most, file->size - offset), address };
}

/* How many of the bytes its paths span. A computed jump may lead to any of them. */
static u64 reach_of(const struct isa *isa, const struct code_bytes *code)
{
	__cleanup(hashmap__free) struct hashmap seen = { 0 };
	autovec u64_vec pending = { 0 };
	u64 reach = 0;

	vec_push(&pending, 0);
	while (pending.len) {
		u64 offset = pending.items[--pending.len];
		struct decoded_instruction next;

		if (offset >= code->size || hashmap__get(&seen, offset, 0) != NO_ID)
			continue;
		hashmap__put(&seen, offset, 0, 0);
		next = isa->decode(&(struct code_bytes){ code->bytes + offset, code->size - offset,
							 code->address + offset });
		if (next.control == CONTROL_LOST)
			return code->size;
		reach = MAX(reach, offset + next.length);
		if (next.control == CONTROL_JUMP || next.control == CONTROL_BRANCH)
			vec_push(&pending, next.target - code->address);
		if (next.control == CONTROL_NEXT || next.control == CONTROL_BRANCH ||
		    next.control == CONTROL_CALL)
			vec_push(&pending, offset + next.length);
	}
	return reach;
}

void symtab__bound_labels(symtab *table, const struct elf_file *file)
{
	const struct isa *isa = isa__of_elf(file->header.e_machine);

	if (!isa || !isa->decode)
		return;
	/* Of the symbols at one address, the last one's room counts. */
	for (size_t i = 0; i < table->len; i++) {
		struct symtab_entry *label = &table->items[i];
		u64 gap = i + 1 < table->len ? label[1].start - label->start : label->room;
		struct code_bytes code;

		if (label->size || !gap)
			continue;
		code = code_at(file, label->start, MIN(gap, label->room));
		if (code.size)
			label->room = MAX(reach_of(isa, &code), 1) & SYMTAB_MOST_ROOM;
	}
}
