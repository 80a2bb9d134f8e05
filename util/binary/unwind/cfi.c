#include "binary/unwind/cfi.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <pthread.h>

#include "base/arena.h"
#include "base/intern.h"
#include "base/text.h"
#include "binary/unwind/eh-frame.h"
#include "binary/unwind/infer.h"

#define LONGEST_EXPRESSION 64
/* Start-up code without tables, as the dynamic linker's, lies this close to the entry point. */
#define ENTRY_CODE_SIZE 128
/* In clone(), so many bytes without a table lie before the new thread's first frame. */
#define LONGEST_THREAD_START 16
#define ROWS_IN_A_PROLOGUE 4

struct address_range {
	u64 start, end;
};

struct cfi_row {
	struct address_range range;
	const struct unwind_rule *rule;
};

struct cfi_table {
	const struct isa *isa;
	VEC(struct address_range) stubs; /* the PLT, for which some linkers write no table */
	u64 entry_point;		 /* 0 if a table covers it */
	Elf *debug_frame_file;
	struct code_image code;
	struct eh_frame indexed; /* empty, unless libdw would not use the index */

	/* libdw's handles are not thread-safe. The lock guards all below. */
	pthread_mutex_t lock;
	Dwarf_CFI *eh_frame;
	Dwarf *dwarf; /* for .debug_frame, opened on first need */
	struct hashmap row_by_address;
	VEC(struct cfi_row) rows;
	struct hashmap reading_by_address;
	VEC(struct code_reading) readings;
	struct intern_table rules;
	struct arena storage;
};

/*
 * BOLT puts the index after the entries, where libdw does not look for it, and an end mark among
 * the entries, where libdw stops.
 */
static void note_unwind_section(struct cfi_table *table, Elf_Scn *section, const char *name,
				u64 address)
{
	bool is_entries = str_equal(name, ".eh_frame");
	const Elf_Data *data;

	if (!is_entries && !(str_equal(name, ".eh_frame_hdr") && table->indexed.entries.size))
		return;
	data = elf_rawdata(section, NULL);
	if (data && table->isa->word_size == sizeof(u64))
		*(is_entries ? &table->indexed.entries : &table->indexed.index) =
			(struct section_copy){ address, data->d_buf, data->d_size };
}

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
		else
			note_unwind_section(table, section, name, header.sh_addr);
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

struct cfi_table *cfi_table__open(Elf *binary, Elf *debug)
{
	const struct isa *isa;
	struct cfi_table *table;
	Dwarf_Frame *entry_frame = NULL;
	struct eh_frame_row entry_row;
	GElf_Ehdr header;

	if (!gelf_getehdr(binary ? binary : debug, &header))
		return NULL;
	isa = isa__of_elf(header.e_machine);
	if (!isa__can_unwind(isa))
		return NULL;
	table = xcalloc(1, sizeof(*table));
	table->isa = table->code.isa = isa;
	table->eh_frame = binary ? dwarf_getcfi_elf(binary) : NULL;
	table->entry_point = header.e_entry;
	/* It is held for a microsecond, and sleeping on it would take ten. */
	table->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
	survey_sections(table, binary);
	survey_sections(table, debug);
	survey_code(table, binary);
	if (!dwarf_cfi_addrframe(table->eh_frame, header.e_entry, &entry_frame) ||
	    eh_frame__find(&table->indexed, isa, header.e_entry, &entry_row))
		table->entry_point = 0;
	free(entry_frame);
	return table;
}

void cfi_table__close(struct cfi_table *table)
{
	if (!table)
		return;
	dwarf_cfi_end(table->eh_frame);
	dwarf_end(table->dwarf);
	vec_free(&table->stubs);
	vec_free(&table->code.segments);
	vec_free(&table->readings);
	hashmap__free(&table->reading_by_address);
	vec_free(&table->rows);
	hashmap__free(&table->row_by_address);
	intern__free(&table->rules);
	arena__free(&table->storage);
	free(table);
}

const struct isa *cfi_table__isa(const struct cfi_table *table)
{
	return table->isa;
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
	if (count == 1 && ops->atom == DW_OP_bregx && ops->number < ISA_MOST_REGISTERS &&
	    fits_offset(ops->number2)) {
		rule->cfa_register = (u8)ops->number;
		rule->cfa_offset = (s32)ops->number2;
	} else {
		rule->cfa_expression = keep_expression(table, ops, count);
	}
	return true;
}

static struct saved_register held_in(struct cfi_table *table, u8 number, u64 holder)
{
	Dwarf_Op value = { .atom = DW_OP_bregx, .number = holder };

	return (struct saved_register){ .number = number,
					.is_value = true,
					.expression = keep_expression(table, &value, 1) };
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
		*saved = held_in(table, number, ops->number);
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
	struct rule_storage storage;
	char *bytes = (char *)storage.rule;
	size_t saved_size = rule->nr_saved * sizeof(*saved);

	memcpy(bytes, rule, sizeof(*rule));
	memcpy(bytes + sizeof(*rule), saved, saved_size);
	unwind_rule__finish(rule_storage__rule(&storage), table->isa);
	return intern__bytes(&table->rules,
			     intern__add(&table->rules, bytes, sizeof(*rule) + saved_size));
}

static void keep_ops(struct cfi_table *table, struct expression *expression)
{
	size_t size = expression->length * sizeof(*expression->ops);

	if (size)
		expression->ops =
			memcpy(arena__alloc(&table->storage, size), expression->ops, size);
}

static const struct unwind_rule *keep_stored_rule(struct cfi_table *table,
						  struct rule_storage *storage)
{
	struct unwind_rule *rule = rule_storage__rule(storage);

	keep_ops(table, &rule->cfa_expression);
	for (u8 i = 0; i < rule->nr_saved; i++)
		keep_ops(table, &rule->saved[i].expression);
	return keep_rule(table, rule, rule->saved);
}

/* libdw tells a register that is unchanged from one that is undefined by a null pointer. */
static bool is_unchanged(Dwarf_Frame *frame, u8 number)
{
	Dwarf_Op storage[3], *ops;
	size_t count;

	return dwarf_frame_register(frame, number, storage, &ops, &count) == 0 && !ops;
}

static struct cfi_row translate_frame(struct cfi_table *table, Dwarf_Frame *frame)
{
	const struct isa *isa = table->isa;
	struct saved_register saved[ISA_MOST_REGISTERS];
	struct unwind_rule rule = { 0 };
	u64 wanted = isa->callee_saved;
	Dwarf_Addr start = 0, end = 0;
	int return_column = dwarf_frame_info(frame, &start, &end, &rule.is_signal_frame);
	/* Assembly may keep its return address in another register than the usual one. */
	bool is_moved = return_column != isa->return_column;

	if (return_column < 0 || return_column >= isa->nr_registers ||
	    (is_moved && !isa__has_link_register(isa)) || !translate_cfa(table, frame, &rule))
		return (struct cfi_row){ 0 };
	/* An interrupted function may be using any register to find its frame. */
	if (rule.is_signal_frame)
		wanted = REGISTER_BIT(isa->program_counter) - 1;
	for (; wanted; wanted &= wanted - 1)
		rule.nr_saved += translate_register(table, frame, (u8)__builtin_ctzll(wanted),
						    &saved[rule.nr_saved]);
	if (translate_register(table, frame, (u8)return_column, &saved[rule.nr_saved]))
		saved[rule.nr_saved++].number =
			rule.is_signal_frame ? isa->program_counter : isa->return_column;
	else if (is_moved)
		saved[rule.nr_saved++] = held_in(table, isa->return_column, (u64)return_column);
	else
		rule.is_outermost =
			!isa__has_link_register(isa) || !is_unchanged(frame, isa->return_column);
	return (struct cfi_row){ { start, end }, keep_rule(table, &rule, saved) };
}

/* What the PLT's header has pushed by @address, on its way to the resolver; 0 in any other stub. */
static s32 pushed_by_plt_header(const struct cfi_table *table, u64 start, u64 address)
{
	const u64 longest_header = 32;
	s32 pushed = 0;

	while (start < address && address - start < longest_header) {
		struct decoded_instruction next = code_image__decode(&table->code, start);

		if (next.control != CONTROL_NEXT)
			return 0;
		for (const struct move *move = next.moves; move < next.moves + next.nr_moves;
		     move++) {
			if (move->kind == MOVE_SET && move->reg == table->isa->stack_pointer)
				pushed -= move->offset;
		}
		start += next.length;
	}
	return pushed;
}

/* For code whose frame is known without a table. */
static const struct unwind_rule *assume_rule(struct cfi_table *table, u64 address)
{
	const struct isa *isa = table->isa;
	bool is_pushed = !isa__has_link_register(isa);
	struct saved_register return_address = { .number = isa->program_counter,
						 .offset = -isa->word_size };
	struct unwind_rule rule = { .cfa_register = isa->stack_pointer,
				    .cfa_offset = is_pushed ? isa->word_size : 0,
				    .nr_saved = is_pushed };

	vec_for_each(stubs, &table->stubs) {
		if (address < stubs->start || address >= stubs->end)
			continue;
		if (!is_pushed)
			rule.cfa_offset = pushed_by_plt_header(table, stubs->start, address);
		return keep_rule(table, &rule, &return_address);
	}
	rule.is_outermost = true;
	return table->entry_point && address - table->entry_point < ENTRY_CODE_SIZE ?
		       keep_rule(table, &rule, &return_address) :
		       NULL;
}

/* musl, Go and arm64's vdso have no table for it, and the kernel's layout never changes. */
static const struct unwind_rule *signal_return_rule(struct cfi_table *table)
{
	const struct isa *isa = table->isa;
	struct saved_register saved[ISA_MOST_REGISTERS];
	struct unwind_rule rule = { .cfa_register = isa->stack_pointer,
				    .is_signal_frame = true,
				    .nr_saved = isa->nr_registers };

	for (u8 i = 0; i < isa->nr_registers; i++)
		saved[i] = (struct saved_register){ .number = isa->signal_return.context[i],
						    .offset = isa->signal_return.context_offset +
							      i * isa->word_size };
	return keep_rule(table, &rule, saved);
}

/*
 * The table of glibc's resolver tells of what the PLT pushed only after its landing pad. An
 * instruction that leaves the stack pointer alone has the frame of the next.
 */
static void mend_landing_pad(struct cfi_table *table, u64 address, struct cfi_row *row)
{
	struct decoded_instruction pad;
	struct cfi_row next = { 0 };
	Dwarf_Frame *frame = NULL;

	if (!isa__has_link_register(table->isa) || !row->rule || row->rule->nr_saved ||
	    row->rule->cfa_offset || row->rule->is_outermost)
		return;
	pad = code_image__decode(&table->code, address);
	if (pad.control == CONTROL_NEXT && !pad.nr_moves &&
	    row->range.end == address + pad.length &&
	    dwarf_cfi_addrframe(table->eh_frame, row->range.end, &frame) == 0)
		next = translate_frame(table, frame);
	free(frame);
	if (next.rule && next.rule->nr_saved == 1 &&
	    next.rule->cfa_offset == 2 * table->isa->word_size)
		row->rule = next.rule;
}

static bool read_row(struct cfi_table *table, u64 address, bool may_open, struct cfi_row *row)
{
	Dwarf_Frame *frame = NULL;

	/* A caller is looked up by the byte before its return address. */
	if (code_image__is_signal_return(&table->code, address) ||
	    code_image__is_signal_return(&table->code, address + 1)) {
		*row = (struct cfi_row){ { address, address + 1 }, signal_return_rule(table) };
		return true;
	}
	if (dwarf_cfi_addrframe(table->eh_frame, address, &frame)) {
		struct eh_frame_row indexed;

		if (eh_frame__find(&table->indexed, table->isa, address, &indexed)) {
			*row = (struct cfi_row){ { address, address + 1 },
						 keep_stored_rule(table, &indexed.storage) };
			return true;
		}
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
	mend_landing_pad(table, address, row);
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

static bool precedes_outermost_frame(struct cfi_table *table, u64 address)
{
	for (u64 next = address; next < address + LONGEST_THREAD_START; next++) {
		struct cfi_row row = { 0 };

		if (read_row(table, next, false, &row) && row.rule)
			return row.rule->is_outermost;
	}
	return false;
}

struct code_reading cfi_table__read_code(struct cfi_table *table, u64 address)
{
	struct rule_storage storage;
	struct code_reading reading;
	u32 index;

	pthread_mutex_lock(&table->lock);
	index = hashmap__get(&table->reading_by_address, address, 0);
	if (index == NO_ID) {
		bool is_inferred = infer_rule(&table->code, address, &storage);

		index = (u32)table->readings.len;
		hashmap__put(&table->reading_by_address, address, 0, index);
		vec_push(&table->readings,
			 { .rule = is_inferred ? keep_stored_rule(table, &storage) : NULL,
			   .is_dead_end = code_image__is_dead_end(&table->code, address),
			   .starts_thread = precedes_outermost_frame(table, address) });
	}
	reading = table->readings.items[index];
	pthread_mutex_unlock(&table->lock);
	return reading;
}

bool cfi_table__may_be_returned_to(const struct cfi_table *table, u64 address)
{
	return code_image__may_be_returned_to(&table->code, address);
}

static bool is_frameless(const struct cfi_table *table, const struct unwind_rule *rule)
{
	return rule && !rule->is_outermost && !rule->cfa_expression.length &&
	       rule->cfa_register == table->isa->stack_pointer && !rule->frame_record;
}

bool cfi_table__has_caller_in_link_register(struct cfi_table *table, u64 address)
{
	const struct isa *isa = table->isa;
	const size_t longest_prologue = 64;
	struct cfi_row row = find_row(table, address);
	struct code_bytes code = code_image__from(&table->code, address);

	if (!row.rule)
		row.rule = cfi_table__read_code(table, address).rule;
	if (!row.rule || row.rule->is_outermost || row.rule->is_signal_frame)
		return false;
	for (u8 i = 0; i < row.rule->nr_saved; i++) {
		/* Saved already, but the frame pointer does not lead there yet. */
		if (row.rule->saved[i].number == isa->return_column)
			return isa->may_set_frame_pointer(
				code.bytes,
				MIN(MIN(code.size, longest_prologue), row.range.end - address));
	}
	return true;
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
