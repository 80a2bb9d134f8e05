#include "binary/disassembly/disassembly.h"

#include <fnmatch.h>

#include "base/number.h"
#include "base/search.h"
#include "base/text.h"
#include "binary/disassembly/objdump.h"
#include "binary/symbol/dso-lookup.h"
#include "binary/symbol/elf-file.h"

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

const char *keep_without_tabs(struct arena *storage, const char *text)
{
	STRBUF(plain);

	text_add_without_tabs(&plain, text);
	return arena__strdup(storage, strbuf__str(&plain));
}

static bool is_one_of(const char *pattern, const char *mnemonic)
{
	return pattern && fnmatch(pattern, mnemonic, FNM_EXTMATCH) == 0;
}

static enum flow flow_of(const struct listing_rules *rules, const char *text)
{
	char mnemonic[32];

	do {
		size_t length = strcspn(text, " ");

		snprintf(mnemonic, sizeof(mnemonic), "%.*s", (int)length, text);
		text = text_skip_space(text + length);
	} while (is_one_of(rules->prefixes, mnemonic));
	if (is_one_of(rules->jumps, mnemonic))
		return FLOW_JUMP;
	if (is_one_of(rules->calls, mnemonic))
		return FLOW_CALL;
	return is_one_of(rules->returns, mnemonic) ? FLOW_RETURN : FLOW_ON;
}

/* A direct target is the last operand: "11bd <f+0x32>", or "0x11bd" in code without symbols. */
static const char *find_target(const struct listing_rules *rules, const char *text, u64 *target)
{
	const char *end = strstr(text, rules->comment) ?: text + strlen(text);
	const char *name = memmem(text, (size_t)(end - text), " <", 2);
	const char *operand;

	for (end = name ?: end; end > text && end[-1] == ' ';)
		end--;
	for (operand = end; operand > text && operand[-1] != ' ' && operand[-1] != ',';)
		operand--;
	if (!name && !str_starts_with(operand, "0x"))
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
	return dso->binary && !dso->binary->symtab && (dso->debug || dso->mini_debug || dso->go);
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
	const struct listing_rules *rules = listing_rules_of(code->symbol->dso);
	struct instruction instruction = { .address = address };
	char *tab = strchr(fields, '\t');
	const char *operand_end = NULL;

	if (!tab || address - code->start >= code->symbol->end - code->symbol->start ||
	    (code->instructions.len && address <= vec_last(&code->instructions).address))
		return;
	*tab = '\0';
	instruction.bytes = keep_without_tabs(&code->storage, text_trim(fields));
	instruction.text = keep_without_tabs(&code->storage, text_trim(tab + 1));
	instruction.flow = rules ? flow_of(rules, instruction.text) : FLOW_ON;
	if (instruction.flow == FLOW_JUMP || instruction.flow == FLOW_CALL)
		operand_end = find_target(rules, instruction.text, &instruction.target);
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
		code->section = keep_without_tabs(&code->storage, line);
	else if (is_heading && end && str_starts_with(end, " <"))
		code->label = keep_without_tabs(&code->storage, line);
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
	if (!code->instructions.len) {
		disassembly__free(code);
		return error__remedy(error__new("objdump listed no instructions for it"),
				     "for another architecture, name its objdump with --objdump");
	}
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
	size_t count = vec_count_until(&code->instructions, address, address);

	if (address - code->start >= code->symbol->end - code->symbol->start)
		return NO_ID;
	return count ? (u32)count - 1 : 0;
}

void disassembly__free(struct disassembly *code)
{
	vec_free(&code->instructions);
	arena__free(&code->storage);
}
