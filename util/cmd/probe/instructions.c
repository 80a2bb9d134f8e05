#include "cmd/probe/instructions.h"

#include "base/number.h"
#include "base/text.h"
#include "binary/disassembly/objdump.h"

#define LONGEST_INSTRUCTION 15 /* of any processor */
#define LARGEST_RESOLVER (16U << 10)
/* Of the code before a place that is in no known function. */
#define EXAMINED_BYTES 256

struct listed_instruction {
	u64 address;
	const char *text;
};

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
static bool next_instruction(char **rest, struct listed_instruction *instruction)
{
	for (const char *line; *rest && (line = text_next_line(rest));) {
		const char *end = scan_hex(line, &instruction->address);

		instruction->text =
			end && *end == ':' && is_blank(end[1]) ? strchr(end + 2, '\t') : NULL;
		if (instruction->text++)
			return true;
	}
	return false;
}

/* Unwind rules change only between instructions, and even a stripped binary has them. */
static u64 find_known_start(struct probe_image *image, u64 address)
{
	const struct image_function *function = probe_image__function_at(image, address);
	struct eh_frame_row row;
	const struct unwind_rule *rule = function ? NULL : probe_image__rule(image, address, &row);

	/* The rules of a signal trampoline start a byte early. */
	return function ? function->address : rule && !rule->is_signal_frame ? row.start : 0;
}

static unsigned int fixed_instruction_size(const struct probe_image *image)
{
	const struct probe_rules *rules = probe_image__rules(image);

	return rules ? rules->instruction_size : 0;
}

struct error *check_alignment(const struct probe_image *image, u64 offset)
{
	unsigned int size = fixed_instruction_size(image);

	if (!size || offset % size == 0)
		return NULL;
	return error__remedy(error__new("it is inside an instruction"),
			     "instructions start at multiples of %u", size);
}

struct error *check_instruction_start(struct probe_image *image, u64 known_start, u64 address)
{
	struct listed_instruction before = { .text = "" }, instruction = { 0 };
	struct error *error;
	STRBUF(listing);

	if (fixed_instruction_size(image))
		return NULL;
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
		if (strstr(instruction.text, "(bad)") || strstr(instruction.text, "<unknown>"))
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

/* NULL where there is none, or we could not judge it. */
static const struct unwind_rule *rule_at(struct probe_image *image, u64 address,
					 struct eh_frame_row *row)
{
	return isa__can_unwind(probe_image__isa(image)) ? probe_image__rule(image, address, row) :
							  NULL;
}

struct error *check_return_probe(struct probe_image *image, u64 address)
{
	const struct image_function *function = probe_image__function_at(image, address);
	const struct isa *isa = probe_image__isa(image);
	struct eh_frame_row row;
	const struct unwind_rule *rule = rule_at(image, address, &row);

	if (elf_file__section(image->dso->binary, ".go.buildinfo", NULL))
		return unchecked(
			error__new("a return probe crashes a Go program when its stack moves"));
	if ((rule && !unwind_rule__is_at_entry(rule, isa)) ||
	    (function && (function->address != address || strstr(function->name, ".cold"))))
		return error__new(
			"no call arrives there, so a return probe would corrupt the stack");
	/* With a link register, some compilers leave the first rule in force through the prologue.
	 */
	if (!function && (!rule || (isa__has_link_register(isa) && row.start != address)))
		return unchecked(
			error__new("no symbol or unwind rule shows that a function starts there"));
	return NULL;
}

struct error *check_hazards(const struct probe_image *image, u64 address, bool is_return)
{
	const struct probe_rules *rules = probe_image__rules(image);
	const struct image_function *function;
	struct code_bytes before;
	const char *hazard;
	u64 start, offset;

	if (!rules || !rules->hazard_after)
		return NULL;
	function = probe_image__function_at(image, address);
	start = function ? function->address : address - MIN(address, EXAMINED_BYTES);
	while (start < address && !probe_image__file_offset(image, start, &offset))
		start++;
	before = probe_image__code(image, start, address);
	hazard = rules->hazard_after(&before, is_return);
	return hazard ? error__new("%s", hazard) : NULL;
}

static bool starts_function(struct probe_image *image, u64 address)
{
	const struct image_function *function;
	const struct unwind_rule *rule;
	struct eh_frame_row row;
	u64 offset;

	if (!address || !probe_image__file_offset(image, address, &offset))
		return false;
	function = probe_image__function_at(image, address);
	if (function)
		return function->address == address;
	rule = rule_at(image, address, &row);
	return rule && row.start == address &&
	       unwind_rule__is_at_entry(rule, probe_image__isa(image));
}

static struct error *find_taken_addresses(struct probe_image *image,
					  const struct image_function *function, u64_vec *addresses)
{
	const struct probe_rules *rules = probe_image__rules(image);
	bool is_fixed = image->dso->binary->header.e_type == ET_EXEC;
	struct listed_instruction instruction;
	STRBUF(listing);

	if (!rules)
		return NULL;
	if (function->size > LARGEST_RESOLVER)
		return error__new("its resolver is larger than the limit of %u KiB",
				  LARGEST_RESOLVER >> 10);
	if (rules->addresses_in_code) {
		struct code_bytes code = probe_image__code(image, function->address,
							   function->address + function->size);

		rules->addresses_in_code(&code, addresses);
		return NULL;
	}
	TRY(disassemble(image, function->address, function->size, &listing));
	for (char *rest = listing.data; next_instruction(&rest, &instruction);)
		vec_push(addresses, rules->address_in_text(instruction.text, is_fixed));
	return NULL;
}

struct error *find_ifunc_choices(struct probe_image *image, const struct image_function *resolver,
				 u64_vec *addresses)
{
	autovec u64_vec taken = { 0 };

	TRY(find_taken_addresses(image, resolver, &taken));
	vec_for_each(address, &taken) {
		if (starts_function(image, *address))
			vec_push(addresses, *address);
	}
	if (addresses->len)
		return NULL;
	return error__remedy(
		error__new("its resolver does not show what it chooses among"),
		"probe the implementations by their names, which -F --filter '*' lists");
}

bool is_unusual_instruction(const struct probe_image *image, u64 address)
{
	const struct probe_rules *rules = probe_image__rules(image);
	struct code_bytes code =
		probe_image__code(image, address, address + MAX(fixed_instruction_size(image), 1));

	return !rules || !code.size || rules->may_be_unsteppable(code.bytes, code.size);
}
