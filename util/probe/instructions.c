#include "probe/instructions.h"

#include <dwarf.h>

#include "annotate/objdump.h"
#include "base/number.h"
#include "base/text.h"

#define LONGEST_INSTRUCTION 15

struct instruction {
	u64 address;
	const char *text;
};

static bool is_x86(const struct probe_image *image)
{
	u16 machine = image->dso->binary->header.e_machine;

	return machine == EM_X86_64 || machine == EM_386;
}

static struct error *unchecked(struct error *error)
{
	error->code = PLACE_IS_UNCHECKED;
	return error;
}

static struct error *disassemble(struct probe_image *image, u64 start, u64 size,
				 struct strbuf *listing)
{
	struct symbol range = { .dso = image->dso };

	if (!probe_image__file_offset(image, start, &range.start))
		return error__new("%#llx is not in the code of %s", start, image->label);
	range.end = range.start + size;
	return objdump__run(&range, &(struct annotate_options){ 0 }, &start, listing);
}

/* Takes the next line of the form "ADDRESS:\tBYTES\tTEXT" off the listing. */
static bool next_instruction(char **rest, struct instruction *instruction)
{
	for (const char *line; *rest && (line = text_next_line(rest));) {
		const char *end = scan_hex(line, &instruction->address);

		instruction->text =
			end && str_starts_with(end, ":\t") ? strchr(end + 2, '\t') : NULL;
		if (instruction->text++)
			return true;
	}
	return false;
}

/* Unwind rules change only between instructions, and even a stripped binary has them. */
static u64 find_known_start(struct probe_image *image, u64 address)
{
	const struct image_function *function = probe_image__function_at(image, address);
	autofree Dwarf_Frame *frame = function ? NULL : probe_image__frame(image, address);
	Dwarf_Addr start = 0;
	bool is_signal_frame = false;

	if (frame)
		dwarf_frame_info(frame, &start, NULL, &is_signal_frame);
	/* The rules of a signal trampoline start a byte early. */
	return function ? function->address : is_signal_frame ? 0 : start;
}

struct error *check_instruction_start(struct probe_image *image, u64 known_start, u64 address)
{
	struct instruction before = { .text = "" }, instruction = { 0 };
	struct error *error;
	STRBUF(listing);

	if (!known_start)
		known_start = find_known_start(image, address);
	if (!known_start)
		return unchecked(
			error__new("no symbol or unwind rule shows where its instructions start"));
	if (known_start == address)
		return NULL;
	error = disassemble(image, known_start, address - known_start + LONGEST_INSTRUCTION + 1,
			    &listing);
	if (error)
		return unchecked(
			error__context(error, "cannot check that an instruction starts there"));
	for (char *rest = listing.data;
	     next_instruction(&rest, &instruction) && instruction.address < address;
	     before = instruction) {
		if (strstr(instruction.text, "(bad)"))
			return unchecked(
				error__new("objdump cannot decode the instruction at %#llx",
					   instruction.address));
	}
	if (instruction.address == address)
		return NULL;
	error = error__new("it is inside the instruction '%s', which a probe would corrupt",
			   before.text);
	if (instruction.address < address)
		return error__remedy(error, "that one starts at %#llx", before.address);
	return error__remedy(error, "instructions start at +%llu (%#llx) and +%llu (%#llx)",
			     before.address - known_start, before.address,
			     instruction.address - known_start, instruction.address);
}

static bool frame_is_fresh(const struct probe_image *image, Dwarf_Frame *frame)
{
	bool is_64_bit = image->dso->binary->header.e_machine == EM_X86_64;
	u64 stack_pointer = is_64_bit ? 7 : 4, word = is_64_bit ? 8 : 4;
	int return_column = dwarf_frame_info(frame, NULL, NULL, NULL);
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, return_column, room, &ops, &count) || !count)
		return false;
	return dwarf_frame_cfa(frame, &ops, &count) == 0 && count == 1 &&
	       ops->atom == DW_OP_bregx && ops->number == stack_pointer && ops->number2 == word;
}

struct error *check_return_probe(struct probe_image *image, u64 address)
{
	const struct image_function *function = probe_image__function_at(image, address);
	autofree Dwarf_Frame *frame = is_x86(image) ? probe_image__frame(image, address) : NULL;

	if (elf_file__section(image->dso->binary, ".go.buildinfo", NULL))
		return unchecked(
			error__new("a return probe crashes a Go program when its stack moves"));
	if ((frame && !frame_is_fresh(image, frame)) ||
	    (function && (function->address != address || strstr(function->name, ".cold"))))
		return error__new(
			"no call arrives there, so a return probe would corrupt the stack");
	if (!frame && !function)
		return unchecked(
			error__new("no symbol or unwind rule shows that a function starts there"));
	return NULL;
}

static bool starts_function(struct probe_image *image, u64 address)
{
	const struct image_function *function;
	autofree Dwarf_Frame *frame = NULL;
	Dwarf_Addr start = 0;
	u64 offset;

	if (!probe_image__file_offset(image, address, &offset))
		return false;
	function = probe_image__function_at(image, address);
	if (function)
		return function->address == address;
	frame = probe_image__frame(image, address);
	return frame && dwarf_frame_info(frame, &start, NULL, NULL) >= 0 && start == address &&
	       frame_is_fresh(image, frame);
}

struct error *find_ifunc_choices(struct probe_image *image, const struct image_function *resolver,
				 u64_vec *addresses)
{
	bool is_fixed = image->dso->binary->header.e_type == ET_EXEC;
	struct instruction instruction;
	STRBUF(listing);

	TRY(disassemble(image, resolver->address, resolver->size, &listing));
	for (char *rest = listing.data; is_x86(image) && next_instruction(&rest, &instruction);) {
		const char *operand = NULL;
		u64 address;

		/* As in "lea 0x4d2(%rip),%rax # 1130 <f>" and "mov $0x401130,%eax". */
		if (str_starts_with(instruction.text, "lea"))
			operand = strchr(instruction.text, '#');
		else if (is_fixed && str_starts_with(instruction.text, "mov"))
			operand = strchr(instruction.text, '$');
		if (operand && scan_hex(text_skip_space(operand + 1), &address) &&
		    starts_function(image, address))
			vec_push(addresses, address);
	}
	if (addresses->len)
		return NULL;
	return error__remedy(
		error__new("its resolver does not show what it chooses among"),
		"probe the implementations by their names, which -F --filter '*' lists");
}

bool is_unusual_instruction(const struct probe_image *image, u64 address)
{
	/* Segment, size and lock prefixes; vector encodings; interrupts; ports; privilege. */
	static const u8 first_bytes[] = { 0x26, 0x2e, 0x36, 0x3e, 0x66, 0x67, 0xf0, 0x62, 0x8f,
					  0xc4, 0xc5, 0xd5, 0xcc, 0xcd, 0xce, 0xcf, 0xf1, 0x0f,
					  0x8e, 0xf4, 0xfa, 0xfb, 0x6c, 0x6d, 0x6e, 0x6f, 0xe4,
					  0xe5, 0xe6, 0xe7, 0xec, 0xed, 0xee, 0xef };
	size_t size = 0;
	const char *bytes = elf_rawfile(image->dso->binary->elf, &size);
	u64 offset;

	if (!is_x86(image) || !probe_image__file_offset(image, address, &offset) || offset >= size)
		return true;
	return memchr(first_bytes, bytes[offset], sizeof(first_bytes));
}
