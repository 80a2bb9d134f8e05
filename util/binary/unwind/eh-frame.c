#include "binary/unwind/eh-frame.h"

#include "binary/unwind/encoding.h"

/* Compilers remember one state at a time. */
#define MOST_REMEMBERED 8
#define INDEX_ENTRY_SIZE 8
#define SEARCH_WIDTH 8
#define NO_ENTRY (~0ULL)
/* Older headers lack it. */
#define NEGATE_RA_STATE_WITH_PC 0x2c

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
	/* An expression only hides the register and the offset. Assembly comes back to them. */
	struct location cfa; /* UNCHANGED until it is IS_OFFSET or IS_EXPRESSION */
	s32 cfa_offset;
	u8 cfa_register;
	struct location registers[ISA_MOST_REGISTERS];
};

/* What a function's FDE and its CIE say. */
struct function_entry {
	u64 start, end;
	u64 code_alignment, return_column;
	s64 data_alignment;
	u8 pointer_encoding;
	bool has_augmentation, is_signal_frame;
	struct cursor common_instructions, instructions;
};

struct interpreter {
	const struct section_copy *entries;
	struct function_entry function;
	u64 row_start, position, target;
	struct frame_description now, initial, *remembered;
	size_t nr_remembered;
};

/* A pointer of no stated size is a word. */
static u8 with_size(u8 encoding, u8 word_encoding)
{
	return encoding & 0x0f ? encoding : encoding | word_encoding;
}

static u64 read_pointer(const struct section_copy *section, struct cursor *cursor, u8 encoding)
{
	u64 place = section->address + ((uintptr_t)cursor->next - (uintptr_t)section->bytes);

	cursor->failed |= (encoding & 0x70) > DW_EH_PE_pcrel;
	return ((encoding & 0x70) == DW_EH_PE_pcrel ? place : 0) + read_number(cursor, encoding);
}

static struct cursor take_block(struct cursor *cursor, u64 size)
{
	const u8 *first = cursor->next;

	cursor__take(cursor, size);
	return (struct cursor){ first, cursor->next, .failed = cursor->failed };
}

static struct cursor cursor_at(const struct section_copy *section, u64 offset)
{
	struct cursor cursor = cursor__over(section->bytes, section->size, false);

	cursor__take(&cursor, offset);
	return cursor;
}

/* Returns the sorted pairs of a function's address and its entry's, or NULL. */
static const u8 *open_index(const struct eh_frame *tables, u64 *first_entry, u64 *count)
{
	u8 word = tables->is_32_bit ? DW_EH_PE_udata4 : DW_EH_PE_udata8;
	struct cursor cursor = cursor_at(&tables->index, 0);
	const u8 *header = cursor__take(&cursor, 4);

	if (!header || header[0] != 1)
		return NULL;
	*first_entry = read_pointer(&tables->index, &cursor, with_size(header[1], word));
	*count = read_number(&cursor, with_size(header[2], word));
	return *count && header[3] == (DW_EH_PE_datarel | DW_EH_PE_sdata4) ?
		       cursor__take_array(&cursor, *count, INDEX_ENTRY_SIZE) :
		       NULL;
}

static struct listed_function listed_at(const struct eh_frame *tables, const u8 *pairs, u64 place)
{
	if (!pairs)
		return tables->functions[place];
	pairs += place * INDEX_ENTRY_SIZE;
	return (struct listed_function){ tables->index.address + (u64)(s32)load_u32(pairs),
					 tables->index.address + (u64)(s32)load_u32(pairs + 4) -
						 tables->entries.address };
}

bool eh_frame__locate_entries(const struct eh_frame *tables, u64 *first, u64 *last)
{
	u64 count;
	const u8 *pairs = open_index(tables, first, &count);

	for (u64 i = 0; pairs && last && i < count; i++)
		*last = MAX(i ? *last : *first,
			    tables->entries.address + listed_at(tables, pairs, i).entry);
	return pairs != NULL;
}

/* The entry of the last function that starts at or before @address, or else of the first. */
static u64 search_entry(const struct eh_frame *tables, u64 address)
{
	u64 first_entry, low = 0, count = tables->nr_functions;
	const u8 *pairs = count ? NULL : open_index(tables, &first_entry, &count);

	if (!pairs && !tables->nr_functions)
		return NO_ENTRY;
	/* The loads of one round do not wait for each other, and most of them miss the cache. */
	while (count > 1) {
		u64 step = (count + SEARCH_WIDTH - 1) / SEARCH_WIDTH, end = low + count;

		for (u64 place = low + step; place < end; place += step)
			low += step & -(u64)(listed_at(tables, pairs, place).start <= address);
		count = MIN(step, end - low);
	}
	return listed_at(tables, pairs, low).entry;
}

/* Moves *@offset past the entry. @common is its CIE's offset, or NO_ENTRY if it is one. */
static struct cursor open_entry(const struct eh_frame *tables, u64 *offset, u64 *common)
{
	struct cursor cursor = cursor_at(&tables->entries, *offset);
	u32 short_length = cursor__u32(&cursor);
	bool is_wide = short_length == UINT32_MAX;
	struct cursor body = take_block(&cursor, is_wide ? cursor__u64(&cursor) : short_length);
	u64 id = is_wide ? cursor__u64(&body) : (u64)(s32)cursor__u32(&body);
	u64 id_offset = *offset + sizeof(u32) + is_wide * sizeof(u64);

	*common = tables->is_debug_frame ? id : id ? id_offset - id : NO_ENTRY;
	*offset = tables->entries.size - cursor__left(&cursor);
	return body;
}

static bool read_common_entry(const struct eh_frame *tables, u64 offset,
			      struct function_entry *function)
{
	u64 common;
	struct cursor cursor = open_entry(tables, &offset, &common), data;
	u8 version = cursor__u8(&cursor);
	const char *letter = cursor__cstring(&cursor);
	u8 word_size = version == 4 ? cursor__u8(&cursor) : tables->is_32_bit ? 4 : 8;
	u8 word = word_size == 4 ? DW_EH_PE_udata4 : DW_EH_PE_udata8;

	/* The last is the size of a segment selector. */
	if (common != NO_ENTRY || (version != 1 && version != 3 && version != 4) ||
	    (version == 4 && cursor__u8(&cursor)))
		return false;
	function->pointer_encoding = word;
	function->has_augmentation = *letter == 'z';
	function->code_alignment = read_leb128(&cursor, false);
	function->data_alignment = (s64)read_leb128(&cursor, true);
	function->return_column = version == 1 ? cursor__u8(&cursor) : read_leb128(&cursor, false);
	data = take_block(&cursor, function->has_augmentation ? read_leb128(&cursor, false) : 0);
	for (letter += function->has_augmentation; *letter; letter++) {
		if (*letter == 'R')
			function->pointer_encoding = with_size(cursor__u8(&data), word);
		else if (*letter == 'P')
			read_number(&data, with_size(cursor__u8(&data), word));
		else if (*letter == 'L')
			cursor__u8(&data);
		else if (*letter == 'S')
			function->is_signal_frame = true;
		else if (*letter != 'B' && *letter != 'G') /* arm64's key and tagged stack */
			break;
	}
	function->common_instructions = cursor;
	/* What an unknown letter adds can be skipped only if its size is stated. */
	return !data.failed && (!*letter || function->has_augmentation);
}

/* Moves *@offset past the entry. Fails for a CIE, and for a mark of the end. */
static bool read_function_entry(const struct eh_frame *tables, u64 *offset,
				struct function_entry *function)
{
	u64 common;
	struct cursor cursor = open_entry(tables, offset, &common);

	if (cursor.failed || !read_common_entry(tables, common, function))
		return false;
	function->start = read_pointer(&tables->entries, &cursor, function->pointer_encoding);
	if (tables->is_32_bit)
		function->start = (u32)function->start;
	function->end = function->start + read_number(&cursor, function->pointer_encoding);
	if (function->has_augmentation)
		cursor__take(&cursor, read_leb128(&cursor, false));
	function->instructions = cursor;
	return !cursor.failed;
}

/* BOLT leaves a mark of the end among the entries. Linkers put discarded functions at 0. */
bool eh_frame__next_function(const struct eh_frame *tables, u64 *offset,
			     struct listed_function *function)
{
	while (*offset < tables->entries.size) {
		struct function_entry entry = { 0 };

		function->entry = *offset;
		if (read_function_entry(tables, offset, &entry) && entry.start &&
		    entry.start < entry.end) {
			function->start = entry.start;
			return true;
		}
	}
	return false;
}

static s32 read_offset(struct cursor *cursor, bool is_signed, s64 factor)
{
	s32 offset;

	if (__builtin_mul_overflow((s64)read_leb128(cursor, is_signed), factor, &offset))
		cursor->failed = true;
	return offset;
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
	s64 factor = run->function.data_alignment;

	switch (code) {
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		location.kind = AT_OFFSET;
		location.operand = read_offset(cursor, code == DW_CFA_offset_extended_sf, factor);
		break;
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		location.kind = IS_OFFSET;
		location.operand = read_offset(cursor, code == DW_CFA_val_offset_sf, factor);
		break;
	case DW_CFA_expression:
	case DW_CFA_val_expression:
		location.kind = code == DW_CFA_expression ? AT_EXPRESSION : IS_EXPRESSION;
		location.operand = skip_expression(run, cursor);
		break;
	case DW_CFA_register:
		location = (struct location){ IN_REGISTER, read_offset(cursor, false, 1) };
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
	if (code != DW_CFA_def_cfa_offset && code != DW_CFA_def_cfa_offset_sf) {
		u64 number = read_leb128(cursor, false);

		now->cfa.kind = IS_OFFSET;
		now->cfa_register = (u8)MIN(number, ISA_MOST_REGISTERS);
	}
	if (code == DW_CFA_def_cfa_sf || code == DW_CFA_def_cfa_offset_sf)
		now->cfa_offset = read_offset(cursor, true, run->function.data_alignment);
	else if (code != DW_CFA_def_cfa_register)
		now->cfa_offset = read_offset(cursor, false, 1);
}

static void execute_extended(struct interpreter *run, struct cursor *cursor, u8 code)
{
	switch (code) {
	case DW_CFA_nop:
	/* These toggle whether the return address is signed, and it is always stripped. */
	case DW_CFA_GNU_window_save:
	case NEGATE_RA_STATE_WITH_PC:
		break;
	case DW_CFA_GNU_args_size:
		read_leb128(cursor, false);
		break;
	case DW_CFA_set_loc:
		run->position = read_pointer(run->entries, cursor, run->function.pointer_encoding);
		break;
	case DW_CFA_advance_loc1:
		run->position += cursor__u8(cursor) * run->function.code_alignment;
		break;
	case DW_CFA_advance_loc2:
		run->position += cursor__u16(cursor) * run->function.code_alignment;
		break;
	case DW_CFA_advance_loc4:
		run->position += cursor__u32(cursor) * run->function.code_alignment;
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
			run->position += operand * run->function.code_alignment;
		else if (code - operand == DW_CFA_offset)
			define_register(run, &cursor, DW_CFA_offset_extended, operand);
		else if (code - operand == DW_CFA_restore)
			define_register(run, &cursor, DW_CFA_restore_extended, operand);
		else
			execute_extended(run, &cursor, code);
		if (run->position <= run->target)
			run->row_start = run->position;
	}
	return !cursor.failed;
}

static bool add_expression(const struct interpreter *run, struct rule_storage *storage,
			   struct expression *expression, s32 offset)
{
	struct cursor cursor = cursor_at(run->entries, (u64)offset);
	struct cursor block = take_block(&cursor, read_leb128(&cursor, false));

	return rule_storage__add(storage, expression, block.next, cursor__left(&block));
}

static bool add_register(const struct interpreter *run, struct rule_storage *storage, u8 number,
			 struct location location)
{
	struct unwind_rule *rule = rule_storage__rule(storage);
	u8 kind = location.kind, source = (u8)MIN((u32)location.operand, ISA_MOST_REGISTERS);
	struct saved_register *saved;

	if (kind == UNCHANGED || kind == UNDEFINED)
		return true;
	saved = &rule->saved[rule->nr_saved++];
	*saved = (struct saved_register){ number,
					  .is_value = kind != AT_OFFSET && kind != AT_EXPRESSION };
	if (kind == IN_REGISTER)
		return rule_storage__add(storage, &saved->expression,
					 (u8[]){ DW_OP_bregx, source, 0 }, 3);
	if (kind == AT_EXPRESSION || kind == IS_EXPRESSION)
		return add_expression(run, storage, &saved->expression, location.operand);
	saved->offset = location.operand;
	return true;
}

/* A register that is called undefined is mostly just untouched, so it counts as unchanged. */
static bool build_rule(const struct interpreter *run, const struct isa *isa,
		       struct rule_storage *storage)
{
	struct unwind_rule *rule = rule_storage__rule(storage);
	const struct frame_description *frame = &run->now;
	u64 column = run->function.return_column;
	/* An interrupted function may be using any register to find its frame. */
	u64 wanted =
		rule->is_signal_frame ? REGISTER_BIT(isa->program_counter) - 1 : isa->callee_saved;
	struct location back = frame->registers[column % ISA_MOST_REGISTERS];
	bool is_whole = true;

	if (column >= isa->nr_registers || frame->cfa.kind == UNCHANGED ||
	    (column != isa->return_column && !isa__has_link_register(isa)))
		return false;
	/* Assembly may keep its return address in another register than the usual one. */
	if (column != isa->return_column && back.kind <= UNDEFINED)
		back = (struct location){ IN_REGISTER, (s32)column };
	rule->is_outermost =
		back.kind == UNDEFINED || (back.kind == UNCHANGED && !isa__has_link_register(isa));
	if (frame->cfa.kind == IS_EXPRESSION) {
		is_whole = add_expression(run, storage, &rule->cfa_expression, frame->cfa.operand);
	} else {
		rule->cfa_register = frame->cfa_register;
		rule->cfa_offset = frame->cfa_offset;
	}
	for (; wanted; wanted &= wanted - 1)
		is_whole &= add_register(run, storage, (u8)__builtin_ctzll(wanted),
					 frame->registers[__builtin_ctzll(wanted)]);
	is_whole &= add_register(run, storage,
				 rule->is_signal_frame ? isa->program_counter : isa->return_column,
				 back);
	unwind_rule__finish(rule, isa);
	return is_whole;
}

struct unwind_rule *eh_frame__find(const struct eh_frame *tables, const struct isa *isa,
				   u64 address, struct eh_frame_row *row)
{
	struct frame_description remembered[MOST_REMEMBERED];
	struct interpreter run = { &tables->entries, .target = address, .remembered = remembered };
	struct unwind_rule *rule = rule_storage__begin(&row->storage);
	u64 entry = search_entry(tables, address);

	if (!read_function_entry(tables, &entry, &run.function) || address < run.function.start ||
	    address >= run.function.end)
		return NULL;
	run.row_start = run.position = run.function.start;
	if (!execute(&run, run.function.common_instructions))
		return NULL;
	run.initial = run.now;
	if (!execute(&run, run.function.instructions))
		return NULL;
	row->function_start = run.function.start;
	row->function_end = run.function.end;
	row->start = run.row_start;
	row->end = run.position > address ? MIN(run.position, run.function.end) : run.function.end;
	rule->is_signal_frame = run.function.is_signal_frame;
	return !isa__can_unwind(isa) || build_rule(&run, isa, &row->storage) ? rule : NULL;
}
