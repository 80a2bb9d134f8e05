#include "binary/unwind/cfi.h"

#include <gelf.h>

#include "base/text.h"
#include "binary/unwind/go-rules.h"

/* Start-up code without tables, as the dynamic linker's, lies this close to the entry point. */
#define ENTRY_CODE_SIZE 128
/* A signal trampoline that has a table is no longer than this, and nor is the PLT's header. */
#define LONGEST_STUB 32

static void survey_stubs(struct cfi_table *table, Elf *elf)
{
	size_t names;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; !elf_getshdrstrndx(elf, &names) &&
				      (section = elf_nextscn(elf, section)) &&
				      gelf_getshdr(section, &header);) {
		const char *name = elf_strptr(elf, names, header.sh_name);

		if (name && header.sh_type != SHT_NOBITS &&
		    (str_starts_with(name, ".plt") || str_equal(name, ".iplt")))
			vec_push(&table->stubs,
				 { .size = header.sh_size, .address = header.sh_addr });
	}
}

static void survey_code(struct cfi_table *table, Elf *binary)
{
	size_t size = 0;
	const u8 *bytes = binary ? (const u8 *)elf_rawfile(binary, &size) : NULL;
	GElf_Phdr segment;

	for (int i = 0; bytes && gelf_getphdr(binary, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X && segment.p_offset < size)
			vec_push(&table->code.segments,
				 { bytes + segment.p_offset,
				   MIN(segment.p_filesz, size - segment.p_offset),
				   segment.p_vaddr });
	}
}

struct cfi_table *cfi_table__open(Elf *binary, Elf *debug, const struct go_table *go)
{
	struct cfi_table *table;
	struct eh_frame_row row;
	GElf_Ehdr header;

	if (!gelf_getehdr(binary ? binary : debug, &header) ||
	    !isa__can_unwind(isa__of_elf(header.e_machine)))
		return NULL;
	table = xcalloc(1, sizeof(*table));
	table->code.isa = isa__of_elf(header.e_machine);
	table->go = go;
	frame_tables__open(&table->tables, binary, debug);
	survey_stubs(table, binary ? binary : debug);
	survey_code(table, binary);
	if (!eh_frame__find(&table->tables.eh_frame, table->code.isa, header.e_entry, &row))
		table->entry_point = header.e_entry;
	return table;
}

void cfi_table__close(struct cfi_table *table)
{
	if (!table)
		return;
	frame_tables__close(&table->tables);
	vec_free(&table->stubs);
	vec_free(&table->code.segments);
	free(table);
}

static struct unwind_rule *begin_untabled_rule(const struct isa *isa, u64 address,
					       struct eh_frame_row *row)
{
	struct unwind_rule *rule = rule_storage__begin(&row->storage);

	row->function_start = row->start = address;
	row->function_end = row->end = address + 1;
	rule->cfa_register = isa->stack_pointer;
	return rule;
}

/* For code whose frame is known without a table. */
static struct unwind_rule *assume_rule(const struct cfi_table *table, u64 address,
				       struct eh_frame_row *row)
{
	const struct isa *isa = table->code.isa;
	struct unwind_rule *rule = begin_untabled_rule(isa, address, row);

	if (!isa__has_link_register(isa)) {
		rule->cfa_offset = isa->word_size;
		rule->saved[rule->nr_saved++] =
			(struct saved_register){ isa->program_counter, .offset = -isa->word_size };
	}
	vec_for_each(stubs, &table->stubs) {
		if (address - stubs->address < stubs->size) {
			row->function_start = stubs->address;
			return rule;
		}
	}
	rule->is_outermost = true;
	return table->entry_point && address - table->entry_point < ENTRY_CODE_SIZE ? rule : NULL;
}

/* musl, Go and arm64's vdso have no table for it, and the kernel's layout never changes. */
static const struct unwind_rule *signal_return_rule(const struct isa *isa, u64 address,
						    struct eh_frame_row *row)
{
	struct unwind_rule *rule = begin_untabled_rule(isa, address, row);

	rule->is_signal_frame = true;
	for (u8 i = 0; i < isa->nr_registers; i++)
		rule->saved[rule->nr_saved++] =
			(struct saved_register){ isa->signal_return.context[i],
						 .offset = isa->signal_return.context_offset +
							   i * isa->word_size };
	unwind_rule__finish(rule, isa);
	return rule;
}

static void count_what_plt_pushed(const struct cfi_table *table, u64 address,
				  const struct eh_frame_row *row, struct unwind_rule *rule)
{
	const struct isa *isa = table->code.isa;
	struct code_bytes function = code_image__from(&table->code, row->function_start);
	const struct unwind_rule *telling = rule;
	struct eh_frame_row second;
	u32 pushed;

	/* A table may tell what lay on the stack at the entry only after a landing pad. */
	if (address == row->function_start && row->end < row->function_end)
		telling = frame_tables__find(&table->tables, isa, row->end, &second);
	pushed =
		isa->pushed_by_plt(&function, address,
				   telling ? unwind_rule__slot_of(telling, isa->return_column) : 0);
	rule->cfa_offset = (s32)((u32)rule->cfa_offset + pushed);
	for (u8 i = 0; i < rule->nr_saved; i++)
		rule->saved[i].offset = (s32)((u32)rule->saved[i].offset - pushed);
	unwind_rule__finish(rule, isa);
}

/* This spares paging in the code of most frames. */
static bool may_be_stub(const struct eh_frame_row *row, u64 address)
{
	return address + 1 == row->function_end ||
	       row->function_end - row->function_start <= LONGEST_STUB;
}

const struct unwind_rule *cfi_table__find(const struct cfi_table *table, u64 address,
					  struct eh_frame_row *row)
{
	const struct isa *isa = table->code.isa;
	/* Go's .debug_frame knows neither its frame pointers nor its changes of stack. */
	struct unwind_rule *rule =
		table->go ? go_rule__find(table->go, &table->code, address, row) : NULL;

	if (!rule)
		rule = frame_tables__find(&table->tables, isa, address, row);
	/* A caller is looked up by the byte before its return address. */
	if ((!rule || may_be_stub(row, address)) &&
	    (code_image__is_signal_return(&table->code, address) ||
	     code_image__is_signal_return(&table->code, address + 1)))
		return signal_return_rule(isa, address, row);
	if (!rule)
		rule = assume_rule(table, address, row);
	if (rule && isa->pushed_by_plt && !rule->is_signal_frame && !rule->cfa_expression.length &&
	    rule->cfa_register == isa->stack_pointer)
		count_what_plt_pushed(table, address, row, rule);
	return rule;
}

void cfi_table__narrow(const struct cfi_table *table, u64 address, struct eh_frame_row *row)
{
	u64 body = row->function_start + (table->code.isa->pushed_by_plt ? LONGEST_STUB : 0);
	bool is_alone = address < body || may_be_stub(row, address);

	row->start = is_alone ? address : MAX(row->start, body);
	row->end = is_alone ? address + 1 : MIN(row->end, row->function_end - 1);
}
