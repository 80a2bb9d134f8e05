#include "arch/hotspot.h"

#define PUSH_RBP 0x55
#define MOVE_RSP_TO_RBP "\x48\x8b\xec"

static bool follows_call(const u8 *code, size_t offset)
{
	return offset >= 5 && (code[offset - 5] == 0xe8 ||
			       (code[offset - 2] == 0xff && code[offset - 1] >> 3 == 0x1a));
}

static bool has_at(const struct code_bytes *code, size_t offset, const char *bytes)
{
	return offset <= code->size && strlen(bytes) <= code->size - offset &&
	       memcmp(code->bytes + offset, bytes, strlen(bytes)) == 0;
}

/* It is "push %rbp; sub $N, %rsp", or a subtraction and then a store of %rbp. */
static struct hotspot_frame frame_in_prologue(const struct code_bytes *code, size_t offset,
					      u32 complete, u32 size)
{
	size_t sub = 0, push;

	while (sub < MIN(complete, code->size) && !has_at(code, sub, "\x48\x83\xec") &&
	       !has_at(code, sub, "\x48\x81\xec"))
		sub++;
	push = sub - 1 - (has_at(code, sub - 3, MOVE_RSP_TO_RBP) ? 3 : 0);
	if (push >= code->size || code->bytes[push] != PUSH_RBP)
		return (struct hotspot_frame){ offset > sub ? size : 8,
					       .has_saved_frame_pointer = false };
	return (struct hotspot_frame){ offset > sub  ? size :
				       offset > push ? 16 :
						       8,
				       .has_saved_frame_pointer = offset > push };
}

static bool starts_epilogue(const struct code_bytes *code, size_t offset)
{
	return (has_at(code, offset, "\x48\x83\xc4") && has_at(code, offset + 4, "\x5d")) ||
	       (has_at(code, offset, "\x48\x81\xc4") && has_at(code, offset + 7, "\x5d"));
}

/* The epilogue is "add $N, %rsp; pop %rbp; cmp POLL(%r15), %rsp; ja SLOW; ret". */
static struct hotspot_frame frame_so_far(const struct code_bytes *code, u64 address, u32 complete,
					 u32 size)
{
	size_t offset = address - code->address;

	if (offset < complete)
		return frame_in_prologue(code, offset, complete, size);
	if (has_at(code, offset, "\x5d"))
		return (struct hotspot_frame){ 16, true, .is_leaving = true };
	if (has_at(code, offset, "\xc3") || has_at(code, offset, "\x49\x3b\xa7") ||
	    has_at(code, offset, "\x49\x3b\x67") ||
	    (has_at(code, offset, "\x0f\x87") && has_at(code, offset + 6, "\xc3")))
		return (struct hotspot_frame){ 8, false, .is_leaving = true };
	return (struct hotspot_frame){ size, true, .is_leaving = starts_epilogue(code, offset) };
}

const struct hotspot_isa hotspot_x86_64 = {
	.bytecode_register = 13,
	.sender_register = 13,
	.return_register = 0,
	.sender_slot = -1,
	.call_slot = -2,
	.method_slot = -3,
	.bytecode_slot = -8,
	.follows_call = follows_call,
	.frame_so_far = frame_so_far,
};
