#include "binary/unwind/frame-size.h"

#include "arch/instruction.h"
#include "base/hashmap.h"

#define LARGEST_FRAME (1U << 20)
#define LONGEST_INSTRUCTION 15
#define LONGEST_PROBING_LOOP 4
/* Each instruction is visited up to three times, and an interpreter's loop has very many. */
#define MOST_VISITS (20 * MOST_FOLLOWED_INSTRUCTIONS)

/* What is known of the size at an instruction, if not the size itself. */
enum {
	SIZE_UNSEEN = LARGEST_FRAME, /* no path from a prologue has led here yet */
	SIZE_VARIES,
	SIZE_GONE, /* the epilogue has restored the caller's frame pointer */
};

/* A compiler may move a function's unlikely code into a part with a table of its own. */
struct function_part {
	u64 start, end;
};

struct arrival {
	u64 address;
	u32 size;
};

struct size_search {
	const struct cfi_table *table;
	VEC(struct function_part) parts;
	VEC(struct arrival) pending;
	struct hashmap sizes;  /* by address */
	u64_vec block_starts;  /* the instructions that the one before does not lead to */
	u32 at_computed_jumps; /* the size at all of them */
	int budget;
};

static u32 merge_sizes(u32 a, u32 b)
{
	return a == b || b == SIZE_UNSEEN ? a : a == SIZE_UNSEEN ? b : SIZE_VARIES;
}

static u32 checked_size(s64 size)
{
	return size >= 0 && size < LARGEST_FRAME ? (u32)size : SIZE_VARIES;
}

static u32 size_after(const struct isa *isa, const struct move *move, u32 size)
{
	bool from_stack_pointer = move->kind == MOVE_SET && move->base == isa->stack_pointer;

	if (move->kind == MOVE_STORE || size == SIZE_GONE)
		return size;
	if (move->reg == isa->frame_pointer)
		return from_stack_pointer ? checked_size(move->offset) : SIZE_GONE;
	if (move->reg != isa->stack_pointer)
		return size;
	if (move->kind == MOVE_SET && move->base == isa->frame_pointer)
		return checked_size(-(s64)move->offset);
	if (!from_stack_pointer)
		return SIZE_VARIES;
	return size < LARGEST_FRAME ? checked_size((s64)size - move->offset) : size;
}

static bool is_in_function(const struct size_search *search, u64 address)
{
	vec_for_each(part, &search->parts) {
		if (address >= part->start && address < part->end)
			return true;
	}
	return false;
}

/* Fails for the start of another function, which has no frame yet. */
static bool add_part(struct size_search *search, u64 address)
{
	struct eh_frame_row row;
	const struct unwind_rule *rule = cfi_table__find(search->table, address, &row);

	if (!rule || !unwind_rule__may_need_frame_pointer(rule, search->table->code.isa))
		return false;
	vec_push(&search->parts, { row.function_start, row.function_end });
	return true;
}

static bool goes_to_next(enum control control)
{
	return control == CONTROL_NEXT || control == CONTROL_BRANCH || control == CONTROL_CALL;
}

static bool is_addition(const struct decoded_instruction *instruction, u8 reg, u8 base)
{
	const struct move *move = &instruction->moves[0];

	return instruction->nr_moves == 1 && move->kind == MOVE_SET && move->reg == reg &&
	       move->base == base;
}

/*
 * Against stack clashes, a large frame is made by a loop: a register gets the final stack pointer,
 * and each turn lowers the real one by a page, touches it and compares. If @first starts that at
 * @at, this moves @at past the loop.
 */
static bool pass_probing_loop(const struct code_image *code,
			      const struct decoded_instruction *first, struct arrival *at)
{
	u8 stack_pointer = code->isa->stack_pointer, limit = first->moves[0].reg;
	u64 head = at->address + first->length, address;
	s64 growth = -(s64)first->moves[0].offset;
	struct decoded_instruction next;

	if (at->size >= LARGEST_FRAME || limit == stack_pointer ||
	    limit == code->isa->frame_pointer || !is_addition(first, limit, stack_pointer))
		return false;
	next = code_image__decode(code, head);
	if (is_addition(&next, limit, limit)) {
		growth -= next.moves[0].offset;
		head += next.length;
		next = code_image__decode(code, head);
	}
	if (!is_addition(&next, stack_pointer, stack_pointer) || growth <= 0 ||
	    next.moves[0].offset > -(s32)SMALLEST_PAGE || growth % next.moves[0].offset)
		return false;
	address = head + next.length;
	for (int i = 1; i < LONGEST_PROBING_LOOP && next.control == CONTROL_NEXT; i++) {
		next = code_image__decode(code, address);
		address += next.length;
	}
	if (next.control != CONTROL_BRANCH || next.target != head)
		return false;
	*at = (struct arrival){ address, checked_size(at->size + growth) };
	return true;
}

static void visit(struct size_search *search, struct arrival at)
{
	const struct code_image *code = &search->table->code;
	u32 before = hashmap__get(&search->sizes, at.address, 0);
	u32 size = before == NO_ID ? at.size : merge_sizes(before, at.size);
	struct decoded_instruction next;

	if (size == before)
		return;
	hashmap__put(&search->sizes, at.address, 0, size);
	next = code_image__decode(code, at.address);
	at.size = size;
	if (pass_probing_loop(code, &next, &at)) {
		vec_push(&search->pending, at);
		return;
	}
	for (u8 i = 0; i < next.nr_moves; i++)
		size = size_after(code->isa, &next.moves[i], size);
	if (size == SIZE_GONE)
		return;
	if (next.control == CONTROL_LOST)
		search->at_computed_jumps = merge_sizes(search->at_computed_jumps, size);
	if ((next.control == CONTROL_JUMP || next.control == CONTROL_BRANCH) &&
	    (is_in_function(search, next.target) || add_part(search, next.target)))
		vec_push(&search->pending, { next.target, size });
	if (goes_to_next(next.control) && is_in_function(search, at.address + next.length))
		vec_push(&search->pending, { at.address + next.length, size });
}

static bool spread(struct size_search *search, u64 address, u32 size)
{
	vec_push(&search->pending, { address, size });
	while (search->pending.len && --search->budget > 0)
		visit(search, search->pending.items[--search->pending.len]);
	return search->budget > 0;
}

/* Every instruction is visited, since an exception's handler too can move the stack pointer. */
static bool sweep(struct size_search *search, struct function_part part)
{
	for (u64 address = part.start; address < part.end;) {
		struct decoded_instruction next = code_image__decode(&search->table->code, address);

		if (!next.length || !spread(search, address, SIZE_UNSEEN))
			return false;
		address += next.length;
		if (!goes_to_next(next.control) && address < part.end)
			vec_push(&search->block_starts, address);
	}
	return true;
}

/* What no other path leads to are the cases of a switch. */
static bool follow_computed_jumps(struct size_search *search)
{
	vec_for_each(start, &search->block_starts) {
		if (hashmap__get(&search->sizes, *start, 0) == SIZE_UNSEEN &&
		    !spread(search, *start, search->at_computed_jumps))
			return false;
	}
	return search->at_computed_jumps != SIZE_VARIES;
}

bool cfi_table__frame_size(const struct cfi_table *table, u64 address, u32 *size)
{
	struct size_search search = { table, .at_computed_jumps = SIZE_UNSEEN,
				      .budget = MOST_VISITS };
	bool is_followed = add_part(&search, address);

	for (size_t i = 0; is_followed && i < search.parts.len; i++)
		is_followed = sweep(&search, search.parts.items[i]);
	is_followed = is_followed && follow_computed_jumps(&search);
	*size = NO_ID;
	for (u64 back = 0; is_followed && *size == NO_ID && back < LONGEST_INSTRUCTION; back++)
		*size = hashmap__get(&search.sizes, address - back, 0);
	vec_free(&search.parts);
	vec_free(&search.pending);
	vec_free(&search.block_starts);
	hashmap__free(&search.sizes);
	return *size < LARGEST_FRAME;
}
