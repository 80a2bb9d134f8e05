#include "arch/instruction.h"

#define LR 30
#define SP 31 /* or, where an instruction loads or stores it, the zero register */

static u32 field(u32 word, unsigned int low, unsigned int width)
{
	return word >> low & ((1U << width) - 1);
}

static s32 signed_field(u32 word, unsigned int low, unsigned int width)
{
	s32 sign = 1 << (width - 1);

	return ((s32)field(word, low, width) ^ sign) - sign;
}

static void add_transfer(struct decoded_instruction *out, bool loads, u32 reg, u8 base, s32 offset)
{
	if (reg != SP)
		instruction__add_move(out, loads ? MOVE_LOAD : MOVE_STORE, (u8)reg, base, offset);
}

/* In both kinds of instruction, an odd @indexing moves the base: 1 afterwards, and 3 before. */
static void add_indexed(struct decoded_instruction *out, u32 word, u32 indexing, s32 offset,
			unsigned int nr_registers)
{
	const u32 registers[] = { field(word, 0, 5), field(word, 10, 5) };
	u8 base = (u8)field(word, 5, 5);

	for (unsigned int i = 0; i < nr_registers; i++)
		add_transfer(out, field(word, 22, 1), registers[i], base,
			     (indexing == 1 ? 0 : offset) + (s32)(i * sizeof(u64)));
	if (indexing & 1)
		instruction__add_move(out, MOVE_SET, base, base, offset);
}

static void add_memory_moves(struct decoded_instruction *out, u32 word)
{
	bool is_vector = field(word, 26, 1);
	u32 size = field(word, 30, 2);

	if ((word & 0x3a000000) == 0x28000000) /* a pair */
		add_indexed(out, word, field(word, 23, 2),
			    signed_field(word, 15, 7) * (is_vector ? 4 << size :
							 size == 2 ? 8 :
								     4),
			    !is_vector && size == 2 ? 2 : 0);
	else if ((word & 0x3b200000) == 0x38000000) /* one register, at a small offset */
		add_indexed(out, word, field(word, 10, 2), signed_field(word, 12, 9),
			    !is_vector && size == 3 && !field(word, 23, 1));
	else if ((word & 0xff800000) == 0xf9000000) /* 64 bits, at a large one */
		add_indexed(out, word, 0, (s32)(field(word, 10, 12) * sizeof(u64)), 1);
	else if ((word & 0xbe800000) == 0x0c800000) /* vector structures, moving the base */
		instruction__add_move(out, MOVE_SPOIL, (u8)field(word, 5, 5), 0, 0);
}

static void add_arithmetic(struct decoded_instruction *out, u32 word)
{
	u8 result = (u8)field(word, 0, 5), source = (u8)field(word, 16, 5);
	s32 constant = (s32)(field(word, 10, 12) << 12 * field(word, 22, 1));
	bool adds_register = (word & 0xbfe00000) == 0x8b200000;
	bool masks = (word & 0xff800000) == 0x92000000;
	bool adds_vector_length = (word & 0xffa0f800) == 0x04205000;

	if ((word & 0xbf800000) == 0x91000000) /* add or sub, with a constant */
		instruction__add_move(out, MOVE_SET, result, (u8)field(word, 5, 5),
				      field(word, 30, 1) ? -constant : constant);
	else if ((word & 0xffe0ffe0) == 0xaa0003e0 && result != SP) /* mov */
		instruction__add_move(out, source == SP ? MOVE_SPOIL : MOVE_SET, result, source, 0);
	else if (adds_register || masks || adds_vector_length)
		instruction__add_move(out, MOVE_SPOIL, result, 0, 0);
}

/* br, blr and ret, with or without a check of the address's signature. */
static enum control control_by_register(struct decoded_instruction *out, u32 word)
{
	u32 operation = field(word, 21, 3), reg = field(word, 5, 5);

	if (operation == 1)
		return CONTROL_CALL;
	if (operation == 2 && reg != LR && reg != SP)
		instruction__add_move(out, MOVE_SET, LR, (u8)reg, 0);
	/* Stubs and tail calls jump through x16 and x17. */
	return operation == 2 || (!operation && (reg == 16 || reg == 17)) ? CONTROL_RETURN :
									    CONTROL_LOST;
}

u64 arm64_adr_distance(u32 word)
{
	return (u64)(s64)signed_field(word, 5, 19) << 2 | field(word, 29, 2);
}

struct decoded_instruction arm64_decode(const struct code_bytes *code)
{
	struct decoded_instruction out = { .length = sizeof(u32) };
	s32 distance = 0;
	u32 word;

	if (code->size < sizeof(u32) || code->address % sizeof(u32))
		return (struct decoded_instruction){ .control = CONTROL_LOST };
	word = load_u32(code->bytes);
	if ((word & 0x7c000000) == 0x14000000) {
		out.control = word >> 31 ? CONTROL_CALL : CONTROL_JUMP;
		distance = signed_field(word, 0, 26);
	} else if (word >> 24 == 0x54 || (word & 0x7c000000) == 0x34000000) {
		bool tests_a_bit = (word & 0x7e000000) == 0x36000000;

		out.control = CONTROL_BRANCH;
		distance = signed_field(word, 5, tests_a_bit ? 14 : 19);
	} else if ((word & 0xfe000000) == 0xd6000000) {
		out.control = control_by_register(&out, word);
		return out;
	} else if (!(word >> 16) || (word & 0xffe0001f) == 0xd4200000) { /* udf, brk */
		out.control = CONTROL_TRAP;
	} else {
		add_memory_moves(&out, word);
		add_arithmetic(&out, word);
	}
	out.target = code->address + (u64)((s64)distance * (s64)sizeof(u32));
	return out;
}
