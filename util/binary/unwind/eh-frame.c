#include "binary/unwind/eh-frame.h"

#include <dwarf.h>

#include "base/cursor.h"

/* Compilers remember one state at a time. */
#define MOST_REMEMBERED 2
#define INDEX_ENTRY_SIZE 8

enum location_kind {
	UNCHANGED,
	UNDEFINED,
	AT_OFFSET,
	IS_OFFSET,
	IN_REGISTER,
	AT_EXPRESSION,
	IS_EXPRESSION,
};

/* For an expression, @operand is the offset of its block in the entries. */
struct location {
	u8 kind;
	s32 operand;
};

struct frame_description {
	struct location cfa; /* IS_OFFSET from the register, or IS_EXPRESSION */
	u8 cfa_register;
	struct location registers[ISA_MOST_REGISTERS];
};

/* What a CIE says about its functions. */
struct common_entry {
	u64 code_alignment;
	s64 data_alignment;
	u8 pointer_encoding;
	bool has_augmentation, is_signal_frame;
	struct cursor instructions;
};

struct interpreter {
	const struct section_copy *entries;
	struct common_entry common;
	u64 position, target;
	struct frame_description now, initial, remembered[MOST_REMEMBERED];
	size_t nr_remembered;
};

static u64 read_leb128(struct cursor *cursor, bool is_signed)
{
	u64 value = 0;

	for (unsigned int shift = 0; shift < 64; shift += 7) {
		u8 byte = cursor__u8(cursor);

		value |= (u64)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return is_signed && byte & 0x40 ? value | ~0x7fULL << shift : value;
	}
	cursor->failed = true;
	return 0;
}

static u64 read_number(struct cursor *cursor, u8 encoding)
{
	switch (encoding & 0x0f) {
	case DW_EH_PE_uleb128:
	case DW_EH_PE_sleb128:
		return read_leb128(cursor, encoding & DW_EH_PE_signed);
	case DW_EH_PE_udata2:
		return cursor__u16(cursor);
	case DW_EH_PE_sdata2:
		return (u64)(int16_t)cursor__u16(cursor);
	case DW_EH_PE_udata4:
		return cursor__u32(cursor);
	case DW_EH_PE_sdata4:
		return (u64)(s32)cursor__u32(cursor);
	case DW_EH_PE_absptr:
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return cursor__u64(cursor);
	default:
		cursor->failed = true;
		return 0;
	}
}

static u64 address_of(const struct section_copy *section, const struct cursor *cursor)
{
	return section->address + (u64)(cursor->next - section->bytes);
}

static u64 read_pointer(const struct section_copy *section, struct cursor *cursor, u8 encoding)
{
	u64 base = (encoding & 0x70) == DW_EH_PE_pcrel ? address_of(section, cursor) : 0;

	cursor->failed |= (encoding & 0x70) > DW_EH_PE_pcrel;
	return base + read_number(cursor, encoding);
}

static struct cursor take_block(struct cursor *cursor, u64 size)
{
	const void *bytes = cursor__take(cursor, size);
	struct cursor block = cursor__over(bytes, bytes ? size : 0, false);

	block.failed = !bytes;
	return block;
}

static struct cursor cursor_at(const struct section_copy *section, u64 offset)
{
	struct cursor cursor = cursor__over(section->bytes, section->size, false);

	cursor__take(&cursor, offset);
	return cursor;
}

static struct cursor open_entry(const struct section_copy *entries, u64 address)
{
	struct cursor cursor = cursor_at(entries, address - entries->address);

	return take_block(&cursor, cursor__u32(&cursor));
}

/* Returns the sorted pairs of a function's address and its entry's, or NULL. */
static const u8 *open_index(const struct section_copy *index, u64 *first_entry, u64 *count)
{
	struct cursor cursor = cursor_at(index, 0);
	const u8 *header = cursor__take(&cursor, 4);

	if (!header || header[0] != 1 || header[3] != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
		return NULL;
	*first_entry = read_pointer(index, &cursor, header[1]);
	*count = read_number(&cursor, header[2]);
	return *count ? cursor__take_array(&cursor, *count, INDEX_ENTRY_SIZE) : NULL;
}

static u64 indexed_address(const struct section_copy *index, const u8 *field)
{
	return index->address + (u64)(s32)load_u32(field);
}

bool eh_frame__locate_entries(const struct section_copy *index, u64 *first, u64 *last)
{
	u64 count;
	const u8 *pairs = open_index(index, first, &count);

	if (!pairs)
		return false;
	*last = *first;
	for (u64 i = 0; i < count; i++)
		*last = MAX(*last, indexed_address(index, pairs + i * INDEX_ENTRY_SIZE + 4));
	return true;
}

/* The entry of the last function that starts at or before @address, or 0. */
static u64 search_index(const struct section_copy *index, u64 address)
{
	u64 first_entry, after = 0, high = 0;
	const u8 *pairs = open_index(index, &first_entry, &high);

	while (pairs && after < high) {
		u64 middle = after + (high - after) / 2;

		if (indexed_address(index, pairs + middle * INDEX_ENTRY_SIZE) <= address)
			after = middle + 1;
		else
			high = middle;
	}
	return after ? indexed_address(index, pairs + after * INDEX_ENTRY_SIZE - 4) : 0;
}

static bool read_common_entry(struct cursor cursor, const struct isa *isa,
			      struct common_entry *common)
{
	const char *augmentation;
	struct cursor data;

	if (cursor__u32(&cursor) || cursor__u8(&cursor) > 3)
		return false;
	augmentation = cursor__cstring(&cursor);
	common->has_augmentation = *augmentation == 'z';
	common->code_alignment = read_leb128(&cursor, false);
	common->data_alignment = (s64)read_leb128(&cursor, true);
	if (cursor__u8(&cursor) != isa->return_column)
		return false;
	data = take_block(&cursor, common->has_augmentation ? read_leb128(&cursor, false) : 0);
	for (const char *letter = augmentation + common->has_augmentation; *letter; letter++) {
		if (*letter == 'R')
			common->pointer_encoding = cursor__u8(&data);
		else if (*letter == 'P')
			read_number(&data, cursor__u8(&data));
		else if (*letter == 'L')
			cursor__u8(&data);
		else if (*letter == 'S')
			common->is_signal_frame = true;
		else if (*letter != 'B') /* which key signs return addresses */
			return false;
	}
	common->instructions = cursor;
	return !data.failed;
}

static s32 read_factored(const struct interpreter *run, struct cursor *cursor, bool is_signed)
{
	return (s32)(read_leb128(cursor, is_signed) * (u64)run->common.data_alignment);
}

static s32 skip_expression(const struct interpreter *run, struct cursor *cursor)
{
	s32 offset = (s32)(cursor->next - run->entries->bytes);

	cursor__take(cursor, read_leb128(cursor, false));
	return offset;
}

static void define_register(struct interpreter *run, struct cursor *cursor, u8 code, u64 number)
{
	struct location location = { UNCHANGED, 0 };

	switch (code) {
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		location.kind = AT_OFFSET;
		location.operand = read_factored(run, cursor, code == DW_CFA_offset_extended_sf);
		break;
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		location.kind = IS_OFFSET;
		location.operand = read_factored(run, cursor, code == DW_CFA_val_offset_sf);
		break;
	case DW_CFA_expression:
	case DW_CFA_val_expression:
		location.kind = code == DW_CFA_expression ? AT_EXPRESSION : IS_EXPRESSION;
		location.operand = skip_expression(run, cursor);
		break;
	case DW_CFA_register:
		location = (struct location){ IN_REGISTER, (s32)read_leb128(cursor, false) };
		break;
	case DW_CFA_restore_extended:
		location = run->initial.registers[number % ISA_MOST_REGISTERS];
		break;
	case DW_CFA_undefined:
		location.kind = UNDEFINED;
		break;
	case DW_CFA_same_value:
		break;
	default:
		cursor->failed = true;
	}
	if (number < ISA_MOST_REGISTERS)
		run->now.registers[number] = location;
}

static void define_cfa(struct interpreter *run, struct cursor *cursor, u8 code)
{
	struct frame_description *now = &run->now;

	if (code == DW_CFA_def_cfa_expression) {
		now->cfa = (struct location){ IS_EXPRESSION, skip_expression(run, cursor) };
		return;
	}
	now->cfa.kind = IS_OFFSET;
	if (code != DW_CFA_def_cfa_offset && code != DW_CFA_def_cfa_offset_sf) {
		u64 number = read_leb128(cursor, false);

		now->cfa_register = (u8)MIN(number, ISA_MOST_REGISTERS);
	}
	if (code == DW_CFA_def_cfa_sf || code == DW_CFA_def_cfa_offset_sf)
		now->cfa.operand = read_factored(run, cursor, true);
	else if (code != DW_CFA_def_cfa_register)
		now->cfa.operand = (s32)read_leb128(cursor, false);
}

static void execute_extended(struct interpreter *run, struct cursor *cursor, u8 code)
{
	switch (code) {
	case DW_CFA_nop:
		break;
	case DW_CFA_GNU_args_size:
		read_leb128(cursor, false);
		break;
	case DW_CFA_set_loc:
		run->position = read_pointer(run->entries, cursor, run->common.pointer_encoding);
		break;
	case DW_CFA_advance_loc1:
		run->position += cursor__u8(cursor) * run->common.code_alignment;
		break;
	case DW_CFA_advance_loc2:
		run->position += cursor__u16(cursor) * run->common.code_alignment;
		break;
	case DW_CFA_advance_loc4:
		run->position += cursor__u32(cursor) * run->common.code_alignment;
		break;
	case DW_CFA_GNU_window_save: /* toggles whether the return address is signed */
		break;
	case DW_CFA_remember_state:
		cursor->failed |= run->nr_remembered == MOST_REMEMBERED;
		if (!cursor->failed)
			run->remembered[run->nr_remembered++] = run->now;
		break;
	case DW_CFA_restore_state:
		cursor->failed |= !run->nr_remembered;
		if (!cursor->failed)
			run->now = run->remembered[--run->nr_remembered];
		break;
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
	case DW_CFA_def_cfa_register:
	case DW_CFA_def_cfa_offset:
	case DW_CFA_def_cfa_offset_sf:
	case DW_CFA_def_cfa_expression:
		define_cfa(run, cursor, code);
		break;
	default:
		define_register(run, cursor, code, read_leb128(cursor, false));
	}
}

/* Runs instructions until they describe code past the target. */
static bool execute(struct interpreter *run, struct cursor cursor)
{
	while (cursor__left(&cursor) && run->position <= run->target) {
		u8 code = cursor__u8(&cursor), operand = code & 0x3f;

		if (code - operand == DW_CFA_advance_loc)
			run->position += operand * run->common.code_alignment;
		else if (code - operand == DW_CFA_offset)
			define_register(run, &cursor, DW_CFA_offset_extended, operand);
		else if (code - operand == DW_CFA_restore)
			define_register(run, &cursor, DW_CFA_restore_extended, operand);
		else
			execute_extended(run, &cursor, code);
	}
	return !cursor.failed;
}

/* An operation with operands that are not listed here is one that the evaluator refuses. */
static struct expression_op read_operation(struct cursor *cursor)
{
	static const u8 encoding_of_constant[] = {
		DW_EH_PE_udata2, DW_EH_PE_sdata2, DW_EH_PE_udata4,  DW_EH_PE_sdata4,
		DW_EH_PE_udata8, DW_EH_PE_sdata8, DW_EH_PE_uleb128, DW_EH_PE_sleb128,
	};
	struct expression_op op = { .code = cursor__u8(cursor) };

	if (op.code == DW_OP_const1u)
		op.first = cursor__u8(cursor);
	else if (op.code == DW_OP_const1s)
		op.first = (u64)(int8_t)cursor__u8(cursor);
	else if (op.code >= DW_OP_const2u && op.code <= DW_OP_consts)
		op.first = read_number(cursor, encoding_of_constant[op.code - DW_OP_const2u]);
	else if (op.code >= DW_OP_breg0 && op.code <= DW_OP_breg31)
		op.first = read_leb128(cursor, true);
	else if (op.code == DW_OP_plus_uconst || op.code == DW_OP_bregx)
		op.first = read_leb128(cursor, false);
	if (op.code == DW_OP_bregx)
		op.second = read_leb128(cursor, true);
	return op;
}

struct rule_builder {
	const struct section_copy *entries;
	struct rule_storage *storage;
	bool failed;
};

static void add_operation(struct rule_builder *builder, struct expression *expression,
			  struct expression_op op)
{
	builder->failed |= !rule_storage__add(builder->storage, expression, op);
}

static void add_expression(struct rule_builder *builder, struct expression *expression, s32 offset)
{
	struct cursor cursor = cursor_at(builder->entries, (u64)offset);
	struct cursor block = take_block(&cursor, read_leb128(&cursor, false));

	while (cursor__left(&block) && !builder->failed)
		add_operation(builder, expression, read_operation(&block));
	builder->failed |= block.failed || !expression->length;
}

static void add_register(struct rule_builder *builder, struct unwind_rule *rule, u8 number,
			 struct location location)
{
	struct saved_register *saved;

	if (location.kind == UNCHANGED || location.kind == UNDEFINED)
		return;
	saved = &rule->saved[rule->nr_saved++];
	*saved = (struct saved_register){
		.number = number,
		.is_value = location.kind != AT_OFFSET && location.kind != AT_EXPRESSION,
	};
	if (location.kind == AT_OFFSET || location.kind == IS_OFFSET) {
		saved->offset = location.operand;
	} else if (location.kind == IN_REGISTER) {
		add_operation(builder, &saved->expression,
			      (struct expression_op){ DW_OP_bregx, (u64)location.operand, 0 });
	} else {
		add_operation(builder, &saved->expression,
			      (struct expression_op){ .code = DW_OP_call_frame_cfa });
		add_expression(builder, &saved->expression, location.operand);
	}
}

static const struct unwind_rule *build_rule(const struct interpreter *run, const struct isa *isa,
					    struct eh_frame_row *row)
{
	const struct frame_description *frame = &run->now;
	struct rule_builder builder = { .entries = run->entries, .storage = &row->storage };
	struct unwind_rule *rule = rule_storage__begin(&row->storage);
	u64 wanted = isa->callee_saved | REGISTER_BIT(isa->return_column);
	u8 return_kind = frame->registers[isa->return_column].kind;

	rule->is_outermost = return_kind == UNDEFINED ||
			     (return_kind == UNCHANGED && !isa__has_link_register(isa));
	rule->is_signal_frame = run->common.is_signal_frame;
	if (frame->cfa.kind == IS_EXPRESSION) {
		add_expression(&builder, &rule->cfa_expression, frame->cfa.operand);
	} else {
		rule->cfa_register = frame->cfa_register;
		rule->cfa_offset = frame->cfa.operand;
	}
	for (u8 number = 0; number < isa->nr_registers; number++) {
		if (rule->is_signal_frame || wanted >> number & 1)
			add_register(&builder, rule, number, frame->registers[number]);
	}
	unwind_rule__finish(rule, isa);
	return builder.failed || frame->cfa.kind == UNCHANGED ? NULL : rule;
}

const struct unwind_rule *eh_frame__find(const struct eh_frame *tables, const struct isa *isa,
					 u64 address, struct eh_frame_row *row)
{
	const struct section_copy *entries = &tables->entries;
	u64 entry = search_index(&tables->index, address);
	struct cursor cursor = open_entry(entries, entry);
	u64 common_entry = entry + sizeof(u32) - cursor__u32(&cursor);
	struct interpreter run = { .entries = entries, .target = address };

	if (!entry || cursor.failed ||
	    !read_common_entry(open_entry(entries, common_entry), isa, &run.common))
		return NULL;
	run.position = read_pointer(entries, &cursor, run.common.pointer_encoding);
	row->function_start = run.position;
	row->function_end = run.position + read_number(&cursor, run.common.pointer_encoding);
	if (run.common.has_augmentation)
		cursor__take(&cursor, read_leb128(&cursor, false));
	if (address < row->function_start || address >= row->function_end ||
	    !execute(&run, run.common.instructions))
		return NULL;
	run.initial = run.now;
	return execute(&run, cursor) ? build_rule(&run, isa, row) : NULL;
}
