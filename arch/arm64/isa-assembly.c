#include <errno.h>

#include "arch/assembly.h"
#include "arch/instruction.h"
#include "base/text.h"

#define INSTRUCTION_SIZE 4
/* The architecture promises progress only to an exclusive pair within so many bytes. */
#define LONGEST_EXCLUSIVE_SEQUENCE 128

/* The first 32 are in DWARF's order. */
static const char *const registers[] = { "x0",	"x1",  "x2",  "x3",  "x4",  "x5",     "x6",
					 "x7",	"x8",  "x9",  "x10", "x11", "x12",    "x13",
					 "x14", "x15", "x16", "x17", "x18", "x19",    "x20",
					 "x21", "x22", "x23", "x24", "x25", "x26",    "x27",
					 "x28", "x29", "lr",  "sp",  "pc",  "pstate", "x30" };

static const char *register_by_number(u64 number)
{
	return number < 32 ? registers[number] : NULL;
}

static const char *register_by_name(const char *typed)
{
	for (size_t i = 0; i < ARRAY_SIZE(registers); i++) {
		if (str_equal(typed, registers[i]))
			return registers[i];
	}
	return str_equal(typed, "fp") ? "x29" : NULL;
}

/* The target of a jump is its distance. */
static struct decoded_instruction decode(u32 instruction)
{
	return arm64_decode(&(struct code_bytes){ (const u8 *)&instruction, INSTRUCTION_SIZE, 0 });
}

static bool never_falls_through(u32 instruction)
{
	enum control control = decode(instruction).control;

	return control == CONTROL_JUMP || control == CONTROL_RETURN || control == CONTROL_LOST;
}

/* Exclusive and ordered accesses; literals; copies; exceptions, hints and system registers. */
static bool may_be_unsteppable(const u8 *code, size_t size)
{
	u32 instruction = size >= INSTRUCTION_SIZE ? load_u32(code) : 0;

	return (instruction & 0x3f000000) == 0x08000000 ||
	       (instruction & 0x3a000000) == 0x18000000 || (instruction & 0xfc000000) == 0xd4000000;
}

/* ldxr, stxr and their kin; not casp, which shares their space. */
static bool is_exclusive(u32 instruction)
{
	return (instruction & 0x3f800000) == 0x08000000 && (instruction & 0x80200000) != 0x00200000;
}

/* paciasp or pacibsp, or the same as "pacia x30, sp". */
static bool signs_return_address(u32 instruction)
{
	return (instruction & ~0x40U) == 0xd503233f || (instruction & ~0x400U) == 0xdac103fe;
}

/* The kernel looks for exclusive sequences around a kprobe, but not around a uprobe. */
static const char *hazard_after(const struct code_bytes *before, bool is_return_probe)
{
	const u32 load_bit = 1 << 22;

	for (size_t back = INSTRUCTION_SIZE; back <= MIN(before->size, LONGEST_EXCLUSIVE_SEQUENCE);
	     back += INSTRUCTION_SIZE) {
		u32 instruction = load_u32(before->bytes + before->size - back);

		if (is_return_probe && back == INSTRUCTION_SIZE &&
		    signs_return_address(instruction))
			return "the return address is signed by then, so a return probe would "
			       "crash the program";
		if (is_exclusive(instruction) && instruction & load_bit)
			return "it follows an exclusive load, whose store a probe would fail "
			       "forever";
		if (is_exclusive(instruction) || never_falls_through(instruction))
			break;
	}
	return NULL;
}

static bool is_adr_or_adrp(u32 instruction)
{
	return (instruction & 0x1f000000) == 0x10000000;
}

/* Follows every path from the adrp at @first, since a compiler may put its add behind a jump. */
static void complete_page(const struct code_bytes *function, size_t first, u64 page,
			  u64_vec *addresses)
{
	size_t count = function->size / INSTRUCTION_SIZE;
	u32 holder = load_u32(function->bytes + first * INSTRUCTION_SIZE) & 31;
	autofree bool *seen = xcalloc(count, sizeof(*seen));
	autovec u64_vec paths = { 0 };

	vec_push(&paths, first + 1);
	while (paths.len) {
		for (u64 at = paths.items[--paths.len]; at < count && !seen[at]; at++) {
			u32 instruction = load_u32(function->bytes + at * INSTRUCTION_SIZE);
			struct decoded_instruction decoded = decode(instruction);
			bool is_add = (instruction & 0xffc00000) == 0x91000000;
			bool is_load = (instruction & 0xffc00000) == 0xf9400000;

			seen[at] = true;
			if (is_add && (instruction >> 5 & 31) == holder)
				vec_push(addresses, page + (instruction >> 10 & 0xfff));
			if (decoded.control == CONTROL_JUMP || decoded.control == CONTROL_BRANCH)
				vec_push(&paths,
					 at + (u64)((s64)decoded.target / INSTRUCTION_SIZE));
			if (never_falls_through(instruction) ||
			    ((is_add || is_load || is_adr_or_adrp(instruction)) &&
			     (instruction & 31) == holder))
				break;
		}
	}
}

/* By "adr", or by "adrp" for the page and "add" for the rest. */
static void addresses_in_code(const struct code_bytes *function, u64_vec *addresses)
{
	for (size_t i = 0; i < function->size / INSTRUCTION_SIZE; i++) {
		u32 instruction = load_u32(function->bytes + i * INSTRUCTION_SIZE);
		u64 distance = arm64_adr_distance(instruction);
		u64 here = function->address + i * INSTRUCTION_SIZE;

		if (!is_adr_or_adrp(instruction))
			continue;
		if (instruction >> 31)
			complete_page(function, i, (here & ~0xfffULL) + (distance << 12),
				      addresses);
		else
			vec_push(addresses, here + distance);
	}
}

static const struct probe_rules probes = {
	.kernel = &isa_arm64,
	.register_by_number = register_by_number,
	.register_by_name = register_by_name,
	.argument_advice = "arguments are in %x0 to %x7; a type such as :s32 takes the low half",
	.parse_operand = arm64_parse_operand,
	.instruction_size = INSTRUCTION_SIZE,
	.may_be_unsteppable = may_be_unsteppable,
	.unsteppable_errno = EINVAL,
	.hazard_after = hazard_after,
	.addresses_in_code = addresses_in_code,
};

const struct assembly assembly_arm64 = {
	.listing = {
		.cross_objdump = "aarch64-linux-gnu-objdump",
		.package = "binutils-aarch64-linux-gnu",
		.architecture = "aarch64",
		/* LLVM has known "all" since version 15. */
		.llvm_option = "--mattr=+all,+v8.7a,+sve2,+crypto,+mte",
		.comment = " // ",
		.calls = "bl?(r|ra[ab]?(z))",
		.returns = "?(e)ret*",
		.jumps = "@(b|b.*|bc.*|br|bra[ab]?(z)|[ct]b?(n)z)",
	},
	.probes = &probes,
};
