#include "annotate/disassembly.h"

#include "annotate/objdump.h"
#include "base/number.h"
#include "base/text.h"
#include "symbol/elf-file.h"

#define TAB_WIDTH 8

void text_add_without_tabs(struct strbuf *out, const char *text)
{
	size_t start = out->len;

	for (;; text++) {
		size_t length = strcspn(text, "\t");

		text_add_printable(out, text, length);
		text += length;
		if (!*text)
			return;
		strbuf__fill(out, ' ', TAB_WIDTH - (out->len - start) % TAB_WIDTH);
	}
}

static const char *keep(struct disassembly *code, const char *text)
{
	STRBUF(plain);

	text_add_without_tabs(&plain, text);
	return arena__strdup(&code->storage, strbuf__str(&plain));
}

static const char *skip_prefixes(const char *text)
{
	static const char *const prefixes[] = { "bnd", "notrack", "rep",    "repz",   "repne",
						"cs",  "ds",	  "addr32", "data16", "rex.W" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		const char *rest = str_after(text, prefixes[i]);

		if (rest && is_blank(*rest))
			return skip_prefixes(text_skip_space(rest));
	}
	return text;
}

/* Of x86 and arm64. A pattern that ends in a space is a whole mnemonic. */
static enum flow flow_of(const char *text)
{
	static const struct {
		const char *pattern;
		enum flow flow;
	} kinds[] = { { "call", FLOW_CALL },  { "bl ", FLOW_CALL },   { "blr ", FLOW_CALL },
		      { "ret", FLOW_RETURN }, { "j", FLOW_JUMP },     { "loop", FLOW_JUMP },
		      { "b ", FLOW_JUMP },    { "b.", FLOW_JUMP },    { "br ", FLOW_JUMP },
		      { "cbz ", FLOW_JUMP },  { "cbnz ", FLOW_JUMP }, { "tbz ", FLOW_JUMP },
		      { "tbnz ", FLOW_JUMP } };
	const char *mnemonic = skip_prefixes(text);

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (str_starts_with(mnemonic, kinds[i].pattern))
			return kinds[i].flow;
	}
	return FLOW_ON;
}

/* A direct target is the last operand: "11bd <f+0x32>", or "0x11bd" in code without symbols. */
static const char *find_target(const char *text, u64 *target)
{
	const char *name = strstr(text, " <");
	const char *end = name ? name : text + strlen(text);
	const char *comment = strstr(text, " # ");
	const char *operand = end;

	while (operand > text && operand[-1] != ' ')
		operand--;
	if ((comment && comment < end) || (!name && !str_starts_with(operand, "0x")))
		return NULL;
	return scan_hex(operand, target) == end ? end : NULL;
}

struct symbol *disassembly__symbol_at(const struct disassembly *code, u64 address)
{
	const struct symbol *symbol = code->symbol;

	/* A jitdump's functions lie in another order than they did in memory. */
	if (symbol->dso->jitdump && disassembly__find(code, address) == NO_ID)
		return NULL;
	return dso__find_symbol(symbol->dso, address - code->start + symbol->start);
}

/* In a stripped binary objdump names a target after the nearest export, another function. */
static bool knows_better_names(const struct dso *dso)
{
	return dso->binary && !dso->binary->symtab && (dso->debug || dso->mini_debug);
}

static void rename_target(struct disassembly *code, struct instruction *instruction,
			  const char *operand_end)
{
	const struct symbol *symbol = disassembly__symbol_at(code, instruction->target);
	u64 offset;
	STRBUF(text);

	if (!symbol)
		return;
	offset = instruction->target - code->start + code->symbol->start - symbol->start;
	strbuf__add(&text, instruction->text, (size_t)(operand_end - instruction->text));
	if (offset)
		strbuf__addf(&text, " <%s+%#llx>", symbol->name, offset);
	else
		strbuf__addf(&text, " <%s>", symbol->name);
	instruction->text = arena__strdup(&code->storage, text.data);
}

/* @fields is "BYTES<tab>TEXT". */
static void add_instruction(struct disassembly *code, u64 address, char *fields)
{
	struct instruction instruction = { .address = address };
	char *tab = strchr(fields, '\t');
	const char *operand_end = NULL;

	if (!tab || address - code->start >= code->symbol->end - code->symbol->start ||
	    (code->instructions.len && address <= vec_last(&code->instructions).address))
		return;
	*tab = '\0';
	instruction.bytes = keep(code, text_trim(fields));
	instruction.text = keep(code, text_trim(tab + 1));
	instruction.flow = flow_of(instruction.text);
	if (instruction.flow == FLOW_JUMP || instruction.flow == FLOW_CALL)
		operand_end = find_target(instruction.text, &instruction.target);
	instruction.has_target = operand_end != NULL;
	if (operand_end && knows_better_names(code->symbol->dso))
		rename_target(code, &instruction, operand_end);
	vec_push(&code->instructions, instruction);
}

static void parse_line(struct disassembly *code, char *line)
{
	u64 address;
	const char *end = scan_hex(line, &address);
	bool is_heading = !code->instructions.len && str_ends_with(line, ":");

	if (end && *end == ':' && is_blank(end[1]))
		add_instruction(code, address, line + (text_skip_space(end + 1) - line));
	else if (is_heading && str_starts_with(line, "Disassembly of section "))
		code->section = keep(code, line);
	else if (is_heading && end && str_starts_with(end, " <"))
		code->label = keep(code, line);
}

struct error *disassembly__read(struct disassembly *code, const struct symbol *symbol,
				const struct annotate_options *options)
{
	const struct dso *dso = symbol->dso;
	STRBUF(listing);

	*code = (struct disassembly){ .symbol = symbol };
	TRY(objdump__run(symbol, options, &code->start, &listing));
	for (char *rest = listing.data, *line; rest && (line = text_next_line(&rest));)
		parse_line(code, line);
	if (!code->instructions.len)
		return error__remedy(error__new("objdump listed no instructions for it"),
				     "for another architecture, name its objdump with --objdump");
	if (!code->label || dso->jitdump || knows_better_names(dso)) {
		autofree char *label = xasprintf("%016llx <%s>:", code->start, symbol->name);

		code->label = arena__strdup(&code->storage, label);
	}
	if (!code->section || dso->jitdump)
		code->section = "Disassembly of section .text:";
	return NULL;
}

u32 disassembly__find(const struct disassembly *code, u64 address)
{
	u32 low = 0, high = (u32)code->instructions.len;

	if (address - code->start >= code->symbol->end - code->symbol->start)
		return NO_ID;
	while (high - low > 1) {
		u32 middle = low + (high - low) / 2;

		if (code->instructions.items[middle].address <= address)
			low = middle;
		else
			high = middle;
	}
	return low;
}

void disassembly__free(struct disassembly *code)
{
	vec_free(&code->instructions);
	arena__free(&code->storage);
}
