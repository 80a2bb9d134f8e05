#include "unwind/cfi.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <pthread.h>

#include "base/arena.h"
#include "base/intern.h"
#include "base/text.h"
#include "base/vec.h"

#define LONGEST_EXPRESSION 64
/* Start-up code without tables, as the dynamic linker's, lies this close to the entry point. */
#define ENTRY_CODE_SIZE 128
#define ROWS_IN_A_PROLOGUE 4

struct address_range {
	u64 start, end;
};

struct cfi_row {
	struct address_range range;
	const struct unwind_rule *rule;
};

struct cfi_table {
	const struct unwind_arch *arch;
	VEC(struct address_range) stubs; /* the PLT, for which some linkers write no table */
	u64 entry_point;		 /* 0 if a table covers it */
	Elf *debug_frame_file;

	/* libdw's handles are not thread-safe. The lock guards all below. */
	pthread_mutex_t lock;
	Dwarf_CFI *eh_frame;
	Dwarf *dwarf; /* for .debug_frame, opened on first need */
	struct hashmap row_by_address;
	VEC(struct cfi_row) rows;
	struct intern_table rules;
	struct arena storage;
};

static void survey_sections(struct cfi_table *table, Elf *elf)
{
	size_t names;
	GElf_Shdr header;

	if (!elf || elf_getshdrstrndx(elf, &names))
		return;
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		const char *name = elf_strptr(elf, names, header.sh_name);

		if (!name || header.sh_type == SHT_NOBITS)
			continue;
		if (str_starts_with(name, ".plt") || str_equal(name, ".iplt"))
			vec_push(&table->stubs,
				 { header.sh_addr, header.sh_addr + header.sh_size });
		else if (str_ends_with(name, "debug_frame") && !table->debug_frame_file)
			table->debug_frame_file = elf;
	}
}

struct cfi_table *cfi_table__open(const struct unwind_arch *arch, Elf *binary, Elf *debug)
{
	struct cfi_table *table;
	Dwarf_Frame *entry_frame = NULL;
	GElf_Ehdr header;

	if (!gelf_getehdr(binary ? binary : debug, &header) ||
	    header.e_machine != arch->elf_machine)
		return NULL;
	table = xcalloc(1, sizeof(*table));
	table->arch = arch;
	table->eh_frame = binary ? dwarf_getcfi_elf(binary) : NULL;
	if (dwarf_cfi_addrframe(table->eh_frame, header.e_entry, &entry_frame))
		table->entry_point = header.e_entry;
	free(entry_frame);
	/* It is held for a microsecond, and sleeping on it would take ten. */
	table->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
	survey_sections(table, binary);
	survey_sections(table, debug);
	return table;
}

void cfi_table__close(struct cfi_table *table)
{
	if (!table)
		return;
	dwarf_cfi_end(table->eh_frame);
	dwarf_end(table->dwarf);
	vec_free(&table->stubs);
	vec_free(&table->rows);
	hashmap__free(&table->row_by_address);
	intern__free(&table->rules);
	arena__free(&table->storage);
	free(table);
}

const struct unwind_arch *cfi_table__arch(const struct cfi_table *table)
{
	return table->arch;
}

static struct expression keep_expression(struct cfi_table *table, const Dwarf_Op *ops, size_t count)
{
	struct expression_op *kept = arena__alloc(&table->storage, count * sizeof(*kept));

	for (size_t i = 0; i < count; i++)
		kept[i] = (struct expression_op){ ops[i].atom, ops[i].number, ops[i].number2 };
	return (struct expression){ kept, (u32)count };
}

static bool fits_offset(u64 number)
{
	return (s64)number == (s32)number;
}

static bool translate_cfa(struct cfi_table *table, Dwarf_Frame *frame, struct unwind_rule *rule)
{
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_frame_cfa(frame, &ops, &count) || !count || count > LONGEST_EXPRESSION)
		return false;
	if (count == 1 && ops->atom == DW_OP_bregx && ops->number < UNWIND_MOST_REGISTERS &&
	    fits_offset(ops->number2)) {
		rule->cfa_register = (u8)ops->number;
		rule->cfa_offset = (s32)ops->number2;
	} else {
		rule->cfa_expression = keep_expression(table, ops, count);
	}
	return true;
}

/*
 * Returns false if the frame does not say where the register is. libdw calls some callee-saved
 * registers undefined where they are merely untouched, so both count as unchanged.
 */
static bool translate_register(struct cfi_table *table, Dwarf_Frame *frame, u8 number,
			       struct saved_register *saved)
{
	Dwarf_Op storage[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, number, storage, &ops, &count) || !count ||
	    count > LONGEST_EXPRESSION)
		return false;
	*saved = (struct saved_register){ .number = number,
					  .is_value = ops[count - 1].atom == DW_OP_stack_value };
	count -= saved->is_value;
	if (count == 1 && ops->atom == DW_OP_regx) {
		saved->is_value = true;
		saved->expression = keep_expression(
			table, &(Dwarf_Op){ .atom = DW_OP_bregx, .number = ops->number }, 1);
	} else if (count == 2 && ops[0].atom == DW_OP_call_frame_cfa &&
		   ops[1].atom == DW_OP_plus_uconst && fits_offset(ops[1].number)) {
		saved->offset = (s32)ops[1].number;
	} else if (count != 1 || ops->atom != DW_OP_call_frame_cfa) {
		saved->expression = keep_expression(table, ops, count);
	}
	return true;
}

/* A binary has only hundreds of different rules, which then stay in the CPU's cache. */
static const struct unwind_rule *keep_rule(struct cfi_table *table, const struct unwind_rule *rule,
					   const struct saved_register *saved)
{
	char bytes[sizeof(*rule) + UNWIND_MOST_REGISTERS * sizeof(*saved)];
	size_t saved_size = rule->nr_saved * sizeof(*saved);

	memcpy(bytes, rule, sizeof(*rule));
	memcpy(bytes + sizeof(*rule), saved, saved_size);
	return intern__bytes(&table->rules,
			     intern__add(&table->rules, bytes, sizeof(*rule) + saved_size));
}

static struct cfi_row translate_frame(struct cfi_table *table, Dwarf_Frame *frame)
{
	const struct unwind_arch *arch = table->arch;
	struct saved_register saved[UNWIND_MOST_REGISTERS];
	struct unwind_rule rule = { 0 };
	u32 wanted = arch->callee_saved;
	Dwarf_Addr start = 0, end = 0;

	if (dwarf_frame_info(frame, &start, &end, &rule.is_signal_frame) != arch->program_counter ||
	    !translate_cfa(table, frame, &rule))
		return (struct cfi_row){ 0 };
	/* An interrupted function may be using any register to find its frame. */
	if (rule.is_signal_frame)
		wanted = (1U << arch->program_counter) - 1;
	for (; wanted; wanted &= wanted - 1)
		rule.nr_saved += translate_register(table, frame, (u8)__builtin_ctz(wanted),
						    &saved[rule.nr_saved]);
	rule.is_outermost =
		!translate_register(table, frame, arch->program_counter, &saved[rule.nr_saved]);
	rule.nr_saved += !rule.is_outermost;
	return (struct cfi_row){ { start, end }, keep_rule(table, &rule, saved) };
}

/* For code whose frame is known without a table. */
static const struct unwind_rule *assume_rule(struct cfi_table *table, u64 address)
{
	const struct unwind_arch *arch = table->arch;
	struct saved_register return_address = { .number = arch->program_counter,
						 .offset = -arch->word_size };
	struct unwind_rule rule = { .cfa_register = arch->stack_pointer,
				    .cfa_offset = arch->word_size,
				    .nr_saved = 1 };

	vec_for_each(stubs, &table->stubs) {
		if (address >= stubs->start && address < stubs->end)
			return keep_rule(table, &rule, &return_address);
	}
	rule.is_outermost = true;
	return table->entry_point && address - table->entry_point < ENTRY_CODE_SIZE ?
		       keep_rule(table, &rule, &return_address) :
		       NULL;
}

static bool read_row(struct cfi_table *table, u64 address, bool may_open, struct cfi_row *row)
{
	Dwarf_Frame *frame = NULL;

	if (dwarf_cfi_addrframe(table->eh_frame, address, &frame)) {
		if (table->debug_frame_file && !may_open)
			return false;
		if (table->debug_frame_file)
			table->dwarf =
				dwarf_begin_elf(steal(table->debug_frame_file), DWARF_C_READ, NULL);
		if (!table->dwarf ||
		    dwarf_cfi_addrframe(dwarf_getcfi(table->dwarf), address, &frame)) {
			*row = (struct cfi_row){ { address, address + 1 },
						 assume_rule(table, address) };
			return true;
		}
	}
	*row = translate_frame(table, frame);
	free(frame);
	return true;
}

static bool look_up(struct cfi_table *table, u64 address, bool may_open, struct cfi_row *row)
{
	bool found = true;
	u32 index;

	pthread_mutex_lock(&table->lock);
	index = hashmap__get(&table->row_by_address, address, 0);
	if (index != NO_ID) {
		*row = table->rows.items[index];
	} else if (read_row(table, address, may_open, row)) {
		hashmap__put(&table->row_by_address, address, 0, (u32)table->rows.len);
		vec_push(&table->rows, *row);
	} else {
		found = false;
	}
	pthread_mutex_unlock(&table->lock);
	return found;
}

static struct cfi_row find_row(struct cfi_table *table, u64 address)
{
	struct cfi_row row = { 0 };

	look_up(table, address, true, &row);
	return row;
}

const struct unwind_rule *cfi_table__find(struct cfi_table *table, u64 address)
{
	return find_row(table, address).rule;
}

bool cfi_table__try_to_find(struct cfi_table *table, u64 address, const struct unwind_rule **rule)
{
	struct cfi_row row = { 0 };
	bool found = look_up(table, address, false, &row);

	*rule = row.rule;
	return found;
}

static bool is_frameless(const struct cfi_table *table, const struct unwind_rule *rule)
{
	return rule && !rule->is_outermost && !rule->cfa_expression.length &&
	       rule->cfa_register == table->arch->stack_pointer;
}

bool cfi_table__lacks_frame_pointer(struct cfi_table *table, u64 address, u64 start, u64 end,
				    bool is_leaf)
{
	struct cfi_row here = find_row(table, address);
	struct cfi_row before = here, after = here;

	if (!is_frameless(table, here.rule))
		return false;
	for (int rows = ROWS_IN_A_PROLOGUE; is_leaf && rows; rows--) {
		if (before.rule && before.range.start > start)
			before = find_row(table, before.range.start - 1);
		if (after.rule && after.range.end < end)
			after = find_row(table, after.range.end);
		if ((before.rule && !is_frameless(table, before.rule)) ||
		    (after.rule && !is_frameless(table, after.rule)))
			return false;
	}
	return true;
}
