#include "binary/unwind/go-callers.h"

#include <fnmatch.h>

#include "arch/instruction.h"
#include "base/text.h"

/* A function's closures are laid out after it. */
#define MOST_CLOSURES 8
#define MARK_WORKER "runtime.gcBgMarkWorker"
/* Where the worker takes an argument, the compiler wraps the go statement that starts it. */
#define MARK_WORKER_WRAPPER "runtime.*gcBgMarkStartWorkers.gowrap*"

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

static bool find_named(const struct go_table *go, const char *pattern, struct go_function *found)
{
	for (u32 index = 0; index < go->nr_functions; index++) {
		if (go_table__function(go, index, found) && fnmatch(pattern, found->name, 0) == 0)
			return true;
	}
	return false;
}

u64 go_callers__only_call_of(const struct cfi_table *table, u64 callee)
{
	struct go_function called, caller;
	bool is_worker;
	u32 length;

	if (!go_table__find(table->go, callee, &called))
		return 0;
	is_worker = str_equal(called.name, MARK_WORKER);
	if (is_worker && find_named(table->go, MARK_WORKER_WRAPPER, &caller)) {
		u32 call = go_callers__find_call(table, caller.start, callee);

		return call == NO_ID ? 0 : caller.start + call;
	}
	if (!is_worker && !str_equal(called.name, "runtime.main") &&
	    fnmatch(MARK_WORKER_WRAPPER, called.name, 0))
		return 0;
	/* A new goroutine is made to return to the second instruction of goexit. */
	length = find_named(table->go, "runtime.goexit", &caller) ?
			 code_image__decode(&table->code, caller.start).length :
			 0;
	return length ? caller.start + length - 1 : 0;
}
