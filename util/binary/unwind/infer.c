#include "binary/unwind/infer.h"

#include <dwarf.h>

#include "arch/instruction.h"
#include "base/hashmap.h"

#define MOST_STORES 24
#define MOST_PATHS 256
#define MOST_LOADS_IN_A_FORMULA 3

/* An origin below ISA_MOST_REGISTERS is that register at the start. */
struct value {
	u32 origin;
	s32 offset;
};

/* Any other is the word that lay at an address at the start, or else something unknown. */
struct origin {
	bool is_loaded;
	struct value address;
};

struct store {
	struct value address, value;
};

struct path {
	u64 address;
	struct value registers[ISA_MOST_REGISTERS];
	struct store stores[MOST_STORES];
	u8 nr_stores;
};

struct search {
	const struct code_image *code;
	const struct isa *isa;
	VEC(struct origin) origins;
	/* After a call that never returns comes another function. So paths past any call go last.
	 */
	VEC(struct path) pending, past_calls;
	struct hashmap seen;
	int budget, budget_for_callees;
};

static struct value value__plus(struct value value, s32 offset)
{
	return (struct value){ value.origin, (s32)((u32)value.offset + (u32)offset) };
}

static bool value__equal(struct value a, struct value b)
{
	return a.origin == b.origin && a.offset == b.offset;
}

static struct value new_value(struct search *search, struct origin origin)
{
	vec_push(&search->origins, origin);
	return (struct value){ ISA_MOST_REGISTERS + (u32)search->origins.len - 1, 0 };
}

/* NULL unless the value comes from memory. */
static const struct value *loaded_from(const struct search *search, struct value value)
{
	size_t index = value.origin - (size_t)ISA_MOST_REGISTERS;

	return index < search->origins.len && search->origins.items[index].is_loaded ?
		       &search->origins.items[index].address :
		       NULL;
}

static struct store *find_store(struct path *path, struct value address)
{
	for (u8 i = 0; i < path->nr_stores; i++) {
		if (value__equal(path->stores[i].address, address))
			return &path->stores[i];
	}
	return NULL;
}

static struct value load(struct search *search, struct path *path, struct value address)
{
	const struct store *store = find_store(path, address);

	return store ? store->value : new_value(search, (struct origin){ true, address });
}

/* Only what the caller may get back is worth remembering. */
static bool is_worth_remembering(const struct search *search, const struct path *path, u8 reg)
{
	const struct isa *isa = search->isa;
	struct value value = path->registers[reg];
	u64 lasting = isa->callee_saved | REGISTER_BIT(isa->return_column) |
		      REGISTER_BIT(isa->stack_pointer);

	if (reg == isa->return_column)
		return true;
	if (value.origin < ISA_MOST_REGISTERS)
		return lasting >> value.origin & 1;
	/* A tail call saves anew what was just restored. Mere spills must not take all the room. */
	return lasting >> reg & 1 && loaded_from(search, value) &&
	       path->nr_stores < MOST_STORES / 2;
}

static void store(const struct search *search, struct path *path, struct value address, u8 reg)
{
	struct value value = path->registers[reg];
	struct store *slot = find_store(path, address);

	if (!slot && path->nr_stores < MOST_STORES && is_worth_remembering(search, path, reg))
		slot = &path->stores[path->nr_stores++];
	if (slot)
		*slot = (struct store){ address, value };
}

static void apply(struct search *search, struct path *path, const struct move *move)
{
	struct value *reg = &path->registers[move->reg];

	if (move->kind == MOVE_SPOIL) {
		*reg = new_value(search, (struct origin){ 0 });
	} else {
		struct value sum = value__plus(path->registers[move->base], move->offset);

		if (move->kind == MOVE_STORE)
			store(search, path, sum, move->reg);
		else
			*reg = move->kind == MOVE_LOAD ? load(search, path, sum) : sum;
	}
}

static void pass_call(struct search *search, struct path *path)
{
	const struct isa *isa = search->isa;
	struct value unknown = new_value(search, (struct origin){ 0 });

	for (u8 reg = 0; reg < isa->nr_registers; reg++) {
		if (!(isa->callee_saved >> reg & 1) && reg != isa->stack_pointer)
			path->registers[reg] = unknown;
	}
	if (search->past_calls.len < MOST_PATHS)
		vec_push(&search->past_calls, *path);
}

/* Returns whether the path has come to a return. */
static bool follow(struct search *search, struct path *path)
{
	while (search->budget-- > 0 && hashmap__get(&search->seen, path->address, 0) == NO_ID) {
		struct decoded_instruction next = code_image__decode(search->code, path->address);

		hashmap__put(&search->seen, path->address, 0, 0);
		for (u8 i = 0; i < next.nr_moves; i++)
			apply(search, path, &next.moves[i]);
		path->address =
			next.control == CONTROL_JUMP ? next.target : path->address + next.length;
		if (next.control == CONTROL_BRANCH && search->pending.len < MOST_PATHS) {
			vec_push(&search->pending, *path);
			vec_last(&search->pending).address = next.target;
		} else if (next.control == CONTROL_CALL) {
			if (code_image__goes_on_after(search->code, &next,
						      &search->budget_for_callees))
				pass_call(search, path);
			return false;
		} else if (next.control >= CONTROL_RETURN) {
			return next.control == CONTROL_RETURN;
		}
	}
	return false;
}

/* Appends the operations that compute the value. Fails if it is unknown. */
static bool add_formula(const struct search *search, struct value value, int loads_left,
			struct rule_storage *storage, struct expression *formula)
{
	const struct value *address = loaded_from(search, value);
	u8 addition[] = { DW_OP_const4s, [5] = DW_OP_plus };
	bool has_origin =
		value.origin < ISA_MOST_REGISTERS ?
			rule_storage__add(storage, formula,
					  (u8[]){ DW_OP_bregx, (u8)value.origin, 0 }, 3) :
			address && loads_left &&
				add_formula(search, *address, loads_left - 1, storage, formula) &&
				rule_storage__add(storage, formula, &(u8){ DW_OP_deref }, 1);

	memcpy(addition + 1, &value.offset, sizeof(value.offset));
	return has_origin &&
	       (!value.offset || rule_storage__add(storage, formula, addition, sizeof(addition)));
}

static bool add_saved(const struct search *search, struct value cfa, u8 reg, struct value value,
		      struct rule_storage *storage)
{
	struct unwind_rule *rule = rule_storage__rule(storage);
	const struct value *address = loaded_from(search, value);
	struct saved_register saved = { .number = reg };

	if (value__equal(value, (struct value){ reg, 0 }))
		return true;
	if (address && !value.offset && address->origin == cfa.origin) {
		saved.offset = (s32)((u32)address->offset - (u32)cfa.offset);
	} else {
		saved.is_value = true;
		if (!add_formula(search, value, MOST_LOADS_IN_A_FORMULA, storage,
				 &saved.expression))
			return false;
	}
	rule->saved[rule->nr_saved++] = saved;
	return true;
}

static const struct unwind_rule *rule_at_return(struct search *search, struct path *path,
						struct rule_storage *storage)
{
	const struct isa *isa = search->isa;
	struct unwind_rule *rule = rule_storage__begin(storage);
	struct value cfa = path->registers[isa->stack_pointer];
	struct value return_address = path->registers[isa->return_column];

	if (!isa__has_link_register(isa)) {
		return_address = load(search, path, cfa);
		cfa = value__plus(cfa, isa->word_size);
	}
	if (cfa.origin < ISA_MOST_REGISTERS) {
		rule->cfa_register = (u8)cfa.origin;
		rule->cfa_offset = cfa.offset;
	} else if (!add_formula(search, cfa, MOST_LOADS_IN_A_FORMULA, storage,
				&rule->cfa_expression)) {
		return NULL;
	}
	if (!add_saved(search, cfa, isa->return_column, return_address, storage))
		return NULL;
	/* Assembly's inner routines overwrite some, and their callers restore those. */
	for (u64 left = isa->callee_saved; left; left &= left - 1)
		add_saved(search, cfa, (u8)__builtin_ctzll(left),
			  path->registers[__builtin_ctzll(left)], storage);
	unwind_rule__finish(rule, isa);
	return rule;
}

const struct unwind_rule *infer_rule(const struct code_image *code, u64 address,
				     struct rule_storage *storage)
{
	struct search search = { code, code->isa, .budget = MOST_FOLLOWED_INSTRUCTIONS,
				 .budget_for_callees = MOST_FOLLOWED_INSTRUCTIONS / 10 };
	struct path path = { .address = address };
	const struct unwind_rule *rule = NULL;

	for (u32 reg = 0; reg < ISA_MOST_REGISTERS; reg++)
		path.registers[reg].origin = reg;
	vec_push(&search.pending, path);
	while (!rule && (search.pending.len || search.past_calls.len)) {
		path = search.pending.len ? search.pending.items[--search.pending.len] :
					    search.past_calls.items[--search.past_calls.len];
		if (follow(&search, &path))
			rule = rule_at_return(&search, &path, storage);
	}
	vec_free(&search.origins);
	vec_free(&search.pending);
	vec_free(&search.past_calls);
	hashmap__free(&search.seen);
	return rule;
}
