#include "binary/unwind/go-callers.h"

#include "arch/instruction.h"
#include "base/text.h"

/* A function's closures are laid out after it. */
#define MOST_CLOSURES 8

u64 go_callers__called_at(const struct cfi_table *table, u64 outer)
{
	return code_image__call_before(&table->code, outer + 1).target;
}

u64 go_callers__maker_of_closure(const struct cfi_table *table, u64 inner)
{
	struct go_function closure, maker;

	if (!go_table__find(table->go, inner, &closure))
		return 0;
	for (u32 back = 1;
	     back <= MOST_CLOSURES && go_table__function(table->go, closure.index - back, &maker);
	     back++) {
		const char *rest = str_after(closure.name, maker.name);

		if (rest && str_starts_with(rest, ".func"))
			return maker.start;
	}
	return 0;
}

u32 go_callers__find_call(const struct cfi_table *table, u64 caller, u64 callee)
{
	struct go_function calling, called;
	struct decoded_instruction next;
	u32 found = NO_ID;

	if (!go_table__find(table->go, caller, &calling) || calling.start != caller ||
	    !go_table__find(table->go, callee, &called))
		return NO_ID;
	for (u64 at = caller; at < MIN(calling.limit, caller + MOST_FOLLOWED_INSTRUCTIONS) &&
			      (next = code_image__decode(&table->code, at)).length;
	     at += next.length) {
		if (next.control == CONTROL_CALL && next.target == called.start)
			found = found == NO_ID ? (u32)(at - caller) + next.length - 1 : 0;
	}
	return found;
}
