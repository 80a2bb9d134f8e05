#include "model/machine/jit-rules.h"

#include <dwarf.h>

#include "base/remote.h"
#include "binary/symbol/dso-lookup.h"
#include "binary/symbol/jit-details.h"
#include "binary/unwind/cfi.h"
#include "model/machine/v8-builtins.h"

/* Under -X perf, CPython fills arenas of this size with copies of one trampoline. */
#define PYTHON_ARENA_SIZE 65536
#define LONGEST_TRAMPOLINE 16
/* V8's functions have made their frames before this. */
#define LONGEST_PROLOGUE 256

/* This needs no names, which Python may not have written yet. The kernel joins adjacent arenas. */
static bool holds_python_trampolines(const struct map *map)
{
	u64 size = map->end - map->start;

	return map->dso->language == LANGUAGE_PYTHON &&
	       (map->dso->jitdump ? size <= LONGEST_TRAMPOLINE : size % PYTHON_ARENA_SIZE == 0);
}

/*
 * A trampoline lowers the stack pointer by one word, to align it to two, and calls the interpreter.
 * So the alignment tells whether that word is there. Some versions keep the frame pointer in it.
 */
static const struct unwind_rule *trampoline_rule(const struct isa *isa,
						 struct rule_storage *storage)
{
	const u8 sp = DW_OP_breg0 + isa->stack_pointer, fp = DW_OP_breg0 + isa->frame_pointer;
	const u8 alignment = 2 * isa->word_size;
	const u8 frame_address[] = { sp, alignment, DW_OP_const1s, (u8)-alignment, DW_OP_and };
	// clang-format off
	const u8 callers_frame_pointer[] = { /* fp + (fp == sp) * (*sp - fp) */
		fp, 0,
		fp, 0, sp, 0, DW_OP_eq,
		sp, 0, DW_OP_deref, fp, 0, DW_OP_minus,
		DW_OP_mul, DW_OP_plus,
	};
	// clang-format on
	struct unwind_rule *rule = rule_storage__begin(storage);

	rule->saved[0] = (struct saved_register){ isa->frame_pointer, .is_value = true };
	rule->saved[1] = (struct saved_register){ isa->program_counter, .offset = -isa->word_size };
	rule->nr_saved = 2;
	rule_storage__add(storage, &rule->cfa_expression, frame_address, sizeof(frame_address));
	rule_storage__add(storage, &rule->saved[0].expression, callers_frame_pointer,
			  sizeof(callers_frame_pointer));
	return rule;
}

static const struct unwind_rule *rule_in_node(const struct map *map, const struct isa *isa, u64 ip,
					      struct rule_storage *storage)
{
	const struct cfi_table *table = dso__cfi_table(map->dso);
	u64 address = map__dso_address(map, ip);

	return table && table->code.isa == isa && dso__link_address(map->dso, address, &address) ?
		       v8_builtin__rule(&table->code, address, storage) :
		       NULL;
}

const struct unwind_rule *space__jit_rule(const struct address_space *space, const struct isa *isa,
					  u64 ip, struct rule_storage *storage)
{
	const struct span *span = space__find(space, ip);
	const struct map *map = span ? span->map : NULL;

	if (map && map->dso->kind == DSO_FILE && map->dso->language == LANGUAGE_NODE)
		return rule_in_node(map, isa, ip, storage);
	if (!map || map->dso->kind != DSO_JIT)
		return NULL;
	/* Where calls use a link register, the trampolines keep frame pointers. */
	if (!isa__has_link_register(isa) && holds_python_trampolines(map))
		return trampoline_rule(isa, storage);
	return map->dso->jitdump ? jitdump__find_rule(map->dso->jitdump, isa,
						      map__dso_address(map, ip), storage) :
				   NULL;
}

const struct unwind_rule *running_node__rule(s32 pid, const struct isa *isa, u64 ip,
					     struct rule_storage *storage)
{
	u8 bytes[LONGEST_PROLOGUE];
	struct code_bytes ahead = { bytes, sizeof(bytes), ip };
	const struct code_image code = { isa, { .items = &ahead, .len = 1 } };

	return remote__read(&(struct remote){ .pid = pid }, ip, bytes, sizeof(bytes)) ?
		       v8_function__rule(&code, ip, storage) :
		       NULL;
}
