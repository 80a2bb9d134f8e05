#include "arch/assembly.h"
#include "base/number.h"
#include "base/text.h"

#define KERNEL_ENOTSUPP 524

/* The first sixteen are in DWARF's order. */
static const char *const registers[] = { "ax",	"dx",  "cx", "bx",    "si",  "di",  "bp",
					 "sp",	"r8",  "r9", "r10",   "r11", "r12", "r13",
					 "r14", "r15", "ip", "flags", "cs",  "ss",  "orig_ax" };

static const char *wide_register(u64 number)
{
	return number < 16 ? registers[number] : NULL;
}

static const char *narrow_register(u64 number)
{
	static const char *const names[] = { "ax", "cx", "dx", "bx", "sp", "bp", "si", "di" };

	return number < ARRAY_SIZE(names) ? names[number] : NULL;
}

/* The kernel knows "di" but not "rdi". */
static const char *register_by_name(const char *typed)
{
	for (size_t i = 0; i < ARRAY_SIZE(registers); i++) {
		const char *known = registers[i];

		if (str_equal(typed, known) ||
		    (*typed == 'r' && *known != 'r' && str_equal(typed + 1, known)))
			return known;
	}
	return NULL;
}

static bool may_be_unsteppable(const u8 *code, size_t size)
{
	/* Segment, size and lock prefixes; vector encodings; interrupts; ports; privilege. */
	static const u8 first_bytes[] = { 0x26, 0x2e, 0x36, 0x3e, 0x66, 0x67, 0xf0, 0x62, 0x8f,
					  0xc4, 0xc5, 0xd5, 0xcc, 0xcd, 0xce, 0xcf, 0xf1, 0x0f,
					  0x8e, 0xf4, 0xfa, 0xfb, 0x6c, 0x6d, 0x6e, 0x6f, 0xe4,
					  0xe5, 0xe6, 0xe7, 0xec, 0xed, 0xee, 0xef };

	return !size || memchr(first_bytes, *code, sizeof(first_bytes));
}

/* As in "lea 0x4d2(%rip),%rax # 1130 <f>" and "mov $0x401130,%eax". */
static u64 address_in_text(const char *instruction, bool is_at_fixed_address)
{
	const char *operand = NULL;
	u64 address;

	if (str_starts_with(instruction, "lea"))
		operand = strchr(instruction, '#');
	else if (is_at_fixed_address && str_starts_with(instruction, "mov"))
		operand = strchr(instruction, '$');
	return operand && scan_hex(text_skip_space(operand + 1), &address) ? address : 0;
}

#define LISTING(name)                                                                           \
	{                                                                                       \
		.cross_objdump = "x86_64-linux-gnu-objdump",                                    \
		.package = "binutils-x86-64-linux-gnu", .architecture = name, .comment = " # ", \
		.prefixes = "@(bnd|notrack|rep|repz|repne|cs|ds|addr32|data16|rex.W)",          \
		.calls = "call*", .returns = "ret*", .jumps = "@(j|loop)*",                     \
	}

#define PROBES(numbered, advice)                                                                \
	&(const struct probe_rules)                                                             \
	{                                                                                       \
		.kernel = &isa_x86_64, .register_by_number = numbered,                          \
		.register_by_name = register_by_name, .argument_advice = advice,                \
		.may_be_unsteppable = may_be_unsteppable, .unsteppable_errno = KERNEL_ENOTSUPP, \
		.address_in_text = address_in_text, .parse_operand = x86_parse_operand,         \
	}

const struct assembly assembly_x86_64 = {
	LISTING("i386:x86-64"),
	PROBES(wide_register, "arguments are in %di, %si, %dx, %cx, %r8 and %r9; "
			      "a type such as :s32 takes the low half"),
};

const struct assembly assembly_i386 = {
	LISTING("i386"),
	PROBES(narrow_register,
	       "registers are written as %ax; arguments are at +4(%sp):x32 and on"),
};
