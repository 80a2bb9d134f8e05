#include "arch/instruction.h"

#define LONGEST_INSTRUCTION 15
#define SP 7
#define BP 6
#define NO_BASE 0xff

/*
 * What follows each opcode. m: a ModRM byte; b, w: 1 or 2 bytes; z: 4, or 2 after the size prefix;
 * v: likewise, or 8 with REX.W; o: an address; e: 3 bytes; B, Z: ModRM and then b or z; g, G:
 * ModRM, and for "test" b or z. x is no opcode.
 */
static const char plain_operands[] = "mmmmbzxxmmmmbzxx"
				     "mmmmbzxxmmmmbzxx"
				     "mmmmbzxxmmmmbzxx"
				     "mmmmbzxxmmmmbzxx"
				     "xxxxxxxxxxxxxxxx"
				     "................"
				     "xxxmxxxxzZbB...."
				     "bbbbbbbbbbbbbbbb"
				     "BZxBmmmmmmmmmmmm"
				     "..........x....."
				     "oooo....bz......"
				     "bbbbbbbbvvvvvvvv"
				     "BBw.xxBZe.w..bx."
				     "mmmmxxx.mmmmmmmm"
				     "bbbbbbbbzzxb...."
				     "x.xx..gG......mm";
static const char escaped_operands[] = "mmmmx.....x.xm.B"
				       "mmmmmmmmmmmmmmmm"
				       "mmmmxxxxmmmmmmmm"
				       "......x.xxxxxxxx"
				       "mmmmmmmmmmmmmmmm"
				       "mmmmmmmmmmmmmmmm"
				       "mmmmmmmmmmmmmmmm"
				       "BBBBmmm.mmxxmmmm"
				       "zzzzzzzzzzzzzzzz"
				       "mmmmmmmmmmmmmmmm"
				       "...mBmxx...mBmmm"
				       "mmmmmmmmmmBmmmmm"
				       "mmBmBBBm........"
				       "mmmmmmmmmmmmmmmm"
				       "mmmmmmmmmmmmmmmm"
				       "mmmmmmmmmmmmmmmm";

static const u8 prefixes[] = { 0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf0, 0xf2, 0xf3 };
static const u8 dwarf_numbers[] = { 0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15 };

enum opcode_map {
	MAP_PLAIN,
	MAP_0F,
	MAP_0F38,
	MAP_0F3A
};

struct fields {
	u8 bytes[2 * LONGEST_INSTRUCTION + 2];
	u8 length;
	bool is_short, has_short_address, is_vector;
	u8 rex, map, opcode;
	/* Of the ModRM byte: the operand is @base, or the memory at @base plus the displacement. */
	u8 extension, reg, base;
	bool is_memory, is_relative;
	s32 displacement, immediate;
};

static u8 take_byte(struct fields *fields)
{
	return fields->bytes[fields->length++];
}

static s32 take_number(struct fields *fields, u8 size)
{
	const u8 *bytes = fields->bytes + fields->length;

	fields->length += size;
	return size == 1 ? (int8_t)*bytes : size == 4 ? (s32)load_u32(bytes) : 0;
}

static void take_opcode(struct fields *fields)
{
	u8 byte = take_byte(fields);

	for (; fields->length < LONGEST_INSTRUCTION && memchr(prefixes, byte, sizeof(prefixes));
	     byte = take_byte(fields)) {
		fields->is_short |= byte == 0x66;
		fields->has_short_address |= byte == 0x67;
	}
	if (byte >> 4 == 4) {
		fields->rex = byte;
		byte = take_byte(fields);
	}
	fields->is_vector = byte == 0xc5 || byte == 0xc4 || byte == 0x62;
	if (fields->is_vector) {
		fields->map = byte == 0xc5 ? MAP_0F : fields->bytes[fields->length] & 7;
		fields->length += byte == 0xc5 ? 1 : byte == 0xc4 ? 2 : 3;
		byte = take_byte(fields);
	} else if (byte == 0x0f) {
		byte = take_byte(fields);
		fields->map = byte == 0x38 ? MAP_0F38 : byte == 0x3a ? MAP_0F3A : MAP_0F;
		if (fields->map != MAP_0F)
			byte = take_byte(fields);
	}
	fields->opcode = byte;
}

static void take_modrm(struct fields *fields)
{
	u8 byte = take_byte(fields), mode = byte >> 6, base = byte & 7;
	bool has_index = false, has_no_base;

	fields->extension = byte >> 3 & 7;
	fields->reg = dwarf_numbers[fields->extension | (fields->rex & 4) << 1];
	fields->is_memory = mode != 3;
	fields->is_relative = !mode && base == 5;
	if (fields->is_memory && base == 4) {
		byte = take_byte(fields);
		has_index = (byte >> 3 & 7) != 4 || fields->rex & 2;
		base = byte & 7;
	}
	has_no_base = !mode && base == 5;
	fields->base =
		has_index || has_no_base ? NO_BASE : dwarf_numbers[base | (fields->rex & 1) << 3];
	fields->displacement = take_number(fields, mode == 1		    ? 1 :
						   mode == 2 || has_no_base ? 4 :
									      0);
}

static char operands_of(const struct fields *fields)
{
	char escaped = escaped_operands[fields->opcode];

	if (fields->map == MAP_PLAIN)
		return fields->is_vector ? 'x' : plain_operands[fields->opcode];
	if (fields->map != MAP_0F)
		return fields->map == MAP_0F3A ? 'B' : 'm';
	return fields->is_vector && escaped == 'x' ? 'm' : escaped;
}

static bool take_operands(struct fields *fields)
{
	char kind = operands_of(fields);
	bool is_wide = fields->rex & 8;
	u8 usual = fields->is_short && !is_wide ? 2 : 4, size = 0;

	if (strchr("mBZgG", kind))
		take_modrm(fields);
	if (kind == 'b' || kind == 'B' || (kind == 'g' && fields->extension < 2))
		size = 1;
	else if (kind == 'z' || kind == 'Z' || (kind == 'G' && fields->extension < 2))
		size = usual;
	else if (kind == 'v')
		size = is_wide ? 8 : usual;
	else if (kind == 'o')
		size = fields->has_short_address ? 4 : 8;
	else if (kind == 'w' || kind == 'e')
		size = kind == 'w' ? 2 : 3;
	fields->immediate = take_number(fields, size);
	return kind != 'x';
}

static enum control control_of(const struct fields *fields)
{
	u8 opcode = fields->opcode;

	if (fields->map == MAP_0F && !fields->is_vector)
		return opcode >> 4 == 8 ? CONTROL_BRANCH :
		       opcode == 0x0b	? CONTROL_TRAP :
					  CONTROL_NEXT;
	if (fields->map != MAP_PLAIN)
		return CONTROL_NEXT;
	if (opcode >> 4 == 7 || (opcode >= 0xe0 && opcode <= 0xe3))
		return CONTROL_BRANCH;
	if (opcode == 0xe8 || (opcode == 0xff && fields->extension == 2))
		return CONTROL_CALL;
	if (opcode == 0xe9 || opcode == 0xeb)
		return CONTROL_JUMP;
	if (opcode == 0xff && fields->extension == 4)
		return fields->is_relative ? CONTROL_RETURN : CONTROL_LOST;
	if (opcode == 0xcc || opcode == 0xf4)
		return CONTROL_TRAP;
	/* "enter", and AMD's vector instructions that look like "pop". */
	if (opcode == 0xc8 || (opcode == 0x8f && fields->extension))
		return CONTROL_LOST;
	return opcode == 0xc3 || opcode == 0xc2 ? CONTROL_RETURN : CONTROL_NEXT;
}

static bool add_push_or_pop(const struct fields *fields, struct decoded_instruction *out)
{
	u8 opcode = fields->opcode, reg = dwarf_numbers[(opcode & 7) | (fields->rex & 1) << 3];

	if (opcode == 0xc9) {
		instruction__add_move(out, MOVE_SET, SP, BP, 8);
		instruction__add_move(out, MOVE_LOAD, BP, BP, 0);
	} else if (opcode >> 3 == 0x50 >> 3) {
		instruction__add_move(out, MOVE_STORE, reg, SP, -8);
		instruction__add_move(out, MOVE_SET, SP, SP, -8);
	} else if (opcode >> 3 == 0x58 >> 3) {
		instruction__add_move(out, MOVE_SET, SP, SP, 8);
		instruction__add_move(out, MOVE_LOAD, reg, SP, -8);
	} else if (opcode == 0x68 || opcode == 0x6a || opcode == 0x9c ||
		   (opcode == 0xff && fields->extension == 6)) {
		instruction__add_move(out, MOVE_SET, SP, SP, -8);
	} else if (opcode == 0x8f || opcode == 0x9d) {
		instruction__add_move(out, MOVE_SET, SP, SP, 8);
	}
	return out->nr_moves;
}

static void add_copy(const struct fields *fields, struct decoded_instruction *out)
{
	bool is_followed = fields->rex & 8 && fields->base != NO_BASE;
	enum move_kind kind = fields->opcode == 0x8b && fields->is_memory ? MOVE_LOAD : MOVE_SET;

	if (fields->opcode != 0x89)
		instruction__add_move(out, is_followed ? kind : MOVE_SPOIL, fields->reg,
				      fields->base, fields->displacement);
	else if (!fields->is_memory)
		instruction__add_move(out, is_followed ? MOVE_SET : MOVE_SPOIL, fields->base,
				      fields->reg, 0);
	else if (is_followed)
		instruction__add_move(out, MOVE_STORE, fields->reg, fields->base,
				      fields->displacement);
}

static void add_arithmetic(const struct fields *fields, struct decoded_instruction *out)
{
	const u8 add = 0, subtract = 5, compare = 7;
	u8 opcode = fields->opcode;
	bool has_constant = opcode == 0x81 || opcode == 0x83;
	u8 operation = has_constant ? fields->extension : opcode >> 3;

	if (operation == compare || (!has_constant && (opcode >= 0x40 || (opcode & 5) != 1)))
		return;
	if (!has_constant && opcode & 2)
		instruction__add_move(out, MOVE_SPOIL, fields->reg, 0, 0);
	else if (fields->is_memory)
		return;
	else if (has_constant && fields->rex & 8 && (operation == add || operation == subtract))
		instruction__add_move(
			out, MOVE_SET, fields->base, fields->base,
			(s32)(operation == add ? fields->immediate : -(s64)fields->immediate));
	else
		instruction__add_move(out, MOVE_SPOIL, fields->base, 0, 0);
}

/* Beyond the copies and the arithmetic above. gcc aligns a frame with "mov $0, %spl". */
static bool overwrites_stack_pointer(const struct fields *fields)
{
	static const u8 to_operand[] = { 0x86, 0x87, 0x88, 0xc0, 0xc1, 0xc6,
					 0xc7, 0xd0, 0xd1, 0xd2, 0xd3 };
	static const u8 to_register[] = { 0x63, 0x69, 0x6b, 0x86, 0x87, 0x8a };
	u8 opcode = fields->opcode, extension = fields->extension;
	bool is_operand = !fields->is_memory && fields->base == SP, is_register = fields->reg == SP;

	/* Without REX, the number means %ah, or else half of a 64-bit pointer. */
	if (!fields->rex || fields->is_vector)
		return false;
	if (fields->map != MAP_PLAIN)
		return fields->map == MAP_0F && opcode >> 4 == 4 && is_register; /* cmov */
	if (opcode >> 4 == 0xb || opcode >> 3 == 0x90 >> 3)
		return dwarf_numbers[(opcode & 7) | (fields->rex & 1) << 3] == SP;
	if (opcode < 0x38)
		return (opcode & 7) == 0 ? is_operand : (opcode & 7) == 2 && is_register;
	if (opcode == 0x80)
		return is_operand && extension != 7; /* cmp */
	if (opcode >= 0xf6)
		return is_operand && extension >> 1 == (opcode < 0xfe); /* not, neg; inc, dec */
	return (is_operand && memchr(to_operand, opcode, sizeof(to_operand))) ||
	       (is_register && memchr(to_register, opcode, sizeof(to_register)));
}

struct decoded_instruction x86_64_decode(const struct code_bytes *code)
{
	struct decoded_instruction out = { .control = CONTROL_LOST };
	struct fields fields = { 0 };

	memcpy(fields.bytes, code->bytes, MIN(code->size, LONGEST_INSTRUCTION));
	take_opcode(&fields);
	if (!take_operands(&fields) || fields.length > MIN(code->size, LONGEST_INSTRUCTION))
		return out;
	out.length = fields.length;
	out.control = control_of(&fields);
	if (fields.opcode != 0xff)
		out.target = code->address + fields.length + (u64)(s64)fields.immediate;
	if (overwrites_stack_pointer(&fields))
		instruction__add_move(&out, MOVE_SPOIL, SP, 0, 0);
	if (out.nr_moves || fields.map != MAP_PLAIN || add_push_or_pop(&fields, &out))
		return out;
	if (fields.opcode == 0x89 || fields.opcode == 0x8b || fields.opcode == 0x8d)
		add_copy(&fields, &out);
	else
		add_arithmetic(&fields, &out);
	return out;
}

/* Calls are encoded alike in both modes, and nothing else is needed to tell a return address. */
struct decoded_instruction i386_decode(const struct code_bytes *code)
{
	struct decoded_instruction call = x86_64_decode(code);

	return call.control == CONTROL_CALL ?
		       call :
		       (struct decoded_instruction){ .control = CONTROL_LOST };
}
