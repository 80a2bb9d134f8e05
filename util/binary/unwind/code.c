#include "binary/unwind/code.h"

#include "arch/instruction.h"
#include "base/hashmap.h"

#define LONGEST_CALL 8
#define LONGEST_DEAD_END 16
/* exit() is a few calls away from the system call that it repeats for ever. */
#define DEEPEST_CALLS 3

struct code_bytes code_image__from(const struct code_image *code, u64 address)
{
	vec_for_each(segment, &code->segments) {
		u64 offset = address - segment->address;

		if (offset < segment->size)
			return (struct code_bytes){ segment->bytes + offset, segment->size - offset,
						    address };
	}
	return (struct code_bytes){ (const u8 *)"", 0, address };
}

struct decoded_instruction code_image__decode(const struct code_image *code, u64 address)
{
	struct code_bytes bytes = code_image__from(code, address);

	return code->isa->decode(&bytes);
}

bool code_image__is_signal_return(const struct code_image *code, u64 address)
{
	const struct signal_return *wanted = &code->isa->signal_return;
	struct code_bytes bytes = code_image__from(code, address);

	return wanted->code && bytes.size >= wanted->code_size &&
	       memcmp(bytes.bytes, wanted->code, wanted->code_size) == 0;
}

struct decoded_instruction code_image__call_before(const struct code_image *code, u64 address)
{
	for (u8 length = 1; length <= LONGEST_CALL; length++) {
		struct decoded_instruction before = code_image__decode(code, address - length);

		if (before.control == CONTROL_CALL && before.length == length)
			return before;
	}
	return (struct decoded_instruction){ .control = CONTROL_LOST };
}

bool code_image__may_be_returned_to(const struct code_image *code, u64 address)
{
	return !code->segments.len || code_image__call_before(code, address).length ||
	       code_image__is_signal_return(code, address);
}

/* True unless every path is seen to end otherwise. */
static bool may_return(const struct code_image *code, u64 function, int depth, int *budget)
{
	__cleanup(hashmap__free) struct hashmap seen = { 0 };
	autovec u64_vec pending = { 0 };

	vec_push(&pending, function);
	while (pending.len) {
		u64 address = pending.items[--pending.len];
		struct decoded_instruction next = code_image__decode(code, address);

		if (hashmap__get(&seen, address, 0) != NO_ID || next.control == CONTROL_TRAP)
			continue;
		if (next.control == CONTROL_RETURN || next.control == CONTROL_LOST || --*budget < 0)
			return true;
		hashmap__put(&seen, address, 0, 0);
		if (next.control == CONTROL_JUMP || next.control == CONTROL_BRANCH)
			vec_push(&pending, next.target);
		if (next.control != CONTROL_JUMP &&
		    (next.control != CONTROL_CALL || !next.target || !depth ||
		     may_return(code, next.target, depth - 1, budget)))
			vec_push(&pending, address + next.length);
	}
	return false;
}

bool code_image__goes_on_after(const struct code_image *code,
			       const struct decoded_instruction *call, int *budget)
{
	return !call->target || may_return(code, call->target, DEEPEST_CALLS, budget);
}

bool code_image__is_dead_end(const struct code_image *code, u64 address)
{
	int budget = MOST_FOLLOWED_INSTRUCTIONS;

	for (int count = 0; count < LONGEST_DEAD_END; count++) {
		struct decoded_instruction next = code_image__decode(code, address);

		if (next.control == CONTROL_TRAP ||
		    (next.control == CONTROL_CALL &&
		     !code_image__goes_on_after(code, &next, &budget)))
			return true;
		if (next.control != CONTROL_NEXT && next.control != CONTROL_CALL)
			break;
		address += next.length;
	}
	return false;
}
