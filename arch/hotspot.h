/* How the code that Java's HotSpot VM generates uses a processor. */
#pragma once

#include "arch/isa.h"

struct hotspot_frame {
	u32 size; /* with the return address */
	bool has_saved_frame_pointer;
	bool is_leaving; /* in the code that takes it down and returns */
};

struct hotspot_isa {
	/* In the interpreter: the current bytecode. While it enters a method: the caller's stack
	 * pointer, and the return address. */
	u8 bytecode_register, sender_register, return_register;
	/* Words of its frame, from the frame pointer. The call slot is 0 unless it is calling Java.
	 */
	int sender_slot, call_slot, method_slot, bytecode_slot;
	bool (*follows_call)(const u8 *code, size_t offset);
	/* How much of a compiled method's frame exists at @address. It is whole from the offset
	 * @complete. */
	struct hotspot_frame (*frame_so_far)(const struct code_bytes *code, u64 address,
					     u32 complete, u32 size);
};

extern const struct hotspot_isa hotspot_x86_64;
